"""JSON as people and models write it: with comments, and with a comma after the last item. Pure."""

import json
import re
from collections.abc import Iterator
from enum import Enum

from vaultcollab.format.patterns import regex

_STRING = r'"(?:[^"\\]|\\.)*+"?'
_COMMENTS = regex(rf"{_STRING}|(//[^\n]*+|/\*.*?(?:\*/|\Z))", re.DOTALL)
_LAST_COMMAS = regex(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)


class Liberty(Enum):
    """What strict JSON does not allow."""

    COMMENT = "comment"
    LAST_COMMA = "last_comma"


def loads(text: str) -> object:
    """An error gives its place in `text`. A tab or a line break may stand in a string."""
    return json.loads(blanked(text, *Liberty), strict=False)


def places(text: str, liberty: Liberty) -> Iterator[tuple[int, int]]:
    """Where each begins and ends."""
    if liberty is Liberty.COMMENT:
        matches = _COMMENTS.finditer(text)
    else:
        matches = _LAST_COMMAS.finditer(blanked(text, Liberty.COMMENT))
    return (match.span(1) for match in matches if match[1])


def blanked(text: str, *liberties: Liberty) -> str:
    """With spaces in their place, so that all else keeps its position."""
    signs = list(text)
    for start, end in (place for liberty in liberties for place in places(text, liberty)):
        signs[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return "".join(signs)


def without_last_commas(text: str) -> str:
    commas = {start for start, _ in places(text, Liberty.LAST_COMMA)}
    return "".join(sign for position, sign in enumerate(text) if position not in commas)
