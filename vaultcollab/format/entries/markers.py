"""Finding the markers in a note, whatever an editor or a formatter has done to their lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vaultcollab.format.fences import Code
from vaultcollab.format.patterns import regex

OPENING = regex(r"<!--(?=\s*+vc1\b)")
_WHOLE = regex(r" ?<!--\s*+vc1\b[^<]*?-->")
_QUOTED = regex(r"[\s\-*+\d.)]*+>")
_ITEM = regex(r"\s*+(?:[-*+]|\d{1,9}[.)]|#{1,6})\s")
_MOST_WRAPPED = 12  # lines of prose before a marker


class Marker(NamedTuple):
    payload: str  # what stands between `vc1` and the end of the comment
    first: int  # the line on which its list item or heading begins
    last: int  # and the one on which it ends


def find_markers(lines: Sequence[str], code: Code) -> list[Marker]:
    """Those that are not quoted, be it with `>`, a fence, backticks or a backslash."""
    markers: list[Marker] = []
    for number in [number for number, line in enumerate(lines) if "<!--" in line]:
        if code.encloses(number) or _QUOTED.match(lines[number]):
            continue
        for comment, last in _comments_on(lines, number):
            name, _, payload = comment.strip().partition(" ")
            if name == "vc1":
                earliest = markers[-1].last + 1 if markers else 0
                markers.append(Marker(payload.strip(), _item_start(lines, number, earliest), last))
    return markers


def _comments_on(lines: Sequence[str], number: int) -> Iterator[tuple[str, int]]:
    """The text of each comment that opens on that line, and the line on which it ends."""
    before, *pieces = lines[number].split("<!--")
    backticks = 0
    for position, piece in enumerate(pieces, 1):
        backticks += before.count("`") - before.count("\\`")
        comment, closed, after = piece.partition("-->")
        if not (before.endswith("\\") or (backticks % 2 and "`" in after)):
            is_wrapped = not closed and position == len(pieces)
            yield _unwrapped(lines, number, comment) if is_wrapped else (comment, number)
        before = piece


def _unwrapped(lines: Sequence[str], number: int, beginning: str) -> tuple[str, int]:
    parts = [beginning]
    for following in range(number + 1, len(lines)):
        part, closed, _ = lines[following].strip().partition("-->")
        if "<!--" in part or not (part or closed):
            break
        parts.append(part)
        if closed:
            return " ".join(parts), following
    return beginning, number


def _item_start(lines: Sequence[str], number: int, earliest: int) -> int:
    for above in range(number, max(number - _MOST_WRAPPED, min(earliest, number)) - 1, -1):
        if _ITEM.match(lines[above]):
            return above
    return number


def without_markers(text: str) -> str:
    """The prose alone, for readers who pay per token."""
    return _WHOLE.sub("", text)
