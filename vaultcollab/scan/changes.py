"""From a note's new state to the events that the person and the agents hear of. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.config.model import Target
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import ChangeKind, FileChange, Happening, NewEntry
from vaultcollab.journal.index import NoteRow
from vaultcollab.notes.difference import added_by_hand
from vaultcollab.notes.entry import MARKER, Entry
from vaultcollab.notes.kinds import EntryKind, Told
from vaultcollab.notes.markers import without_markers
from vaultcollab.notes.markup import plain_text
from vaultcollab.notes.names import USER, match_name, mention_pattern
from vaultcollab.notes.note import Note
from vaultcollab.notes.secrets import mask_keys
from vaultcollab.notes.text import HEADLINE_TITLE, one_line
from vaultcollab.notes.traces import as_trace
from vaultcollab.scan.examine import Finding
from vaultcollab.vault.credentials import Credentials
from vaultcollab.vault.layout import Role

_EXCERPT_SOURCE = 4000
_EXCERPT_LENGTH = 500
_PRINTABLE_ASCII = "".join(map(chr, range(0x21, 0x7F)))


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
    if row.original != row.path or row.facts.blank:
        return None
    if row.gone_at:
        return ChangeKind.DELETED if announced.base else None
    if not announced.base:
        return ChangeKind.NEW
    if announced.origin != row.path:
        return None if row.role is Role.LOG else ChangeKind.MOVED
    return ChangeKind.EDITED if row.version != announced.base else None


class Narrator(NamedTuple):
    agents: Sequence[str]
    credentials: Credentials

    def change(
        self,
        subject: Subject,
        announced: Announced,
        finding: Finding | None,
        now: float,
        *,
        by_entries: bool = False,
    ) -> EventRow | None:
        """All that has happened to the note since it was last told of; None if that is nothing."""
        row, pending = subject.row, announced.pending
        if (kind := classify(announced, row)) is None:
            return None
        note = finding.note if finding and announced.base != row.version else None
        added = _added_text(row, note, announced) if note else ""
        if by_entries and not pending and not _is_more_than_entries_bring(added):
            return None
        named = self._named(row, added) if note else []
        owner = finding.place.owner if finding and row.target is Target.RECORDS else ""
        what = FileChange(kind, announced.origin, announced.base, row.version, row.role, named)
        event = subject.event(what, now)._replace(
            actor=(row.facts.sender if kind is ChangeKind.NEW else "") or owner,
            urgent=USER in named,
            excerpt=self._excerpt(added, row.title),
        )
        return event._replace(seq=pending.seq, at=pending.at) if pending else event

    def entries(self, subject: Subject, entries: Sequence[Entry], now: float) -> list[EventRow]:
        """Entries are written whole, so these are settled."""
        told = (entry for entry in entries if entry.kind.meaning.told is not Told.NOBODY)
        return [self._entry(subject, entry, now) for entry in told]

    def _entry(self, subject: Subject, entry: Entry, now: float) -> EventRow:
        row, data = subject.row, entry.data
        what = NewEntry(
            kind=entry.kind if row.role is Role.LOG else EntryKind.POST,
            role=row.role,
            entry=entry.id,
            named=self._named(row, entry.text),
            verdict=data.verdict or None,
            step=data.step or None,
            next=data.next,
            retry=data.retry,
            holder=data.holder or None,
        )
        told = entry.kind.meaning.told
        loud = told is Told.URGENTLY or (told is Told.URGENTLY_IF_FINAL and not data.retry)
        event = subject.event(what, now)
        return event._replace(
            actor=one_line(entry.by, 64),
            trace=as_trace(data.trace) or event.trace,
            urgent=loud or USER in what.named,
            excerpt=self._excerpt(entry.text),
            settled_at=now,
        )

    def _named(self, row: NoteRow, added: str) -> list[str]:
        """Those to whom this change speaks. A mention that has long stood on the board is no call."""
        found = mention_pattern(self.agents).findall(added) if row.facts.mentions else []
        mentioned = {match_name(name, self.agents) for name in set(found)}
        return list(
            dict.fromkeys([*row.facts.to, *(name for name in row.facts.mentions if name in mentioned)])
        )

    def _excerpt(self, markdown: str, title: str = "") -> str:
        """Masked before it is cut or its markup is read, as either can make a secret unrecognisable."""
        mask = self.credentials.mask_excerpt
        source = mask(_opening_words(without_markers(mask_keys(markdown))))[:_EXCERPT_SOURCE]
        lines = [
            one_line(line, _EXCERPT_LENGTH) for line in mask(plain_text(source)).split("\n") if line.strip()
        ]
        text = "\n".join(lines[1:] if lines[:1] == [title] and len(title) <= HEADLINE_TITLE else lines)
        return text if len(text) <= _EXCERPT_LENGTH else text[: _EXCERPT_LENGTH - 1] + "…"


def _opening_words(text: str) -> str:
    """More than an excerpt needs, and no half of a word, which could be half of a secret."""
    opening = text[: 2 * _EXCERPT_SOURCE]
    return opening if opening == text else opening.rstrip(_PRINTABLE_ASCII) or opening[:_EXCERPT_SOURCE]


def _added_text(row: NoteRow, note: Note, announced: Announced) -> str:
    if row.role is Role.CARD and row.target is Target.REVIEWS and not announced.base:
        return note.body.rpartition("\n## ")[0]  # without the pins, which come last
    if announced.text is not None:
        return added_by_hand(mask_keys(announced.text), mask_keys(note.content))
    if not note.entries.last():
        return note.body
    # With an earlier version but nothing to compare with, the entries speak for themselves.
    return "" if announced.base else added_by_hand("", note.body)


def _is_more_than_entries_bring(added: str) -> bool:
    """They bring the heading of a new note, a ticked box, or the end of an open fence."""
    lines = added.split("\n")
    return any(line.strip("`~- ") and not line.startswith("# ") and MARKER not in line for line in lines)
