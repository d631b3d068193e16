"""Reading the files whose stamps differ, and writing what they say into the journal."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vaultcollab import signals
from vaultcollab.context import Context, new_trace
from vaultcollab.journal.index import Facts, NoteRow
from vaultcollab.notes.markup import one_line
from vaultcollab.scan import changes, ledger, succession
from vaultcollab.scan.examine import Examiner, Finding
from vaultcollab.scan.lookup import find_paths
from vaultcollab.scan.receipts import absorb_receipts, update_inboxes
from vaultcollab.vault.files import Content, read_content, stamp, stamp_of
from vaultcollab.vault.layout import is_markdown, original_of
from vaultcollab.vault.listing import Snapshot

log = logging.getLogger(__name__)

_BATCH_FILES = 200
_BATCH_BYTES = 4 * 1024 * 1024
_COARSEST_CLOCK = 2  # seconds: FAT's
_ROUNDS = 3


class Sighting(NamedTuple):
    path: str
    content: Content
    read_at: float
    finding: Finding | None  # None if the bytes are those that the index knows


class Update:
    """Files are read outside any transaction, and recorded only if they have not changed since."""

    def __init__(self, ctx: Context, snapshot: Snapshot, *, reparse: bool) -> None:
        self._ctx = ctx
        self._index = ctx.journal.index
        self._snapshot = snapshot
        self._reparse = reparse
        self._examiner = Examiner(ctx.config, ctx.layout, ctx.credentials.mask)
        self._started = ctx.clock()
        self._changed: list[str] = []
        self._news: set[str] = set()

    def run(
        self, stale: list[str], gone: list[str], progress: Callable[[int, int], None] | None
    ) -> list[str]:
        ctx, journal = self._ctx, self._ctx.journal
        ctx.credentials.reload()
        with journal.transaction():
            for path in ledger.absorb_ledgers(ctx, self._snapshot, afresh=self._reparse):
                if row := self._index.get(path):
                    self._index.put(absorb_receipts(ctx, row, row.facts))
                    self._news |= update_inboxes(ctx, row.original)
            stale = [*{*stale, *self._bury(gone)}]
        # The credentials first, so that a copy of them is known for one; cards before their logs.
        stale.sort(key=lambda path: (not ctx.layout.is_secret(path), path.endswith("session.md"), path))
        done = 0
        for rounds_left in reversed(range(_ROUNDS)):
            overtaken = []
            for batch in self._batches(stale):
                overtaken += self._record_batch(batch, insist=not rounds_left)
                done += len(batch)
                if progress and rounds_left == _ROUNDS - 1:
                    progress(done, len(stale))
            stale = overtaken
        self._finish()
        return self._changed

    def _finish(self) -> None:
        ctx, journal = self._ctx, self._ctx.journal
        if not journal.get("scanned"):
            with journal.transaction():
                if not journal.get("scanned"):
                    journal.set("scanned", True)
                    changes.record_summary(ctx)
            self._news.update(ctx.config.agents)
        for agent in self._news if ctx.writable else ():
            signals.announce_news(str(ctx.state), agent)
        try:
            ledger.write_typed(ctx)
        except OSError as error:
            log.warning("The ledger could not be written, and will be at the next change: %s", error)

    def _batches(self, paths: list[str]) -> Iterator[list[Sighting]]:
        batch: list[Sighting] = []
        size = 0
        for path in paths:
            if sighting := self._look_at(path):
                batch.append(sighting)
                size += len(sighting.content.data or b"")
            if len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _look_at(self, path: str) -> Sighting | None:
        ctx, file = self._ctx, self._snapshot.file(path)
        if (place := ctx.layout.place(path)) is None:
            return None
        row, read_at = self._index.get(path), time.time()
        try:
            content = read_content(file, keep=is_markdown(path))
            if row and row.sha256 == content.sha256 and not self._reparse:
                return Sighting(path, content, read_at, None)
            finding = self._examiner.examine(path, place, content)
        except FileNotFoundError:
            return None  # the next scan finds it gone
        except Exception as error:  # one broken note never stops a scan
            if not isinstance(error, OSError):
                log.exception("%s could not be parsed", path)
            with ctx.journal.transaction():
                ctx.journal.problems.add(path, "unreadable", ctx.clock())
                if row := self._index.get(path):
                    self._index.put(row._replace(doubtful=True))
            return None
        links_to = os.path.realpath(file) if file.is_symlink() else ""
        secret = ctx.layout.is_secret(path) or ctx.layout.is_secret(os.path.basename(links_to))
        return Sighting(path, content, read_at, finding.concealed(path) if secret else finding)

    def _record_batch(self, batch: list[Sighting], *, insist: bool) -> list[str]:
        """Returns the paths that changed again meanwhile."""
        overtaken = []
        with self._ctx.journal.transaction():
            announce = bool(self._ctx.journal.get("scanned"))
            for sighting in batch:
                current = stamp_of(self._snapshot.file(sighting.path))
                row = self._index.get(sighting.path)
                if current != stamp(sighting.content.status) and (
                    not insist or current is None or (row and row.stamp == current)
                ):
                    overtaken.append(sighting.path)
                elif sighting.finding:
                    self._record(sighting, sighting.finding, announce)
                elif row and row.sha256 == sighting.content.sha256:
                    self._index.put(self._stamped(row, sighting))
                    self._ctx.journal.problems.remove(row.path, "unreadable")
                else:
                    overtaken.append(sighting.path)
        return overtaken

    def _stamped(self, row: NoteRow, sighting: Sighting) -> NoteRow:
        status = sighting.content.status
        written = (status.st_mtime, status.st_ctime)
        same = (row.stamp, row.sha256) == (stamp(status), sighting.content.sha256)
        return row._replace(
            spelling=self._snapshot.spellings.get(sighting.path, sighting.path),
            stamp=stamp(status),
            sha256=sighting.content.sha256,
            doubtful=any(abs(sighting.read_at - moment) < _COARSEST_CLOCK for moment in written),
            seen_at=row.seen_at if same else self._ctx.clock(),
        )

    def _record(self, sighting: Sighting, finding: Finding, announce: bool) -> None:
        ctx, journal, path = self._ctx, self._ctx.journal, sighting.path
        before = self._index.get_even_if_gone(path)
        twins = [] if before and not before.gone_at else self._index.with_version(finding.version)
        if source := self._moved_from(path, before, twins):
            succession.note_move(ctx, source, path)
            before = source
        old = before.facts if before else Facts()
        copies_secret = finding.note and finding.note.lines and any(twin.facts.secret for twin in twins)
        if old.secret or copies_secret:  # the credentials stay secret under any name
            finding = finding.concealed(path)
        inherited = old.inherited
        if announce and before is None and original_of(path) == path:
            copied = [receipt for twin in twins if not twin.gone_at for receipt in twin.facts.receipts]
            inherited = [receipt for receipt in finding.facts.receipts if receipt in copied]
        same_version = before is not None and before.version == finding.version
        row = NoteRow(
            path=path,
            spelling=path,
            original=original_of(path),
            target=finding.place.target,
            role=finding.role,
            stamp=before.stamp if before else "",
            doubtful=False,
            sha256=before.sha256 if before else "",
            seen_at=before.seen_at if before else 0,
            gone_at=None,
            version=finding.version,
            title=one_line(ctx.credentials.mask(finding.title)),
            trace=finding.trace or (before.trace if before else self._inherited_trace(finding)),
            takes_footer=finding.takes_footer,
            facts=finding.facts._replace(inherited=inherited, duplicate=old.duplicate and same_version),
        )
        row = absorb_receipts(ctx, self._stamped(row, sighting), old)
        self._index.put(row)
        if announce and row.role == "card" and finding.note and not source and (not before or before.gone_at):
            succession.note_arrival(ctx, before, row, finding.note)
        journal.problems.replace(path, finding.problems, ctx.clock())
        if before is None or before.gone_at or before.sha256 != row.sha256:
            self._changed.append(path)
        if announce:
            changes.record_change(ctx, before, row, finding)
        else:
            changes.remember_entries(ctx, row)
        if finding.note:
            pending = journal.events.unsettled_at(path)
            base = pending.detail["base"] if pending else ""
            journal.versions.put(path, row.version, finding.note.content, also_keep=base)
        self._news |= update_inboxes(ctx, row.original)

    def _moved_from(self, path: str, before: NoteRow | None, twins: list[NoteRow]) -> NoteRow | None:
        if original_of(path) != path or (before and any(twin.path == path for twin in twins)):
            return None
        recent = [
            twin for twin in twins if twin.gone_at and twin.gone_at > self._started - succession.MOVE_TAKES
        ]
        recent.sort(key=lambda twin: twin.path.rpartition("/")[2] != path.rpartition("/")[2])
        if before and self._ctx.journal.events.unsettled_at(path):
            return None  # saved over a note that had only just gone: an edit of that one
        return next((twin for twin in recent if twin.original == twin.path), None)

    def _inherited_trace(self, finding: Finding) -> str:
        parents = find_paths(self._ctx, finding.reply_to) if finding.reply_to else []
        parent = self._index.get(parents[0]) if len(parents) == 1 else None
        return parent.trace if parent else new_trace()

    def _bury(self, gone: list[str]) -> list[str]:
        """Returns notes to record again: they came as copies, and are now known to be moves."""
        ctx, journal = self._ctx, self._ctx.journal
        by_case = {path.casefold() for path in self._snapshot.stamps} if gone else set()
        again = []
        for path in gone:
            row = self._index.get(path)
            came_back = row and path.casefold() not in by_case and (ctx.root / row.spelling).is_file()
            if row is None or (came_back and ctx.layout.place(path)):
                continue
            self._index.put(row._replace(gone_at=ctx.clock()))
            journal.reading.set_unread(path, row.version, ())
            journal.problems.replace(path, (), ctx.clock())
            changes.record_change(ctx, row, row, None)
            self._news |= update_inboxes(ctx, row.original)
            self._changed.append(path)
            for twin in self._index.with_version(row.version):
                arrival = journal.events.unsettled_at(twin.path)
                if arrival and arrival.kind == "new" and twin.path in self._snapshot.stamps:
                    journal.events.remove(arrival)
                    self._index.remove(twin.path)
                    again.append(twin.path)
                    break
        return again
