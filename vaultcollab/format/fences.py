"""Which lines are code. A line rule, not a parser, because the fingerprint depends on it."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.patterns import regex

_OPENING = regex(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}+(?!.*`)|~{3,})")


class Code(NamedTuple):
    lines: set[int]  # the numbers of the fenced lines, the fences included
    open_fence: str  # the one that is still open at the end, if any
    opened_at: int = 0

    def encloses(self, number: int) -> bool:
        """Between two fences: one that someone forgot to close quotes nothing."""
        return number in self.lines and not (self.open_fence and number >= self.opened_at)


def may_hold_code(text: str) -> bool:
    return "```" in text or "~~~" in text


def find_code(lines: Sequence[str]) -> Code:
    fenced: set[int] = set()
    fence, opened_at = "", 0
    for number in [number for number, line in enumerate(lines) if "```" in line or "~~~" in line]:
        if not fence:
            if match := _OPENING.match(lines[number]):
                fence, opened_at = match[1], number
        elif (bare := lines[number].strip()).startswith(fence) and not bare.strip(fence[0]):
            fenced.update(range(opened_at, number + 1))
            fence = ""
    if fence:
        fenced.update(range(opened_at, len(lines)))
    return Code(fenced, fence, opened_at)


def outside_code(lines: Sequence[str], code: Code) -> Sequence[str]:
    return [line for number, line in enumerate(lines) if number not in code.lines] if code.lines else lines
