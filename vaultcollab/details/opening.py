"""The opening of a note: its heading, and the `key: value` lines that speak of the note itself."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from vaultcollab.details.meanings import Field, Source, Statement, Term
from vaultcollab.details.pairs import cells_of, field_of, may_hold_a_key, pairs_in, shielded
from vaultcollab.details.vocabulary import Vocabulary, plain
from vaultcollab.notes.fences import find_code

MOST_LINES = 40  # blank ones too
_HEADING = re.compile(r"(#{1,6})\s++(.+)")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d{1,2}[.)])\s++(?:\[.\] )?(.+)")
_RULE = re.compile(r"[-*_=|: ]+")


class Line(NamedTuple):
    number: int
    text: str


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
            heads_details = len(heading[1]) > 1 and _heads_details(heading[2], vocabulary)
            if has_siblings or heads_details or vocabulary.means(Term.SECTION, heading[2]):
                return ""
            if not _states_something(text, vocabulary):
                return heading[2]
        elif text and not _RULE.fullmatch(text) and not _states_something(text, vocabulary):
            return ""
    return ""


def statements_in(lines: Sequence[str], vocabulary: Vocabulary) -> list[Statement]:
    return [found.statement for found in _find(lines, vocabulary)]


def as_mere_text(markdown: str, vocabulary: Vocabulary) -> str:
    """It looks the same, but none of its lines says anything of the card that it is put into."""
    lines = markdown.split("\n")
    for found in _find(lines, vocabulary):
        lines[found.line] = shielded(lines[found.line], found.key)
    return "\n".join(lines)


def _states_something(line: str, vocabulary: Vocabulary) -> bool:
    pairs = pairs_in(line, vocabulary)
    known = field_of(pairs[0].key, vocabulary) if pairs else None
    if known and line.startswith("# "):  # `# To: Agent B` does, and `# Status: a new page` is a title
        return known[0] is not Field.STATUS or vocabulary.progress(pairs[0].value) is not None
    return known is not None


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
        if heading and not _states_something(line.text, vocabulary):
            if (has_title or is_lower) and _heads_details(heading[2], vocabulary):
                kept.append(line)
                continue
            if has_title or (is_lower and vocabulary.means(Term.SECTION, heading[2])):
                break
            has_title = True
            line = line._replace(text="")
        kept.append(line)
    return kept


@lru_cache(1024)
def _heads_details(heading: str, vocabulary: Vocabulary) -> bool:
    word = plain(heading)
    endings = (word[-length:] for length in range(2, 12))
    is_a_summary = len(word) <= 20 and any(vocabulary.means(Term.SUMMARY, ending) for ending in endings)
    return is_a_summary or vocabulary.key(heading) is not None


def _find(lines: Sequence[str], vocabulary: Vocabulary) -> Iterator[Found]:
    if not may_hold_a_key(lines[:MOST_LINES], vocabulary):
        return
    for number, key, values in _Walk(_before_the_sections(lines, vocabulary), vocabulary).entries():
        if known := field_of(key, vocabulary):
            yield Found(number, key, Statement(known[0], values, Source.LINE, known[1], len(values) > 1))


class _Entry(NamedTuple):
    line: int
    key: str
    values: tuple[str, ...]


class _Walk:
    """Block by block, as what a line means depends on what came before it."""

    def __init__(self, lines: list[Line], vocabulary: Vocabulary) -> None:
        self._lines = lines
        self._vocabulary = vocabulary
        self._has_seen_prose = False
        self._is_example = False  # prose that ends in a colon has introduced what follows

    def entries(self) -> Iterator[_Entry]:
        for kind, group in groupby(self._lines, key=_kind_of_block):
            block = list(group)
            if not kind:
                continue
            if self._is_example:
                self._is_example = False
            elif kind == "|":
                yield from self._table(block)
            elif kind == ">":
                yield from self._quote(block)
            else:
                yield from self._paragraph(block)

    def _paragraph(self, block: list[Line]) -> Iterator[_Entry]:
        for position, line in enumerate(block):
            if _is_nested(line.text, block[0].text if position else "") or _RULE.fullmatch(line.text):
                continue
            pairs = pairs_in(line.text, self._vocabulary)
            if line.text.startswith("#") and not pairs:
                key = line.text.lstrip("# ")
                yield _Entry(line.number, key, self._values_below(line, or_a_line=True))
            for key, value in pairs:
                yield _Entry(line.number, key, (value,) if value else self._values_below(line))
            is_known = any(field_of(key, self._vocabulary) for key, _ in pairs)
            self._has_seen_prose |= not pairs and not line.text.startswith("#")
            if not is_known and line.text.rstrip("*_").endswith((":", "：")):
                self._is_example = line is block[-1]
                return

    def _values_below(self, key: Line, *, or_a_line: bool = False) -> tuple[str, ...]:
        """The list under a key. Under a heading, a single line may be the value too."""
        below = [line.text for line in self._lines if line.number > key.number and line.text]
        indent = " " if _ITEM.match(key.text) else ""
        items = takewhile(lambda text: text.startswith(indent) and not self._is_a_detail(text), below)
        listed = tuple(item[1] for item in takewhile(bool, map(_ITEM.match, items)) if item)
        is_a_value = or_a_line and below and not below[0].startswith(("#", "`", ">", "|"))
        return listed or (tuple(below[:1]) if is_a_value and not self._is_a_detail(below[0]) else ())

    def _is_a_detail(self, text: str) -> bool:
        return _states_something(text, self._vocabulary)

    def _quote(self, block: list[Line]) -> Iterator[_Entry]:
        """A box of details under the title, as opposed to someone else's words."""
        inner = [Line(number, text.lstrip()[1:].strip()) for number, text in block]
        inner = [line for line in inner if line.text]
        if not inner or self._has_seen_prose:
            return
        if callout := re.match(r"\[!(\w+)\]", inner[0].text):
            is_a_box, inner = callout[1].lower() not in ("quote", "cite", "example"), inner[1:]
        else:
            pairs = [pairs_in(line.text, self._vocabulary) for line in inner]
            is_a_box = all(pairs) and (sum(map(len, pairs)) > 1 or "**" in inner[0].text)
        if is_a_box:
            yield from self._paragraph([line for line in inner if not line.text.startswith(">")])
            self._is_example = False

    def _table(self, block: list[Line]) -> Iterator[_Entry]:
        """Keys down its first column, or across the top of a single row. Any other lists other things."""
        rows = [(line.number, cells_of(line.text)) for line in block if not _RULE.fullmatch(line.text)]
        if len(rows) == 2 and len(block) == 3 and all(map(self._is_a_key, rows[0][1][:2])):
            (number, keys), (_, values) = rows
            yield from (_Entry(number, key, (value,)) for key, value in zip(keys, values, strict=False))
            return
        has_headings = bool(rows) and len(rows) < len(block) and all(map(self._is_a_key, rows[0][1]))
        for number, cells in [] if has_headings else rows:
            if len(cells) == 2:
                yield _Entry(number, cells[0], (cells[1],))

    def _is_a_key(self, cell: str) -> bool:
        return field_of(cell, self._vocabulary) is not None


def _kind_of_block(line: Line) -> str:
    first = line.text.lstrip()[:1]
    return first if first in ("", ">", "|") else "text"


def _is_nested(text: str, first_of_block: str) -> bool:
    """Indented as code, or under an item of a list, of which it then speaks."""
    is_in_a_list = _ITEM.match(first_of_block) is not None and not first_of_block.startswith(" ")
    return text.startswith(("    ", "\t")) or (text.startswith("  ") and is_in_a_list)
