"""Which lines are code. A line rule, not a parser, because the fingerprint depends on it."""

import re

_OPENING = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}+(?!.*`)|~{3,})")


def mark_code(lines: list[str]) -> tuple[list[bool], str]:
    """For each line whether it is fenced, and the fence that is still open at the end."""
    fenced = []
    fence = ""
    for line in lines:
        if fence:
            fenced.append(True)
            bare = line.strip()
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
        else:
            if ("```" in line or "~~~" in line) and (match := _OPENING.match(line)):
                fence = match[1]
            fenced.append(bool(fence))
    return fenced, fence
