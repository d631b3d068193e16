"""From a note's new state to the events that the person and the agents hear of. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, Progress
from vaultcollab.format.cards.times import moment_of
from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.entries.entry import MARKER, Entry
from vaultcollab.format.entries.kinds import EntryKind, Told
from vaultcollab.format.entries.records import Delivered
from vaultcollab.format.names import USER, as_trace, match_name, mention_pattern
from vaultcollab.format.notes.difference import added_by_hand, removed_lines
from vaultcollab.format.notes.note import Note
from vaultcollab.format.secrets import mask_keys, mask_passage
from vaultcollab.format.text import one_line
from vaultcollab.scan.examiner import Examined
from vaultcollab.scan.excerpts import LENGTH, excerpt_of, whole_text
from vaultcollab.store.journal.event_details import ChangeKind, FileChange, Happening, NewEntry, Unheeded
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.credentials import Credentials
from vaultcollab.store.vault.layout import Role
from vaultcollab.words import say

_LONGEST_RESULT = 40_000  # characters, which is the most that any service takes


class Subject(NamedTuple):
    row: NoteRow
    card: NoteRow | None  # of a log, which is told of under its card's title and trace

    def event(self, what: Happening, now: float) -> EventRow:
        named_by = self.card or self.row
        return EventRow(now, what, self.row.path, self.row.target, named_by.title, trace=named_by.trace)


class Announced(NamedTuple):
    """A note as it was when it was last told of. All is empty for one that never was."""

    origin: str = ""
    base: str = ""  # its version
    text: str | None = None  # of that version, if the journal still has it
    pending: EventRow | None = None  # its unsettled change since


def classify(announced: Announced, row: NoteRow) -> ChangeKind | None:
    # A conflict copy is told as a problem, and a log comes and goes with its card.
    if row.original != row.path or row.facts.blank or row.facts.unwritten:
        return None
    if row.gone_at:
        return ChangeKind.DELETED if announced.base else None
    if not announced.base:
        return ChangeKind.NEW
    if announced.origin != row.path:
        return None if row.role is Role.LOG else ChangeKind.MOVED
    return ChangeKind.EDITED if row.version != announced.base else None


class EventMaker(NamedTuple):
    config: Config
    credentials: Credentials

    def change(
        self,
        subject: Subject,
        announced: Announced,
        examined: Examined | None,
        now: float,
        *,
        by_entries: bool = False,
    ) -> EventRow | None:
        """All that has happened to the note since it was last told of; None if that is nothing."""
        row, pending = subject.row, announced.pending
        if (kind := classify(announced, row)) is None:
            return None
        note = examined.note if examined and announced.base != row.version else None
        added = _added_text(row, note, announced) if note else ""
        if by_entries and not pending and not _is_more_than_entries_bring(added):
            return None
        named = self._named(row, added) if note else []
        owner = examined.place.owner if examined and row.target is Target.RECORDS else ""
        what = FileChange(kind, announced.origin, announced.base, row.version, row.role, named)._replace(
            starts_at=_later_start(row, added, now, is_new=kind is ChangeKind.NEW),
            is_scheduled=bool(row.facts.card.from_schedule),
            is_a_lesson=row.facts.is_a_lesson or None,
        )
        if examined and note:
            what = what._replace(
                unheeded=why_unheeded(row, examined, added, named, self.config, is_new=kind is ChangeKind.NEW)
            )
        event = subject.event(what, now)._replace(
            actor=(row.facts.sender if kind is ChangeKind.NEW else "") or owner,
            excerpt=self._excerpt(row, added, note, announced),
        )
        return event._replace(seq=pending.seq, at=pending.at) if pending else event

    def entries(
        self, subject: Subject, entries: Sequence[Entry], note: Note | None, now: float
    ) -> list[EventRow]:
        """Entries are written whole, so these are settled."""
        told = (entry for entry in entries if entry.kind.traits.told is not Told.NEVER)
        return [self._with_its_result(self._entry(subject, entry, now), entry, note) for entry in told]

    def _with_its_result(self, event: EventRow, entry: Entry, log: Note | None) -> EventRow:
        """A delivery is told as the submission that it is of, and whole."""
        if not (isinstance(entry.data, Delivered) and isinstance(event.what, NewEntry) and log):
            return event
        found = log.entries.find(entry.data.submission)
        text = whole_text(found.entry.text, self.credentials) if found else ""
        return event._replace(
            what=event.what._replace(entry=entry.data.submission),
            actor=one_line(entry.data.holder, 64),
            excerpt=text if len(text) <= _LONGEST_RESULT else f"{text[:_LONGEST_RESULT]}…",
        )

    def _entry(self, subject: Subject, entry: Entry, now: float) -> EventRow:
        row, data = subject.row, entry.data._asdict()
        what = NewEntry(
            kind=entry.kind if row.role is Role.LOG else EntryKind.POST,
            role=row.role,
            entry=entry.id,
            named=self._named(row, entry.text),
            verdict=data.get("verdict") or None,
            step=data.get("step") or None,
            next=data.get("next"),
            retry=data.get("retry"),
            holder=data.get("holder") or None,
            number=data.get("number") or None,
            round=data.get("round") or None,
            project=data.get("project") or None,
            result=data.get("result") or None,
            until=data.get("until") or None,
            is_scheduled=bool(subject.card and subject.card.facts.card.from_schedule),
        )
        event = subject.event(what, now)
        return event._replace(
            actor=one_line(entry.by, 64),
            trace=as_trace(entry.trace) or event.trace,
            excerpt=excerpt_of(entry.text, self.credentials),
            settled_at=now,
        )

    def _named(self, row: NoteRow, added: str) -> list[str]:
        """Those to whom this change speaks. A mention that has long stood on the board is no call."""
        found = mention_pattern(self.config.agents).findall(added) if row.facts.mentions else []
        mentioned = {match_name(name, self.config.agents) for name in set(found)}
        return list(
            dict.fromkeys([*row.facts.to, *(name for name in row.facts.mentions if name in mentioned)])
        )

    def _excerpt(self, row: NoteRow, added: str, note: Note | None, announced: Announced) -> str:
        """Of a rule, what was taken away matters as much as what was added."""
        gone = ""
        if row.target is Target.RULES and announced.text and (note or row.gone_at):
            gone = removed_lines(mask_keys(announced.text), mask_keys(note.content) if note else "")
            gone = mask_passage(gone, announced.text)
        if note and announced.text:
            added = mask_passage(added, note.content)
        if not (removed := excerpt_of(gone, self.credentials, row.title, LENGTH // 2)):
            return excerpt_of(added, self.credentials, row.title)
        parts = {"removed": removed, "added": excerpt_of(added, self.credentials, row.title, LENGTH // 2)}
        lines = ((name, line) for name, text in parts.items() for line in text.splitlines())
        return "\n".join(say(self.config.language, f"push.{name}", text=line) for name, line in lines)


def _added_text(row: NoteRow, note: Note, announced: Announced) -> str:
    has_pins = row.role is Role.CARD and row.target is Target.REVIEWS and not row.facts.card.heads_a_meeting
    if has_pins and not announced.base:
        return note.body.rpartition("\n## ")[0]  # without the pins, which come last
    if announced.text is not None:
        return added_by_hand(mask_keys(announced.text), mask_keys(note.content))
    if not note.entries.last():
        return note.body
    # With an earlier version but nothing to compare with, the entries speak for themselves.
    return "" if announced.base else added_by_hand("", note.body)


def _later_start(row: NoteRow, added: str, now: float, *, is_new: bool) -> float | None:
    """It is echoed, so that the person sees how it was read."""
    times = row.facts.card.times
    start = (
        moment_of(times.start) if (is_new or times.start.words in added) and not times.repeat.words else None
    )
    return start.for_work if start and start.for_work > now else None


def _is_more_than_entries_bring(added: str) -> bool:
    """They bring the heading of a new note, a ticked box, or the end of an open fence."""
    lines = added.split("\n")
    return any(line.strip("`~- ") and not line.startswith("# ") and MARKER not in line for line in lines)


def why_unheeded(
    row: NoteRow, examined: Examined, added: str, named: Sequence[str], config: Config, *, is_new: bool
) -> Unheeded | None:
    """Why a note that was typed by hand will come to nothing. Of an edit, only what it has brought counts."""
    facts = row.facts
    if row.target not in (Target.QUEUE, Target.EXCHANGE) or row.role is Role.LOG or examined.note is None:
        return None
    if facts.card.progress and facts.card.progress.closes:
        return Unheeded.CLOSED if is_new else None
    unclear = {each.field for each in facts.unclear if is_new or each.value.rpartition(" ≠ ")[2] in added}
    if Field.STATUS in unclear:
        return Unheeded.STATUS
    if any(field.is_a_time for field in unclear):
        return Unheeded.TIME
    if Field.TO in unclear and not facts.to:
        return Unheeded.ADDRESSEE
    is_typed = facts.sender in ("", USER) and not (examined.note.header.text("trace") or examined.reply_to)
    is_work = row.role is Role.CARD and facts.card.progress in (None, Progress.OPEN)
    is_a_message = row.target is Target.EXCHANGE and bool(config.wake)
    wakes_somebody = config.hearing_everything or named
    if is_new and is_typed and (is_work or is_a_message) and not wakes_somebody:
        return Unheeded.UNADDRESSED
    return None
