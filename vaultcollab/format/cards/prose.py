"""Telling the `key: value` lines that speak of a note from prose, examples and quotations."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, Footing, Term
from vaultcollab.format.cards.pairs import cells_of, field_of, pairs_in
from vaultcollab.format.cards.vocabulary import Vocabulary, plain
from vaultcollab.format.patterns import regex

_ITEM = regex(r"\s*+(?:[-*+]|\d{1,2}[.)])\s++(?:\[.\] )?(.+)")
RULE = regex(r"[-*_=|: ]+")
CODE = "`"  # stands for a line of fenced code
_STEP = regex(r"\d{1,2}[.)、]")


class ProseLine(NamedTuple):
    number: int
    text: str


def states_something(line: str, vocabulary: Vocabulary) -> bool:
    pairs = pairs_in(line, vocabulary)
    known = field_of(pairs[0].key, vocabulary) if pairs else None
    if known and line.startswith("# "):  # `# To: Agent B` does, and `# Status: a new page` is a title
        return known[0] is not Field.STATUS or vocabulary.progress(pairs[0].value) is not None
    return known is not None


@lru_cache(1024)
def heads_details(heading: str, vocabulary: Vocabulary) -> bool:
    word = plain(heading)
    endings = (word[-length:] for length in range(2, 12))
    is_a_summary = len(word) <= 20 and any(vocabulary.means(Term.SUMMARY, ending) for ending in endings)
    return is_a_summary or vocabulary.key(heading) is not None


class KeyLine(NamedTuple):
    line: int
    key: str
    values: tuple[str, ...]
    footing: Footing = Footing.FIRM


class Walk:
    """Block by block, as what a line means depends on what came before it."""

    def __init__(self, lines: list[ProseLine], vocabulary: Vocabulary) -> None:
        self._lines = lines
        self._vocabulary = vocabulary
        self._has_seen_prose = False
        self._is_example = False  # prose that ends in a colon has introduced what follows

    def entries(self) -> Iterator[KeyLine]:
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

    def _paragraph(self, block: list[ProseLine]) -> Iterator[KeyLine]:
        for position, line in enumerate(block):
            if _is_nested(line.text, block[0].text if position else "") or RULE.fullmatch(line.text):
                continue
            pairs = pairs_in(line.text, self._vocabulary)
            if line.text.startswith("#") and not pairs:
                key = line.text.lstrip("# ")
                yield KeyLine(line.number, key, self._values_below(line, or_a_line=True))
            for key, value in [] if self._is_a_step(line, block) else pairs:
                values = (value,) if value else self._values_below(line)
                yield KeyLine(line.number, key, values, self._footing_in(block))
            is_known = any(heads_details(key, self._vocabulary) or self._is_a_key(key) for key, _ in pairs)
            self._has_seen_prose |= not pairs and not line.text.startswith("#")
            if not is_known and line.text.rstrip("*_").endswith((":", "：")):
                self._is_example = line is block[-1]
                return

    def _is_a_step(self, line: ProseLine, block: list[ProseLine]) -> bool:
        """As in `1. Open the orders`, `2. Status: Completed`, `3. Click on refund`."""
        steps = (other.text for other in block if _STEP.match(other.text))
        return bool(_STEP.match(line.text)) and not all(pairs_in(step, self._vocabulary) for step in steps)

    def _footing_in(self, block: list[ProseLine]) -> Footing:
        if not self._has_seen_prose:
            return Footing.FIRM
        keys = [key for line in block for key, _ in pairs_in(line.text, self._vocabulary)]
        foreign = [
            key for key in keys if not (self._is_a_key(key) or self._vocabulary.means(Term.COMPANION, key))
        ]
        return Footing.STRAY if len(keys) > 1 and 2 * len(foreign) >= len(keys) else Footing.LOOSE

    def _values_below(self, key: ProseLine, *, or_a_line: bool = False) -> tuple[str, ...]:
        """The list under a key. Under a heading, a single line may be the value too."""
        below = [line.text for line in self._lines if line.number > key.number and line.text]
        indent = " " if _ITEM.match(key.text) else ""
        items = takewhile(lambda text: text.startswith(indent) and not self._is_a_detail(text), below)
        listed = tuple(item[1] for item in takewhile(bool, map(_ITEM.match, items)) if item)
        is_a_value = or_a_line and below and not below[0].startswith(("#", "`", ">", "|"))
        return listed or (tuple(below[:1]) if is_a_value and not self._is_a_detail(below[0]) else ())

    def _is_a_detail(self, text: str) -> bool:
        return states_something(text, self._vocabulary)

    def _quote(self, block: list[ProseLine]) -> Iterator[KeyLine]:
        """A box of details under the title, as opposed to someone else's words."""
        inner = [ProseLine(number, text.lstrip()[1:].strip()) for number, text in block]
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

    def _table(self, block: list[ProseLine]) -> Iterator[KeyLine]:
        """Keys down its first column, or across the top of a single row. Any other lists other things."""
        rows = [(line.number, cells_of(line.text)) for line in block if not RULE.fullmatch(line.text)]
        if len(rows) == 2 and len(block) == 3 and all(map(self._is_a_key, rows[0][1][:2])):
            (number, keys), (_, values) = rows
            yield from (KeyLine(number, key, (value,)) for key, value in zip(keys, values, strict=False))
            return
        has_headings = bool(rows) and len(rows) < len(block) and all(map(self._is_a_key, rows[0][1]))
        for number, cells in [] if has_headings else rows:
            if len(cells) == 2:
                yield KeyLine(number, cells[0], (cells[1],))

    def _is_a_key(self, cell: str) -> bool:
        return field_of(cell, self._vocabulary) is not None


def _kind_of_block(line: ProseLine) -> str:
    first = line.text.lstrip()[:1]
    return first if first in ("", ">", "|") or line.text == CODE else "text"


def _is_nested(text: str, first_of_block: str) -> bool:
    """Indented as code, or under an item of a list, of which it then speaks."""
    is_in_a_list = _ITEM.match(first_of_block) is not None and not first_of_block.startswith(" ")
    return text.startswith(("    ", "\t")) or (text.startswith("  ") and is_in_a_list)
