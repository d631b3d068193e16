"""What changed between two versions of a note, and whether that was only a formatter's work."""

import difflib
import re

from vaultcollab.format.entries.parser import without_new_entries
from vaultcollab.format.patterns import regex

_MAX_COMPARED = 3000  # lines; difflib is quadratic
_CONTEXT = 2

# A formatter joins the lines of a footer, which then no longer read as receipts.
_RECEIPT = regex(r"✅[^@✅]{0,80}@[^✅]{0,80}?(?:-->|(?=✅)|\Z)")


def _trim(old: list[str], new: list[str]) -> tuple[int, int]:
    """How many lines the two share at their start and at their end."""
    shortest = min(len(old), len(new))
    start = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    end = next((n for n in range(shortest - start) if old[-1 - n] != new[-1 - n]), shortest - start)
    return start, end


def added_by_hand(old_text: str, new_text: str) -> str:
    """The lines that the new text has gained, apart from new entries and what is under them."""
    if new_text.startswith(old_text) and new_text[len(old_text) :][:1] == "\n":
        old_text, new_text = "", new_text[len(old_text) :]  # an append, however long the note
    old, new = old_text.split("\n"), new_text.split("\n")
    start, _ = _trim(old, new)
    old, new = old[start:], without_new_entries(new[start:], old[start:])
    start, end = _trim(old, new)
    known = set(old[start : len(old) - end])
    return "\n".join(line for line in new[start : len(new) - end] if line not in known or not line).strip(
        "\n"
    )


def removed_lines(old_text: str, new_text: str) -> str:
    kept = set(new_text.split("\n"))
    return "\n".join(line for line in old_text.split("\n") if line not in kept)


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


def says_the_same(old: str, new: str) -> bool:
    """By their letters and digits alone."""
    return _gist(old) == _gist(new)


def _gist(text: str) -> str:
    unnumbered = re.sub(r"(?m)^[ \t]*+\d{1,9}[.)] ", "", _RECEIPT.sub("", text))
    return re.sub(r"[\W_]+", "", unnumbered)
