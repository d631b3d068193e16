"""The opening of a note: its heading, and the `key: value` lines that speak of the note itself."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, Footing, Source, Statement, Term
from vaultcollab.format.cards.pairs import field_of, may_hold_a_key
from vaultcollab.format.cards.prose import CODE, RULE, ProseLine, Walk, heads_details, states_something
from vaultcollab.format.cards.values import as_a_checkbox, statuses_among
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.fences import find_code
from vaultcollab.format.patterns import regex

MOST_LINES = 40  # blank ones too
_CALL = regex(r"(\w[\w ]{0,23})[,，]")
_TAGS = regex(r"(?:#[\w/-]++ *+)++")
HEADING = regex(r"(#{1,6})\s++(.+)")


class FoundKey(NamedTuple):
    line: int  # on which its key stands
    key: str
    statement: Statement


def heading_of(lines: Sequence[str], vocabulary: Vocabulary) -> str:
    """The one that names the whole note, as opposed to its first section."""
    for number, text in shown(lines[:MOST_LINES]):
        if heading := HEADING.match(text[:2000]):
            has_siblings = len(heading[1]) > 1 and any(
                line.startswith(f"{heading[1]} ") for line in lines[number + 1 : 5 * MOST_LINES]
            )
            is_over_details = len(heading[1]) > 1 and heads_details(heading[2], vocabulary)
            if has_siblings or is_over_details or vocabulary.means(Term.SECTION, heading[2]):
                return ""
            if not states_something(text, vocabulary):
                return heading[2]
        elif text and not RULE.fullmatch(text) and not states_something(text, vocabulary):
            return ""
    return ""


def opening_of(lines: Sequence[str], vocabulary: Vocabulary) -> list[ProseLine]:
    """Empty if no key stands in it."""
    return _before_the_sections(lines, vocabulary) if may_hold_a_key(lines[:MOST_LINES], vocabulary) else []


def calls_upon(lines: Sequence[str], vocabulary: Vocabulary) -> set[str]:
    """The agents whom a line speaks to, as in `Claude, please look`."""
    called = (_CALL.match(line.text) for line in shown(lines[:MOST_LINES]))
    return set(filter(None, (vocabulary.name(call[1]) for call in called if call)))


def shown(lines: Sequence[str]) -> Iterator[ProseLine]:
    """Without comments, and with a line of code as one backtick."""
    code, closing = find_code(lines).lines, ""
    for number, text in enumerate(lines):
        if closing:
            closing = "" if closing in text else closing
        elif number in code:
            yield ProseLine(number, CODE)
        elif text.startswith(("<!--", "%%")):
            closing = "%%" if text.startswith("%%") else "-->"
            closing = "" if closing in text[2:] else closing
        else:
            yield ProseLine(number, text)


def _before_the_sections(lines: Sequence[str], vocabulary: Vocabulary) -> list[ProseLine]:
    kept: list[ProseLine] = []
    has_title = False
    for line in shown(lines[:MOST_LINES]):
        heading = HEADING.match(line.text[:200]) if line.text.startswith("#") else None
        is_lower = heading is not None and len(heading[1]) > 1
        if heading and not states_something(line.text, vocabulary):
            if (has_title or is_lower) and heads_details(heading[2], vocabulary):
                kept.append(line)
                continue
            if has_title or (is_lower and vocabulary.means(Term.SECTION, heading[2])):
                break
            has_title = True
            line = line._replace(text="")
        kept.append(line)
    return kept


def found_in(lines: list[ProseLine], vocabulary: Vocabulary, written_at: float) -> Iterator[FoundKey]:
    for number, key, values, footing in Walk(lines, vocabulary).entries():
        if known := field_of(key, vocabulary):
            if footing is Footing.FIRM and vocabulary.means(Term.ROLE, key):
                footing = Footing.LOOSE
            yield FoundKey(
                number, key, Statement(known[0], values, Source.LINE, known[1], len(values) > 1, footing)
            )
        elif status := as_a_checkbox(key, "".join(values), written_at, vocabulary):
            yield FoundKey(number, key, Statement(Field.STATUS, (status,), Source.LINE, footing=footing))
    for line in (line for line in lines if _TAGS.fullmatch(line.text[:200])):
        for status in statuses_among(line.text.split(), vocabulary):
            yield FoundKey(line.number, status, Statement(Field.STATUS, (status,), Source.LINE))
