"""The journal: one SQLite file for each space and machine. All SQL is in this package.

The parts that `inbox` does not need are loaded when they are first used.
"""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vaultcollab.store.journal.database import Database
from vaultcollab.store.journal.index import Index
from vaultcollab.store.journal.reading import ReadState
from vaultcollab.store.journal.scans import LargeFiles, Ledgers, Problems, ScanStateTable

if TYPE_CHECKING:
    from vaultcollab.store.journal.chat_messages import ChatMessages
    from vaultcollab.store.journal.chats import Chats
    from vaultcollab.store.journal.conversations import Conversations, OpenChats
    from vaultcollab.store.journal.decisions import Decisions
    from vaultcollab.store.journal.departures import Departures, Renames
    from vaultcollab.store.journal.entries import EntryTable
    from vaultcollab.store.journal.events import Events
    from vaultcollab.store.journal.ledger_queue import LedgerQueue
    from vaultcollab.store.journal.note_changes import NoteChanges
    from vaultcollab.store.journal.occurrences import Occurrences
    from vaultcollab.store.journal.outbox import Outbox
    from vaultcollab.store.journal.pages import Pages
    from vaultcollab.store.journal.permissions import Permissions
    from vaultcollab.store.journal.projects import Connections, Gates
    from vaultcollab.store.journal.secrets import SecretFiles
    from vaultcollab.store.journal.talk import Talk
    from vaultcollab.store.journal.tasks import TaskTable
    from vaultcollab.store.journal.usage import UsageTable
    from vaultcollab.store.journal.versions import Versions
    from vaultcollab.store.journal.waking import Waking
    from vaultcollab.store.journal.writes import Writes


_Table = TypeVar("_Table")


def _lazy(module: str, name: str) -> cached_property[_Table]:
    def load(journal: Journal) -> _Table:
        table: _Table = getattr(import_module(f"{__name__}.{module}"), name)(journal.database)
        return table

    return cached_property(load)


class Journal:
    versions: cached_property[Versions] = _lazy("versions", "Versions")
    entries: cached_property[EntryTable] = _lazy("entries", "EntryTable")
    events: cached_property[Events] = _lazy("events", "Events")
    tasks: cached_property[TaskTable] = _lazy("tasks", "TaskTable")
    occurrences: cached_property[Occurrences] = _lazy("occurrences", "Occurrences")
    decisions: cached_property[Decisions] = _lazy("decisions", "Decisions")
    ledger_queue: cached_property[LedgerQueue] = _lazy("ledger_queue", "LedgerQueue")
    renames: cached_property[Renames] = _lazy("departures", "Renames")
    departures: cached_property[Departures] = _lazy("departures", "Departures")
    secret_files: cached_property[SecretFiles] = _lazy("secrets", "SecretFiles")
    writes: cached_property[Writes] = _lazy("writes", "Writes")
    outbox: cached_property[Outbox] = _lazy("outbox", "Outbox")
    chats: cached_property[Chats] = _lazy("chats", "Chats")
    chat_messages: cached_property[ChatMessages] = _lazy("chat_messages", "ChatMessages")
    talk: cached_property[Talk] = _lazy("talk", "Talk")
    waking: cached_property[Waking] = _lazy("waking", "Waking")
    usage: cached_property[UsageTable] = _lazy("usage", "UsageTable")
    note_changes: cached_property[NoteChanges] = _lazy("note_changes", "NoteChanges")
    pages: cached_property[Pages] = _lazy("pages", "Pages")
    connections: cached_property[Connections] = _lazy("projects", "Connections")
    conversations: cached_property[Conversations] = _lazy("conversations", "Conversations")
    open_chats: cached_property[OpenChats] = _lazy("conversations", "OpenChats")
    permissions: cached_property[Permissions] = _lazy("permissions", "Permissions")
    gates: cached_property[Gates] = _lazy("projects", "Gates")

    def __init__(self, file: Path, *, writable: bool = True) -> None:
        self.database = database = Database(file, writable=writable)
        self.transaction = database.transaction
        self.scan_state = ScanStateTable(database)
        self.index = Index(database)
        self.problems = Problems(database)
        self.reading = ReadState(database)
        self.ledgers = Ledgers(database)
        self.large_files = LargeFiles(database)

    def notes_that_lost_entries(self) -> list[str]:
        """Here, so that asking loads none of what reads entries."""
        return self.database.column(
            "SELECT DISTINCT path FROM entries INDEXED BY entries_vanished WHERE NOT present"
        )

    def may_have_records_or_decisions(self) -> bool:
        """So that a new space builds no search index for its first tasks."""
        return bool(
            self.database.query(
                """SELECT 1 FROM decisions WHERE ending NOTNULL
                   UNION ALL SELECT 1 FROM notes WHERE target = 'records'
                   UNION ALL SELECT 1 FROM entries WHERE author = 'user' LIMIT 1"""
            )
        )

    def check_integrity(self) -> None:
        """Raises `DamagedJournalError`, as any query does that meets the damage."""
        if self.database.value("PRAGMA quick_check(1)") != "ok":
            raise self.database.set_aside()

    def prune(self, now: float) -> None:
        with self.transaction():
            self.index.prune(now)
            self.renames.prune()
            self.decisions.prune()
            self.versions.prune()
            self.writes.prune(now)
            self.outbox.prune(now)
            self.chats.prune(now)
            self.chat_messages.prune(now)
            self.talk.prune(now)
            self.events.prune()
            self.waking.prune(now)
            self.conversations.prune(now)
            self.permissions.prune(now)
