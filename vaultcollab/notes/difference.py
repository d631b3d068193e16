"""What changed between two versions of a note."""

import difflib

_MAX_COMPARED = 3000  # lines; difflib is quadratic
_CONTEXT = 2


def _trim(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at their start and at their end."""
    shortest = min(len(old), len(new))
    start = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    end = next((n for n in range(shortest - start) if old[-1 - n] != new[-1 - n]), shortest - start)
    return start, end


def added_lines(old_text: str, new_text: str) -> list[str]:
    old, new = old_text.split("\n"), new_text.split("\n")
    start, end = _trim(old, new)
    known = set(old[start : len(old) - end])
    return [line for line in new[start : len(new) - end] if line not in known or not line]


def describe_change(old_text: str, new_text: str) -> str | None:
    """The appended text, or else a diff. None if the whole note is the better answer."""
    old, new = old_text.split("\n"), new_text.split("\n")
    start, end = _trim(old, new)
    if start == len(old):
        return "\n".join(new[start:]).strip("\n")
    start, end = max(start - _CONTEXT, 0), max(end - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > 20 * _MAX_COMPARED or len(set(old) ^ set(new)) > _MAX_COMPARED:
        return None
    lines = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        lines.append(f"@@ line {start + group[0][3] + 1} @@")
        for operation, old_from, old_to, new_from, new_to in group:
            if operation != "equal":
                lines += [f"-{line}" for line in old[old_from:old_to]]
            lines += [(" " if operation == "equal" else "+") + line for line in new[new_from:new_to]]
    diff = "\n".join(lines)
    # A removal shows only in a diff, so a short diff wins even against a shorter note.
    return diff if len(diff) < max(len(new_text), 1000) else None
