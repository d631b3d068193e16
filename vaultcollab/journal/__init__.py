"""The journal: one SQLite file for each space and machine. All SQL is in this package."""

import json
from pathlib import Path
from typing import Any

from vaultcollab.journal.database import Database
from vaultcollab.journal.events import Events
from vaultcollab.journal.index import Index, Problems, Versions
from vaultcollab.journal.outbox import Outbox
from vaultcollab.journal.reading import Reading
from vaultcollab.journal.waking import Waking

_KEPT_RENAMES = 500


class Journal:
    def __init__(self, file: Path, *, writable: bool = True) -> None:
        self.database = database = Database(file, writable=writable)
        self.transaction = database.transaction
        self.index = Index(database)
        self.problems = Problems(database)
        self.versions = Versions(database)
        self.reading = Reading(database)
        self.events = Events(database)
        self.outbox = Outbox(database)
        self.waking = Waking(database)

    def get(self, key: str, default: Any = None) -> Any:
        stored = self.database.value("SELECT value FROM meta WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def set(self, key: str, value: object) -> None:
        if value is None:
            self.database.query("DELETE FROM meta WHERE key = ?", key)
        else:
            self.database.query("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def renames(self) -> dict[str, str]:
        """Where each of the latest renamed cards is now, by every path that it has had."""
        return dict(self.get("renames", {}))

    def note_rename(self, source: str, destination: str | None) -> None:
        """With None, forget it."""
        renames = {old: now for old, now in self.renames().items() if old not in (source, destination)}
        if destination:  # a card's earlier names follow it, but are not retired with it
            renames = {old: destination if now == source else now for old, now in renames.items()}
        if destination is not None:
            renames[source] = destination
        self.set("renames", dict(list(renames.items())[-_KEPT_RENAMES:]))

    def outside_writes(self) -> int:
        """A number that changes when another connection commits."""
        return int(self.database.value("PRAGMA data_version"))

    def check_integrity(self) -> None:
        """Raises `DamagedJournalError`, as any query does that meets the damage."""
        if self.database.value("PRAGMA quick_check(1)") != "ok":
            raise self.database.set_aside()

    def prune(self, now: float) -> None:
        with self.transaction():
            self.index.prune(now)
            self.versions.prune()
            self.outbox.prune(now)
            self.events.prune()
            self.waking.prune(now)
