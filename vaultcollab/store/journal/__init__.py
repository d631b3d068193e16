"""The journal: one SQLite file for each space and machine. All SQL is in this package.

The parts that `inbox` does not need are loaded when they are first used.
"""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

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
    from vaultcollab.store.journal.outbox import Outbox
    from vaultcollab.store.journal.permissions import Permissions
    from vaultcollab.store.journal.projects import Connections, Gates
    from vaultcollab.store.journal.secrets import SecretFiles
    from vaultcollab.store.journal.tasks import TaskTable
    from vaultcollab.store.journal.versions import Versions
    from vaultcollab.store.journal.waking import Waking
    from vaultcollab.store.journal.writes import Writes


class Journal:
    def __init__(self, file: Path, *, writable: bool = True) -> None:
        self.database = database = Database(file, writable=writable)
        self.transaction = database.transaction
        self.scan_state = ScanStateTable(database)
        self.index = Index(database)
        self.problems = Problems(database)
        self.reading = ReadState(database)
        self.ledgers = Ledgers(database)
        self.large_files = LargeFiles(database)

    @cached_property
    def versions(self) -> Versions:
        from vaultcollab.store.journal.versions import Versions

        return Versions(self.database)

    @cached_property
    def entries(self) -> EntryTable:
        from vaultcollab.store.journal.entries import EntryTable

        return EntryTable(self.database)

    @cached_property
    def events(self) -> Events:
        from vaultcollab.store.journal.events import Events

        return Events(self.database)

    @cached_property
    def tasks(self) -> TaskTable:
        from vaultcollab.store.journal.tasks import TaskTable

        return TaskTable(self.database)

    @cached_property
    def decisions(self) -> Decisions:
        from vaultcollab.store.journal.decisions import Decisions

        return Decisions(self.database)

    @cached_property
    def ledger_queue(self) -> LedgerQueue:
        from vaultcollab.store.journal.ledger_queue import LedgerQueue

        return LedgerQueue(self.database)

    @cached_property
    def renames(self) -> Renames:
        from vaultcollab.store.journal.departures import Renames

        return Renames(self.database)

    @cached_property
    def departures(self) -> Departures:
        from vaultcollab.store.journal.departures import Departures

        return Departures(self.database)

    @cached_property
    def secret_files(self) -> SecretFiles:
        from vaultcollab.store.journal.secrets import SecretFiles

        return SecretFiles(self.database)

    @cached_property
    def writes(self) -> Writes:
        from vaultcollab.store.journal.writes import Writes

        return Writes(self.database)

    @cached_property
    def outbox(self) -> Outbox:
        from vaultcollab.store.journal.outbox import Outbox

        return Outbox(self.database)

    @cached_property
    def chats(self) -> Chats:
        from vaultcollab.store.journal.chats import Chats

        return Chats(self.database)

    @cached_property
    def chat_messages(self) -> ChatMessages:
        from vaultcollab.store.journal.chat_messages import ChatMessages

        return ChatMessages(self.database)

    @cached_property
    def waking(self) -> Waking:
        from vaultcollab.store.journal.waking import Waking

        return Waking(self.database)

    @cached_property
    def connections(self) -> Connections:
        from vaultcollab.store.journal.projects import Connections

        return Connections(self.database)

    @cached_property
    def conversations(self) -> Conversations:
        from vaultcollab.store.journal.conversations import Conversations

        return Conversations(self.database)

    @cached_property
    def open_chats(self) -> OpenChats:
        from vaultcollab.store.journal.conversations import OpenChats

        return OpenChats(self.database)

    @cached_property
    def permissions(self) -> Permissions:
        from vaultcollab.store.journal.permissions import Permissions

        return Permissions(self.database)

    @cached_property
    def gates(self) -> Gates:
        from vaultcollab.store.journal.projects import Gates

        return Gates(self.database)

    def notes_that_lost_entries(self) -> list[str]:
        """Here, so that asking loads none of what reads entries."""
        return self.database.column(
            "SELECT DISTINCT path FROM entries INDEXED BY entries_vanished WHERE NOT present"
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
            self.events.prune()
            self.waking.prune(now)
            self.conversations.prune(now)
            self.permissions.prune(now)
