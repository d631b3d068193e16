"""Any text, made safe to show."""

import re
from collections.abc import Sequence

TITLE_LENGTH = 120
HEADLINE_TITLE = 60  # characters of a title that a push shows; an excerpt does not repeat them
_LONGEST_OPTION = 40


def printable(text: str) -> str:
    """Without the lone surrogates that an undecodable file name or argument brings."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str, limit: int = TITLE_LENGTH) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", printable(text)).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def numbered(options: Sequence[str]) -> str:
    return "  ".join(f"{n} {one_line(option, _LONGEST_OPTION)}" for n, option in enumerate(options, 1))
