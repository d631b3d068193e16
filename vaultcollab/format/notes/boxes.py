"""Closing the boxes of a decision that is over. Pure.

A closed box is no tick, so that it can never be taken for the person's. Its sign has the length of `[ ]` in
UTF-8, since a note is only ever overwritten at the same length.
"""

import re

from vaultcollab.format.patterns import regex

_CHOSEN, _PASSED_OVER = "✅", "\u2060"  # which is invisible, and leaves a plain item
_ITEM = r"\s*+(?:[-*+]|\d{1,9}[.)])\s++"
_EMPTY = regex(rf"({_ITEM})\[ \]")
_CLOSED = regex(rf"({_ITEM})[{_CHOSEN}{_PASSED_OVER}]")


def closed(line: str, *, is_chosen: bool) -> str:
    return _replaced(_EMPTY, line, _CHOSEN if is_chosen else _PASSED_OVER)


def as_it_was(line: str) -> str:
    return _replaced(_CLOSED, line, "[ ]")


def label_of(line: str) -> str | None:
    """None if it has no empty box."""
    box = _EMPTY.match(line)
    return re.sub(r"\\(\W|_)", r"\1", line[box.end() :].strip()) if box else None


def _replaced(pattern: re.Pattern[str], line: str, sign: str) -> str:
    match = pattern.match(line)
    return f"{match[1]}{sign}{line[match.end() :]}" if match else line
