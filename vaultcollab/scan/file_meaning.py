"""What a file that was read means, given what the journal knows. Pure."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultcollab.format.cards.times import as_first_seen, refusals_of
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.text import one_line
from vaultcollab.scan.changes import Announced, EventMaker, Subject
from vaultcollab.scan.examiner import Examined
from vaultcollab.scan.reader import FileRead
from vaultcollab.scan.receipts import Mirror, mirror_receipts
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import Facts, NoteRow, SeenReceipt
from vaultcollab.store.journal.reading import TypedRow
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import original_of


class Known(NamedTuple):
    """All that the journal holds that bears on one file."""

    before: NoteRow | None  # at its path, perhaps as a tombstone, or where it was moved from
    twins: Sequence[NoteRow]  # others with the same fingerprint, if it has only just appeared
    typed: Sequence[TypedRow]
    readers: Collection[str]  # of its present version
    thread: str  # the trace that it gets if it names none
    announced: Announced | None  # None while a first scan is under way, which tells of no single note
    unheard: Sequence[Entry]  # its entries that no note has shown before
    card: NoteRow | None  # if it is a log


class Conclusion(NamedTuple):
    row: NoteRow
    receipts: Mirror
    entry_events: Sequence[EventRow] = ()
    change: EventRow | None = None  # to stand as the note's unsettled change


def is_secret(examined: Examined, before: NoteRow | None, twins: Sequence[NoteRow]) -> bool:
    """The credentials stay secret under any name, and so does a copy of them."""
    if before and before.facts.secret:
        return True
    return bool(examined.note and examined.note.lines) and any(twin.facts.secret for twin in twins)


def seen_at(read: FileRead, before: NoteRow | None, now: float) -> float:
    return before.seen_at if before and (before.stamp, before.sha256) == (read.stamp, read.sha256) else now


def decide(
    read: FileRead, examined: Examined, known: Known, event_maker: EventMaker, now: float
) -> Conclusion:
    before = known.before
    old = before.facts if before else Facts()
    same_version = before is not None and before.version == examined.version
    row = NoteRow(
        path=read.path,
        spelling=read.spelling,
        original=original_of(read.path),
        target=examined.place.target,
        role=examined.role,
        stamp=read.stamp,
        doubtful=read.doubtful,
        sha256=read.sha256,
        seen_at=seen_at(read, before, now),
        gone_at=None,
        version=examined.version,
        title=one_line(event_maker.credentials.mask(examined.title)),
        trace=examined.trace or known.thread,
        takes_footer=examined.takes_footer,
        facts=_with_its_times(examined.facts, old)._replace(
            inherited=_inherited(read.path, examined, known),
            dated=examined.facts.dated or _first_written(read, examined, before),
            written_at=_written_at(read, examined, before),
            status_changed_at=_status_changed_at(read, examined, before),
            duplicate=old.duplicate and same_version,
            unwritten=examined.facts.unwritten and (before is None or old.unwritten or bool(before.gone_at)),
        ),
    )
    receipts = mirror_receipts(row, before, known.typed, known.readers, now)
    row = row._replace(facts=row.facts._replace(handled=receipts.handled))
    if known.announced is None:
        return Conclusion(row, receipts)
    subject = Subject(row, known.card)
    entry_events = event_maker.entries(subject, known.unheard, examined.note, now)
    change = event_maker.change(subject, known.announced, examined, now, by_entries=bool(known.unheard))
    return Conclusion(row, receipts, entry_events, change)


def _with_its_times(facts: Facts, before: Facts) -> Facts:
    times = as_first_seen(facts.card.times, before.card.times)
    return facts._replace(
        card=facts.card._replace(times=times), unclear=(*facts.unclear, *refusals_of(times))
    )


def _first_written(read: FileRead, examined: Examined, before: NoteRow | None) -> float:
    """Neither an edit nor a footer sends a card to the back of the queue."""
    if before is None or (before.gone_at and before.version != examined.version):
        return _modified(read.stamp)
    return before.facts.dated or _modified(before.stamp)


def _written_at(read: FileRead, examined: Examined, before: NoteRow | None) -> float:
    """Copying a vault gives its files new times, so a note's own date counts until it is seen to change."""
    if before and before.version != examined.version and not before.gone_at:
        return _modified(read.stamp)
    if before and before.version == examined.version and before.facts.written_at:
        return before.facts.written_at
    return min(examined.facts.dated or math.inf, _modified(read.stamp))


def _status_changed_at(read: FileRead, examined: Examined, before: NoteRow | None) -> float:
    if before is None or before.facts.unwritten:
        return 0
    was, now = ((card.progress, card.is_on_hold) for card in (before.facts.card, examined.facts.card))
    has_changed = before.version != examined.version and was != now
    return _modified(read.stamp) if has_changed else before.facts.status_changed_at


def _modified(stamp: str) -> float:
    return parse_stamp(stamp).modified_ns / 1e9


def _inherited(path: str, examined: Examined, known: Known) -> Sequence[SeenReceipt]:
    """A copy of a read note is a new note, and nobody has read that."""
    if known.before:
        return known.before.facts.inherited
    if known.announced is None or original_of(path) != path:
        return ()
    copied = {receipt for twin in known.twins if not twin.gone_at for receipt in twin.facts.receipts}
    return tuple(receipt for receipt in examined.facts.receipts if receipt in copied)
