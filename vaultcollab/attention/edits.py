"""What has been ticked or typed in a decision's note, line by line. Pure. Quoted text is no part of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from vaultcollab.attention.meaning import (
    DecisionKind,
    Meaning,
    Reading,
    is_unfinished,
    read_named,
    read_ticks,
)
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.entries.parser import Box, WrittenEntry, takes_tick_as_entry
from vaultcollab.format.names import comparable, match_name, mention_pattern, signature_pattern
from vaultcollab.format.notes.boxes import as_it_was, label_of
from vaultcollab.format.notes.note import Note
from vaultcollab.format.notes.sketch import additions_to, essence_of
from vaultcollab.format.patterns import regex
from vaultcollab.scan.authorship import Activity
from vaultcollab.store import locations
from vaultcollab.store.journal.decisions import DecisionRow, Verdict
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.words import LANGUAGES, say

TICK = "x"  # what a tick's mark begins with
_HEADING = regex(r"\s*+#{1,6}\s")
_ASIDE = regex(r"\s*+(?:>.*|!\[\[[^\[\]]*+\]\]|(?:#[^\s\d#][^\s#]*+\s*+)++|[(（][^()（）]*+[)）])\s*+")
_CALLS_SOMEONE = regex(r"\s*+[@＠](.+)")
_CALLS_THE_PERSON = mention_pattern(())
_BEFORE_A_LABEL = regex(r"[^\]]*+\]\s*+")
_LABELS = [
    say(language, f"note.box.{kind}.{choice}")
    for language in LANGUAGES
    for kind in ("submitted", "verdict", "work", "stuck")
    for choice in ("accept", "reject")
]


@dataclass(frozen=True)
class Line:
    text: str  # of a ticked box: the option, or else `accept` or `reject`
    is_a_tick: bool = False
    signer: str = ""  # the agent whose name it bears
    reply: str = ""  # the path of its note, if that is not the decision's own

    @cached_property
    def mark(self) -> str:
        """By which it is known again, whatever a formatter does to it."""
        return TICK * self.is_a_tick + locations.short_hash(self.reply + essence_of(self.text), 6)


class EditPlace(Enum):
    NOTE = auto()  # the one that asks
    LOG = auto()
    CARD = auto()
    REPLY = auto()


class Edit(NamedTuple):
    """All that a note holds for a decision."""

    row: DecisionRow
    asks: DecisionKind
    note: NoteRow
    place: EditPlace
    lines: Sequence[Line]
    saved_at: float
    activity: Activity
    versions: str = ""  # of the decision's own note and its copies

    @property
    def times(self) -> dict[str, float]:
        """When each new line was written, by its mark."""
        unheard = (line for line in self.lines if line.mark not in (*self.row.heard, *self.row.aside))
        return {line.mark: self.row.noticed.get(line.mark, self.saved_at) for line in unheard}

    @property
    def new(self) -> list[Line]:
        return [line for line in the_persons(self.lines, self.row) if line.mark not in self.row.heard]

    @property
    def new_words(self) -> str:
        return words_of(self.new, self.row)

    @property
    def has_changed(self) -> bool:
        ticks = {mark for mark in (*self.row.heard, *self.row.aside) if mark.startswith(TICK)}
        has_lost_a_tick = self.place is not EditPlace.REPLY and not ticks <= {
            line.mark for line in self.lines
        }
        return bool(self.new) or has_lost_a_tick

    @property
    def has_a_new_refusal(self) -> bool:
        return self.place is EditPlace.LOG and "reject" in ticks_of(self.new)

    @property
    def overrules(self) -> bool:
        """The no may have been ticked on another machine before the yes was given here."""
        is_on_work = self.asks in (DecisionKind.ACCEPT, DecisionKind.SIGNOFF)
        return (
            is_on_work
            and self.row.verdict is Verdict.YES
            and self.has_a_new_refusal
            and bool(self.row.examined)
        )

    def doubts(self) -> dict[Line, str]:
        """The new lines that an agent may have written, each with that agent."""
        times = self.times
        signers = {times[line.mark]: line.signer for line in self.lines if line.signer and line.mark in times}
        moments = ((line, times[line.mark]) for line in self.new)
        return {
            line: agent for line, at in moments if (agent := signers.get(at) or self.activity.suspect_at(at))
        }

    def reading(self) -> Reading | None:
        """None if it says nothing."""
        row, own = self.row, the_persons(self.lines, self.row)
        if self.overrules:
            return Reading(Meaning.NO, words_of(own, row))
        if (ticks := ticks_of(own)) and (row.ending is None or self.new):
            return read_ticks(self.asks, row.options, ticks, words_of(own, row))
        if not (words := self.new_words):
            return None
        if self.place is EditPlace.LOG or is_unfinished(words):
            return Reading(Meaning.REMARK, words)
        return read_named(self.asks, row.options, words)


def ticks_of(lines: Iterable[Line]) -> list[str]:
    return [line.text for line in lines if line.is_a_tick]


def words_of(lines: Iterable[Line], row: DecisionRow) -> str:
    """Without the decision's number before them, as its push has it."""
    words = "\n".join(line.text for line in lines if not line.is_a_tick).strip()
    return re.sub(rf"\A[#＃]{row.number}(?!\d)[\s:：,，]*", "", words)


