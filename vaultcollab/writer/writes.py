"""Every write, in the same order: lock, write, scan what was written, and its author's receipt."""

import hashlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, Protocol

from vaultcollab.errors import RefusedError, explain
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.notes.note import parse_note
from vaultcollab.scan.scanner import refresh
from vaultcollab.store import ledger
from vaultcollab.store.context import Context
from vaultcollab.store.journal.writes import WriteRow
from vaultcollab.store.ledger import LedgerReceipt
from vaultcollab.store.vault.listing import key_of

logger = logging.getLogger(__name__)

_occasion: ContextVar[str] = ContextVar("occasion", default="")


class Written(NamedTuple):
    files: Mapping[str, bytes]  # whole, by their spelling
    reader: str = ""  # who has read the note as it is now, though no footer says so
    is_news: bool = True


class Write(Protocol):
    @property
    def spelling(self) -> str:
        """Of the note."""

    @property
    def entry(self) -> Entry | None:
        """That it adds, if any."""

    @property
    def slot(self) -> str:
        """What an occasion has only one of. Empty if repeating it is harmless."""

    def perform(self, ctx: Context) -> Written | None:
        """None, with nothing written, if the note is not as the edit expects."""


@contextmanager
def once(occasion: str) -> Iterator[None]:
    """Makes it harmless to do all that is inside again, even after a first try was killed halfway."""
    token = _occasion.set(occasion)
    try:
        yield
    finally:
        _occasion.reset(token)


def has_written(ctx: Context, occasion: str) -> bool:
    return any(row.done or _has_arrived(ctx, row) for row in ctx.journal.writes.under(occasion))


def write(ctx: Context, edit: Write) -> str | None:
    """Returns the note's path, which is the earlier one for a repeat; None if nothing was written."""
    with ctx.writing():
        if not (_occasion.get() and edit.slot):
            return _write(ctx, edit)
        key = f"{_occasion.get()}/{edit.slot}"
        writes = ctx.journal.writes
        if (earlier := writes.get(key)) and (earlier.done or _has_arrived(ctx, earlier)):
            writes.put(earlier._replace(done=True))
            return earlier.path
        begun = WriteRow(key, key_of(edit.spelling), edit.entry.id if edit.entry else "", ctx.clock(), False)
        writes.put(begun)
        try:
            path = _write(ctx, edit)
        except RefusedError:
            writes.remove(key)  # or a note that was in the way would pass for ours
            raise
        writes.put(begun._replace(done=path is not None))
        return path


def write_in_ledger(ctx: Context, receipts: Sequence[LedgerReceipt]) -> None:
    if receipts:
        with ctx.writing():
            ledger.write_receipts(ctx, receipts)
            refresh(ctx, ())


def _has_arrived(ctx: Context, begun: WriteRow) -> bool:
    refresh(ctx, [begun.path])
    return (
        ctx.journal.entries.has(begun.path, begun.entry) if begun.entry else ctx.journal.index.has(begun.path)
    )


def _write(ctx: Context, edit: Write) -> str | None:
    journal, path = ctx.journal, key_of(edit.spelling)
    before, was_changing = journal.index.get(path), journal.events.unsettled_at(path) is not None
    if (written := edit.perform(ctx)) is None:
        return None
    refresh(ctx, written.files)
    is_news = written.is_news or was_changing
    versions = {
        name: _adopt(ctx, key_of(name), data, is_news=is_news) for name, data in written.files.items()
    }
    version = versions[edit.spelling]
    if edit.entry and before and journal.reading.last_read(path, edit.entry.by) == before.version:
        journal.reading.set_last_read(path, edit.entry.by, version)  # its own words must not spoil its ack
    if written.reader:
        try:
            write_in_ledger(ctx, [LedgerReceipt(path, written.reader, version)])
        except (OSError, RefusedError) as error:  # the note is written, and must not seem to have failed
            logger.warning("%s", ctx.say("cli.no_own_receipt", reason=explain(error, ctx.config.language)))
    return path


def _adopt(ctx: Context, path: str, data: bytes, *, is_news: bool) -> str:
    """What we wrote is still at once, unless someone wrote after it. Returns its version."""
    journal = ctx.journal
    with journal.transaction():
        row = journal.index.get(path)
        if row and row.sha256 == hashlib.sha256(data).hexdigest():
            journal.index.put(row._replace(seen_at=0))
            if (change := journal.events.unsettled_at(path)) and is_news:
                journal.events.settle(change.seq, ctx.clock())
            elif change:
                journal.events.remove(change)
            return row.version
    return parse_note(data).version
