"""What the person has ticked or typed in a note. Pure. Quoted text is never theirs."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from vaultcollab.journal.decisions import Cause, DecisionRow
from vaultcollab.notes.entries import Box
from vaultcollab.notes.markers import without_markers
from vaultcollab.notes.names import comparable, mention_pattern
from vaultcollab.notes.note import Note
from vaultcollab.notes.sketch import additions_to
from vaultcollab.vault.layout import LOG_FILE
from vaultcollab.words import LANGUAGES, say

_HEADING = re.compile(r"\s*+#{1,6}\s")
_ASIDE = re.compile(r"\s*+(?:>.*|!\[\[[^\[\]]*+\]\]|(?:#[^\s\d#][^\s#]*+\s*+)++|[(（][^()（）]*+[)）])\s*+")
_CALLS_SOMEONE = re.compile(r"\s*+[@＠](.+)")
_CALLS_THE_PERSON = mention_pattern(())
_BEFORE_A_LABEL = re.compile(r"[^\]]*+\]\s*+")
_LABELS = [
    say(language, f"note.box.{kind}.{choice}")
    for language in LANGUAGES
    for kind in ("submitted", "verdict")
    for choice in ("accept", "reject")
]


class Gesture(NamedTuple):
    ticked: Sequence[str] = ()
    typed: str = ""

    def __bool__(self) -> bool:
        return bool(self.ticked or self.typed)


def gesture_in(note: Note, row: DecisionRow) -> Gesture:
    if row.path.endswith(LOG_FILE):
        return _in_a_log(note, row)
    if not row.sketch:
        return Gesture()
    added = additions_to(row.sketch, lines_of(note, row))
    if added.is_another_text:
        return Gesture()
    # Under a post, a heading begins something else. In a note of its own, a linter may have added one.
    typed = (
        takewhile(lambda line: not _HEADING.match(line), added.typed)
        if row.cause is Cause.ENTRY
        else added.typed
    )
    return Gesture([_option_for(label, row.options) for label in added.ticked], own_words(typed, row))


def lines_of(note: Note, row: DecisionRow) -> list[str]:
    """That the decision is about."""
    if row.cause is Cause.ENTRY:
        found = note.entries.find(row.part)
        return found.entry.text.split("\n") if found else []
    return note.lines


def own_words(lines: Iterable[str], row: DecisionRow) -> str:
    """Without the decision's number before them, as its push has it."""
    words = "\n".join(line for line in lines if _may_be_an_answer(line, row.agent)).strip()
    return re.sub(rf"\A[#＃]{row.number}(?!\d)[\s:：,，]*", "", words)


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


def _in_a_log(note: Note, row: DecisionRow) -> Gesture:
    """All that an agent writes there is quoted, so whatever else follows the entry is the person's."""
    entries = note.entries
    last = entries.last() if row.cause is Cause.REJECTIONS else None
    if (found := entries.find(last.id if last else row.part)) is None:
        return Gesture()
    boxes = [box for box in entries.boxes() if box.span.start > found.span.start]
    ours = entries.lines_with_markers().union(*(box.span for box in boxes))
    lines = {number: line for number, line in enumerate(note.lines) if number > found.span.start}
    typed = {number: line.strip() for number, line in lines.items() if number not in ours}
    typed |= {box.span.start: _typed_beside(box, note) for box in boxes}
    ticked = [box.choice for box in boxes if box.is_ticked and box.entry == row.part]
    return Gesture(ticked, own_words([line for _, line in sorted(typed.items()) if line], row))


def _typed_beside(box: Box, note: Note) -> str:
    line = without_markers(" ".join(part.strip() for part in note.lines[box.span.start : box.span.stop]))
    text = _BEFORE_A_LABEL.sub("", line, count=1)
    for label in _LABELS:
        text = text.removeprefix(label)
    return "\n".join(additions_to("", [text.strip()]).typed)