def the_persons(lines: Iterable[Line], row: DecisionRow) -> list[Line]:
    return [line for line in lines if not line.signer and line.mark not in row.aside]


def typed_lines(texts: Iterable[str], row: DecisionRow, agents: Sequence[str], reply: str = "") -> list[Line]:
    signature, lines = signature_pattern(agents), []
    for text in (text for text in texts if text.strip()):
        if signed := signature.search(text.strip()[:2000]):
            lines.append(Line(text, signer=match_name(next(filter(None, signed.groups())), agents) or "?"))
        elif _may_be_an_answer(text, row.agent):
            lines.append(Line(text, reply=reply))
    return lines


def added_to_a_text(
    texts: Sequence[str], row: DecisionRow, agents: Sequence[str], *, ends_at_a_heading: bool = False
) -> list[Line]:
    """Beyond the decision's sketch of it."""
    texts = [_with_its_box(text, row) for text in texts] if row.ending else texts
    if not row.sketch or (added := additions_to(row.sketch, texts)).is_another_text:
        return []
    typed = takewhile(lambda line: not (ends_at_a_heading and _HEADING.match(line)), added.typed)
    ticks = [Line(_option_for(label, row.options), is_a_tick=True) for label in added.ticked]
    return ticks + typed_lines(typed, row, agents)


def _with_its_box(text: str, row: DecisionRow) -> str:
    """If it is an option whose box we have closed."""
    return earlier if label_of(earlier := as_it_was(text)) in row.options else text


def added_to_a_log(
    note: Note, entry: WrittenEntry | None, row: DecisionRow, agents: Sequence[str]
) -> list[Line]:
    """Under that entry. All that we write there for an agent is quoted."""
    if entry is None:
        return []
    boxes = [box for box in note.entries.boxes() if box.span.start > entry.span.start]
    ours = note.entries.lines_with_markers().union(*(box.span for box in boxes))
    below = ((number, line) for number, line in enumerate(note.lines) if number > entry.span.start)
    typed = {number: line.strip() for number, line in below if number not in ours}
    typed |= {box.span.start: _typed_beside(box, note) for box in boxes}
    ticked = {box.choice for box in boxes if box.is_ticked and box.entry == entry.entry.id}
    if takes_tick_as_entry(entry.entry, ticked):
        ticked.clear()
    ticks = [Line(choice, is_a_tick=True) for choice in sorted(ticked)]
    return ticks + typed_lines((line for _, line in sorted(typed.items())), row, agents)


def _may_be_an_answer(line: str, asker: str) -> bool:
    """Quotations, embeds, tags and brackets are none. Nor is a line for someone else, or for the person."""
    if _HEADING.match(line) or _ASIDE.fullmatch(line) or _CALLS_THE_PERSON.search(line):
        return False
    call = _CALLS_SOMEONE.match(line)
    return call is None or comparable(call[1]).startswith(comparable(asker))


def _option_for(label: str, options: Sequence[str]) -> str:
    """More may be typed after a label, and a formatter may have wrapped it."""
    plain = re.sub(r"\\(\W|_)", r"\1", label)
    fitting = sorted((option for option in options if plain.startswith(option)), key=len, reverse=True)
    return next(iter(fitting or [option for option in options if option.startswith(plain)]), plain)


def _typed_beside(box: Box, note: Note) -> str:
    line = without_markers(" ".join(part.strip() for part in note.lines[box.span.start : box.span.stop]))
    text = _BEFORE_A_LABEL.sub("", as_it_was(line), count=1)
    for label in _LABELS:
        text = text.removeprefix(label)
    return "\n".join(additions_to("", [text.strip()]).typed)
