"""The opening of a note: its heading, and the `key: value` lines that speak of the note itself."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from vaultcollab.details.meanings import Field, Footing, Progress, Source, Statement, Term
from vaultcollab.details.pairs import field_of, may_hold_a_key, shielded
from vaultcollab.details.values import as_a_checkbox, progress_in, statuses_among
from vaultcollab.details.vocabulary import SHIELD, Vocabulary
from vaultcollab.details.walk import RULE, Line, Walk, heads_details, states_something
from vaultcollab.notes.fences import find_code

MOST_LINES = 40  # blank ones too
_LONGEST_STOP = 100
_CALL = re.compile(r"(\w[\w ]{0,23})[,，]")
_TAGS = re.compile(r"(?:#[\w/-]++ *+)++")
_ROW_WITH_A_LINK = re.compile(r"\s*+[-*+|].{0,200}?(?:\[\[|\.md\))")
_HEADING = re.compile(r"(#{1,6})\s++(.+)")


class Found(NamedTuple):
    line: int  # on which its key stands
    key: str
    statement: Statement


def heading_of(lines: Sequence[str], vocabulary: Vocabulary) -> str:
    """The one that names the whole note, as opposed to its first section."""
    for number, text in _shown(lines):
        if heading := _HEADING.match(text[:2000]):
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


def statements_in(lines: Sequence[str], vocabulary: Vocabulary, written_at: float) -> list[Statement]:
    return [found.statement for found in _find(lines, vocabulary, written_at)]


def as_mere_text(markdown: str, vocabulary: Vocabulary) -> str:
    """It looks the same, but none of its lines says anything of the card that it is put into."""
    lines = markdown.split("\n")
    for found in list(_find(markdown.rstrip().split("\n"), vocabulary, written_at=math.inf)):
        lines[found.line] = shielded(lines[found.line], found.key)
    return "\n".join(lines)


def calls_upon(lines: Sequence[str], vocabulary: Vocabulary) -> set[str]:
    """The agents whom a line speaks to, as in `Claude, please look`."""
    called = (_CALL.match(line.text) for line in _shown(lines))
    return set(filter(None, (vocabulary.name(call[1]) for call in called if call)))


def only_lists_notes(lines: Sequence[str]) -> bool:
    """As an index does: under its headings, there is nothing but rows and items with links."""
    rows = [line for line in lines[:MOST_LINES] if line and line[0] != "#" and not RULE.fullmatch(line)]
    if rows and rows[0].startswith("|"):
        del rows[0]
    return len(rows) > 2 and all(map(_ROW_WITH_A_LINK.match, rows))


def _shown(lines: Sequence[str]) -> Iterator[Line]:
    """The first lines, without comments, and with code as one backtick."""
    opening, closing = lines[:MOST_LINES], ""
    code = find_code(opening).lines
    for number, text in enumerate(opening):
        if closing:
            closing = "" if closing in text else closing
        elif number in code:
            yield Line(number, "`")
        elif text.startswith(("<!--", "%%")):
            closing = "%%" if text.startswith("%%") else "-->"
            closing = "" if closing in text[2:] else closing
        else:
            yield Line(number, text)


def _before_the_sections(lines: Sequence[str], vocabulary: Vocabulary) -> list[Line]:
    kept: list[Line] = []
    has_title = False
    for line in _shown(lines):
        heading = _HEADING.match(line.text[:200]) if line.text.startswith("#") else None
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


def _later_sections(lines: Sequence[str], after: int, vocabulary: Vocabulary) -> Iterator[list[Line]]:
    """Those such as `## Status` and `## Result`, which get added below the work's description."""
    headings = [(n, _HEADING.match(text[:200])) for n, text in enumerate(lines) if text.startswith("##")]
    wanted = [
        n for n, heading in headings if n > after and heading and _heads_a_status(heading[2], vocabulary)
    ]
    code = find_code(lines).lines if wanted else ()
    for start in (number for number in wanted if number not in code):
        heading, *below = (Line(start + n, text) for n, text in _shown(lines[start : start + MOST_LINES]))
        yield [heading, *takewhile(lambda line: not line.text.startswith("#"), below)]


@lru_cache(1024)
def _heads_a_status(heading: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.means(Term.OUTCOME, heading) or vocabulary.key(heading) == (Field.STATUS, True)


def _find(lines: Sequence[str], vocabulary: Vocabulary, written_at: float) -> Iterator[Found]:
    first = _before_the_sections(lines, vocabulary) if may_hold_a_key(lines[:MOST_LINES], vocabulary) else []
    yield from (opening := list(_find_in(first, vocabulary, written_at)))
    if all(found.line != len(lines) - 1 for found in opening):
        yield from _stop_at_the_end(lines, vocabulary, written_at)
    for section in _later_sections(lines, first[-1].number if first else -1, vocabulary):
        statuses = (f for f in _find_in(section, vocabulary, written_at) if f.statement.field is Field.STATUS)
        # Under a result, `status: 200` is no status of the card's.
        yield from (
            found._replace(statement=found.statement._replace(is_certain=False)) for found in statuses
        )


def _stop_at_the_end(lines: Sequence[str], vocabulary: Vocabulary, written_at: float) -> Iterator[Found]:
    """That is where the cursor is, for someone who wants the work to stop."""
    number = len(lines) - 1
    text = lines[number].strip() if lines else ""
    if (
        not 0 < len(text) < _LONGEST_STOP
        or SHIELD in text
        or not (text[0].isalnum() or text.startswith("**"))
    ):
        return
    word = text.strip("*.!。！")
    is_a_value = "".join(lines[:number][-2:]).rstrip().endswith((":", "："))
    if vocabulary.progress(word) and _is_a_stop(word, vocabulary) and number and not is_a_value:
        yield Found(number, word, Statement(Field.STATUS, (word,), Source.LINE, footing=Footing.LAST_WORD))
    elif may_hold_a_key([text], vocabulary):
        for found in _find_in([Line(number, text)], vocabulary, written_at):
            said = found.statement
            if said.field is Field.STATUS and _is_a_stop(said.text, vocabulary):
                # Pasted output may well end in `status: failed`.
                is_certain = said.is_certain and vocabulary.progress(said.text, certain_only=True)
                yield (
                    found
                    if is_certain
                    else found._replace(statement=said._replace(footing=Footing.LAST_WORD))
                )


def _is_a_stop(word: str, vocabulary: Vocabulary) -> bool:
    is_one = progress_in(word, vocabulary) in (Progress.CANCELLED, Progress.WAITING)
    return is_one and not vocabulary.pattern_of(Term.HANDED_IN).search(word)


def _find_in(lines: list[Line], vocabulary: Vocabulary, written_at: float) -> Iterator[Found]:
    for number, key, values, footing in Walk(lines, vocabulary).entries():
        if known := field_of(key, vocabulary):
            if footing is Footing.FIRM and vocabulary.means(Term.ROLE, key):
                footing = Footing.LOOSE
            yield Found(
                number, key, Statement(known[0], values, Source.LINE, known[1], len(values) > 1, footing)
            )
        elif status := as_a_checkbox(key, "".join(values), written_at, vocabulary):
            yield Found(number, key, Statement(Field.STATUS, (status,), Source.LINE, footing=footing))
    for line in (line for line in lines if _TAGS.fullmatch(line.text[:200])):
        for status in statuses_among(line.text.split(), vocabulary):
            yield Found(line.number, status, Statement(Field.STATUS, (status,), Source.LINE))
