"""Every entry and post that has been seen. One that vanishes from its note is remembered, and counts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry, read_fields, write_fields
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.parser import WrittenEntry
from vaultcollab.format.entries.records import Planned
from vaultcollab.format.entries.steps import Step
from vaultcollab.store.journal.database import Table

_COLUMNS = "id, kind, author, at, machine, data"
_ALL_BUT_PLACE = f"{_COLUMNS}, digest, was_read, restorations, block"
_WITH_COPIES = "path IN (SELECT ?1 UNION SELECT path FROM notes WHERE original = ?1 AND +gone_at IS NULL)"


class Vanished(NamedTuple):
    entry: Entry
    block: str  # as it was last seen
    was_read: bool  # everyone had read its note while it was there
    restorations: int
    not_before: float


class EntryTable(Table):
    def _select(self, condition: str, *parameters: object) -> list[Entry]:
        rows = self._db.query(f"SELECT {_COLUMNS} FROM entries WHERE {condition}", *parameters)
        # A long log's entries mostly say the same beside their text.
        distinct = {(row[1], row[-1]) for row in rows}
        kinds = {kind: EntryKind(kind) for kind, _ in distinct}
        said = {(kind, text): read_fields(kinds[kind], json.loads(text)) for kind, text in distinct}
        return [
            Entry(id, kinds[kind], by, at, machine, *said[kind, text])
            for id, kind, by, at, machine, text in rows
        ]

    def of(self, original: str) -> list[Entry]:
        """Of a note and its conflict copies, oldest first."""
        return self._select(f"{_WITH_COPIES} ORDER BY at", original)

    def ids_of(self, original: str, kinds: Sequence[EntryKind]) -> list[str]:
        sql = f"SELECT id FROM entries WHERE {_WITH_COPIES} AND kind IN (SELECT value FROM json_each(?2))"
        return sorted(self._db.column(sql, original, json.dumps(kinds)))

    def latest_at(self, original: str, *, but: EntryKind) -> float:
        """Of its latest entry of any other kind. 0 if it has none."""
        sql = f"SELECT max(at) FROM entries WHERE {_WITH_COPIES} AND kind != ?2"
        return float(self._db.value(sql, original, but) or 0)

    def earliest_at(self, original: str, kind: EntryKind, since: float) -> float:
        sql = f"SELECT min(at) FROM entries WHERE {_WITH_COPIES} AND kind = ?2 AND at >= ?3"
        return float(self._db.value(sql, original, kind, since) or 0)

    def planned_steps(self, path: str) -> list[Step]:
        """Of every plan that it has had."""
        plans = (entry.data for entry in self._select("path = ? AND kind = ?", path, EntryKind.PLANNED))
        return [step for plan in plans if isinstance(plan, Planned) for step in plan.steps or ()]

    def assignees(self, path: str) -> list[str]:
        """Of every hand-over that it has had."""
        sql = "SELECT json_extract(data, '$.holder') FROM entries WHERE path = ? AND kind = ?"
        return [
            name
            for names in self._db.column(sql, path, EntryKind.ASSIGNED)
            for name in str(names).split(", ")
        ]

    def claim_of(self, lease: str) -> Entry | None:
        """In any log, even a deleted one."""
        claims = self._select("kind = ? AND json_extract(data, '$.lease') = ?", EntryKind.CLAIMED, lease)
        return next(iter(claims), None)

    def authors(self, path: str) -> list[str]:
        return self._db.column("SELECT DISTINCT author FROM entries WHERE path = ?", path)

    def authors_latest_first(self, path: str) -> list[str]:
        return self._db.column(
            "SELECT author FROM entries WHERE path = ? GROUP BY 1 ORDER BY max(at) DESC", path
        )

    def claimants(self, log: str) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT author FROM entries WHERE path = ? AND kind = ?", log, EntryKind.CLAIMED
        )

    def present(self, path: str) -> dict[str, str]:
        """Their ids, by digest."""
        return dict(self._db.query("SELECT digest, id FROM entries WHERE path = ? AND present = 1", path))

    def any_in(self, path: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM entries WHERE path = ? LIMIT 1", path))

    def has(self, original: str, entry_id: str) -> bool:
        return bool(
            self._db.query(f"SELECT 1 FROM entries WHERE {_WITH_COPIES} AND id = ?2", original, entry_id)
        )

    def has_ended(self, log: str) -> bool:
        kinds = (EntryKind.ACCEPTED, EntryKind.REJECTED, EntryKind.CANCELLED)
        return bool(self._db.query("SELECT 1 FROM entries WHERE path = ? AND kind IN (?, ?, ?)", log, *kinds))

    def add(self, path: str, arrived: Mapping[str, WrittenEntry]) -> None:
        """Of an entry that is known, what was seen first holds."""
        sql = f"""INSERT INTO entries (path, digest, block, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                  ON CONFLICT (path, id) DO UPDATE SET digest = excluded.digest, present = 1,
                  block = coalesce(nullif(block, ''), excluded.block)"""
        for digest, (entry, block, _) in arrived.items():
            data = json.dumps(write_fields(entry))
            self._db.query(
                sql, path, digest, block, entry.id, entry.kind, entry.by, entry.at, entry.machine, data
            )

    def blocks(self, path: str) -> dict[str, str]:
        """By id, of those that are present."""
        return dict(self._db.query("SELECT id, block FROM entries WHERE path = ? AND present = 1", path))

    def set_block(self, path: str, entry_id: str, block: str) -> None:
        self._db.query("UPDATE entries SET block = ? WHERE path = ? AND id = ?", block, path, entry_id)

    def mark_read(self, path: str) -> None:
        self._db.query(
            "UPDATE entries SET was_read = 1 WHERE path = ? AND present = 1 AND was_read = 0", path
        )

    def mark_vanished(self, path: str, ids: Iterable[str]) -> None:
        for entry_id in ids:
            self._db.query("UPDATE entries SET present = 0 WHERE path = ? AND id = ?", path, entry_id)

    def mark_all(self, path: str, *, present: bool) -> None:
        self._db.query("UPDATE entries SET present = ? WHERE path = ?", present, path)

    def owe_to(self, path: str, source: str) -> None:
        """Those of another note belong in this one, and have vanished from it unless it has them."""
        sql = f"""INSERT OR IGNORE INTO entries (path, present, {_ALL_BUT_PLACE})
                  SELECT ?, 0, {_ALL_BUT_PLACE} FROM entries WHERE path = ?"""
        self._db.query(sql, path, source)
        self._db.query("INSERT OR IGNORE INTO task_changes VALUES (?)", path)

    def forget(self, path: str, ids: Iterable[str]) -> None:
        for entry_id in ids:
            self._db.query("DELETE FROM entries WHERE path = ? AND id = ?", path, entry_id)

    def forget_all(self, path: str) -> None:
        self._db.query("DELETE FROM entries WHERE path = ?", path)
        self._db.query("INSERT OR IGNORE INTO task_changes VALUES (?)", path)

    def vanished_from(self, path: str) -> list[Vanished]:
        """Oldest first."""
        condition = "path = ? AND present = 0 ORDER BY at, id"
        sql = f"SELECT block, was_read, restorations, not_before FROM entries WHERE {condition}"
        with self._db.transaction():
            pairs = zip(self._select(condition, path), self._db.query(sql, path), strict=True)
        return [Vanished(entry, *rest) for entry, rest in pairs]

    def posts_elsewhere(self, original: str) -> set[str]:
        sql = """SELECT id FROM entries JOIN notes USING (path)
                 WHERE kind = ? AND present AND original != ? AND gone_at IS NULL"""
        return set(self._db.column(sql, EntryKind.POST, original))

    def count_restoration(self, path: str, entry_id: str, not_before: float) -> None:
        sql = "UPDATE entries SET restorations = restorations + 1, not_before = ? WHERE path = ? AND id = ?"
        self._db.query(sql, not_before, path, entry_id)

    def postpone(self, path: str, until: float) -> None:
        self._db.query("UPDATE entries SET not_before = ? WHERE path = ? AND present = 0", until, path)
