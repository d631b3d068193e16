"""A text that is too long for one message, a page at a time. Pure."""

import re
from typing import NamedTuple

from vaultcollab.format.text import one_line
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.wording.fitting import cut
from vaultcollab.words import say

_LONGEST_HEADING = 24
_BREAKS = (r"\n", r"[。！？；]|[.!?;] ", r"[，、]|\s")  # the best first


class Page(NamedTuple):
    text: str
    rest: str = ""  # under a heading that says what it continues


def first_page(text: str, limits: Limits, language: str) -> Page:
    if len(text) <= limits.size and limits.cost(text) <= limits.size:
        return Page(text)
    mark, first_line = say(language, "chat.continued"), text.partition("\n")[0]
    is_continued = first_line.startswith(mark)
    heading = first_line if is_continued else mark + one_line(first_line[:200], _LONGEST_HEADING)
    way_on = "\n\n" + say(language, "chat.more.page")
    fitting = len(cut(text[: limits.size + 1], limits.size - limits.cost(way_on), limits)) - 1
    start = len(heading) + 1 if is_continued else 0
    end = start + _break_before(text[start:], max(fitting - start, 1))
    return Page(text[:end].rstrip() + way_on, heading + "\n" + text[end:].lstrip("\n"))


def _break_before(text: str, end: int) -> int:
    """In the last third, so that no page is much shorter than it could be."""
    for pattern in _BREAKS:
        if breaks := list(re.compile(pattern).finditer(text, end * 2 // 3, end)):
            return breaks[-1].end()
    return end
