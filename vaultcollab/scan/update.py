"""The part of a scan that has work to do: ledgers first, then what is gone, then what differs."""

import logging
from collections.abc import Callable, Collection, Set

from vaultcollab.errors import RefusedError
from vaultcollab.format.names import new_trace
from vaultcollab.format.notes.faults import Fault
from vaultcollab.scan.file_meaning import seen_at
from vaultcollab.scan.inboxes import mirror_again, update_inboxes
from vaultcollab.scan.ledgers import absorb_ledgers
from vaultcollab.scan.reader import FileRead, FileReader
from vaultcollab.scan.recorder import Recorder
from vaultcollab.scan.unwatched import find_unwatched
from vaultcollab.store import ledger, signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import ChangeKind, Summary
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import stamp_of
from vaultcollab.store.vault.layout import CARD_FILE, LOG_FILE
from vaultcollab.store.vault.listing import Snapshot

logger = logging.getLogger(__name__)

_ROUNDS = 3
_SUMMARY_TITLES = 5


class Update:
    """Files are read outside any transaction, and recorded only if they have not changed since."""

    def __init__(self, ctx: Context, snapshot: Snapshot) -> None:
        self._ctx = ctx
        self._journal = ctx.journal
        self._snapshot = snapshot
        self._recorder = Recorder(ctx)

    def absorb_ledgers(self, *, whole: bool, trust_stamps: bool) -> None:
        ctx = self._ctx
        with self._journal.transaction():
            for path in absorb_ledgers(ctx, self._snapshot, whole=whole, trust_stamps=trust_stamps):
                if row := self._journal.index.get(path):
                    mirror_again(ctx, row)
                    self._recorder.news |= update_inboxes(ctx, row)

    def bury(self, gone: Collection[str], moved_away: Set[str]) -> list[str]:
        """Returns notes to record again: they came as copies, and are now known to be moves."""
        if not gone:
            return []
        by_case = {path.casefold() for path in self._snapshot.stamps}

        def came_back(row: NoteRow) -> bool:
            is_there = row.path.casefold() not in by_case and (self._ctx.root / row.spelling).is_file()
            return is_there and self._ctx.layout.place(row.path) is not None

        again = []
        with self._journal.transaction():
            rows = [row for row in map(self._journal.index.get, gone) if row and not came_back(row)]
            unwatched = find_unwatched(self._ctx, rows) | moved_away
            for row in rows:
                self._recorder.bury(row, unwatched=row.path in unwatched)
                again += self._take_back_copy(row)
        return again

    def _take_back_copy(self, gone: NoteRow) -> list[str]:
        for twin in self._journal.index.with_version(gone.version):
            arrival = self._journal.events.unsettled_at(twin.path)
            if arrival and arrival.change is ChangeKind.NEW:
                self._snapshot.take([twin.spelling])
                if twin.path in self._snapshot.stamps:
                    self._journal.events.remove(arrival)
                    self._journal.index.remove(twin)
                    return [twin.path]
        return []

    def record(
        self, stale: Collection[str], reader: FileReader, progress: Callable[[int, int], None] | None
    ) -> None:
        paths = sorted(stale, key=self._turn_of)
        done = 0
        for attempt in range(1, _ROUNDS + 1):
            overtaken = []
            for batch in reader.batches(paths):
                with self._journal.transaction():
                    announce, insist = self._journal.scan_state.get().scanned, attempt == _ROUNDS
                    overtaken += [read.path for read in batch if not self._record(read, announce, insist)]
                done += len(batch)
                if progress and attempt == 1:
                    progress(done, len(paths))
            paths = overtaken

    def _turn_of(self, path: str) -> tuple[bool, bool, bool, str]:
        """The credentials first, so that a copy is known for one; then cards, their folders, and logs."""
        is_secret = self._ctx.layout.is_secret(path)
        return not is_secret, not path.endswith(f"/{CARD_FILE}"), path.endswith(LOG_FILE), path

    def _record(self, read: FileRead, announce: bool, insist: bool) -> bool:
        """False if the file has changed again. With `insist` it is recorded all the same, as it was."""
        index, current = self._journal.index, stamp_of(self._snapshot.file(read.path))
        if current != read.stamp:
            row = index.get(read.path)
            if not insist or current is None or (row and row.stamp == current):
                return False
        if read.examined:
            self._recorder.record(read, read.examined, announce=announce)
            return True
        row = index.get(read.path)
        if row is None or row.sha256 != read.sha256:
            return False
        seen = seen_at(read, row, self._ctx.clock())
        index.put(
            row._replace(spelling=read.spelling, stamp=read.stamp, doubtful=read.doubtful, seen_at=seen)
        )
        self._journal.problems.remove(row.path, Fault.UNREADABLE)
        return True

    def finish(self) -> list[str]:
        """Returns the paths whose bytes differed."""
        ctx, news = self._ctx, self._recorder.news
        if not self._journal.scan_state.get().scanned:
            self._end_first_scan()
            news.update(ctx.config.agents)
        if ctx.writable:
            for agent in news:
                signals.announce_news(str(ctx.state), agent)
        try:
            ledger.write_queued(ctx)
        except (OSError, RefusedError) as error:
            logger.warning("%s", ctx.say("cli.no_ledger", reason=error))
        return self._recorder.changed

    def _end_first_scan(self) -> None:
        journal, now = self._journal, self._ctx.clock()
        with journal.transaction():
            if not journal.scan_state.get().scanned:  # else another process has done it
                journal.scan_state.set_scanned()
                titles = ", ".join(row.title for row in journal.index.newest(_SUMMARY_TITLES))
                newest = self._ctx.say("push.event.summary.newest", titles=titles) if titles else ""
                summary = Summary(journal.index.counts())
                journal.events.put(EventRow(now, summary, trace=new_trace(), excerpt=newest, settled_at=now))
