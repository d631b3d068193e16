"""Cutting a note into the passages that are indexed. Pure."""

from collections.abc import Iterator

from vaultcollab.format.patterns import regex

_USUAL = 1200  # characters
_LONGEST = 32_000
# Not a table's row or a word alone: a secret is known by its label, which may stand above those.
_MAY_BEGIN_ONE = regex(r"\n(?=\S)(?![ >*-]*+[!-~]*+ *+(?:\n|\Z))(?![^\n|]*+\|)")
_HEADING = regex(r"\n(?=#{1,6} )")


def passages_of(text: str) -> Iterator[str]:
    """From the start, so that an append changes only the last."""
    start = 0
    while len(text) - start > 2 * _USUAL:
        heading = _HEADING.search(text, start + _USUAL // 2, start + 2 * _USUAL)
        found = heading or _MAY_BEGIN_ONE.search(text, start + _USUAL, start + _LONGEST)
        end = found.start() if found else _last_break(text, start)
        yield text[start:end]
        start = end
    if not start or text[start:].strip():
        yield text[start:]


def _last_break(text: str, start: int) -> int:
    """Not within a word, as half a secret is not recognised."""
    if (end := start + _LONGEST) >= len(text):
        return len(text)
    breaks = (text.rfind(sign, start + _USUAL, end) for sign in "\n。 ")
    return next((position for position in breaks if position > 0), end)
