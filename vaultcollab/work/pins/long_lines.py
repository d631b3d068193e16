"""In prose a line is a paragraph, so a diff shows the parts of it that have changed. Pure."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from vaultcollab.format.patterns import regex

_LONG = 160
_NO_PROSE = 5000  # and slow to compare
_AROUND = 25
_AFTER_A_CLAUSE = regex(r"(?<=[,.;:!?，。；：！？、])")


def where_they_differ(lines: Sequence[str]) -> Iterator[str]:
    """Of the lines of a diff, masked already. It leaves out only what has not changed."""
    for is_changed, run in groupby(lines, key=lambda line: line[:1] in ("-", "+")):
        if not is_changed:
            yield from (line if len(line) <= _LONG else _its_ends(line) for line in run)
            continue
        changed = list(run)
        removed, added = ([line[1:] for line in changed if line[0] == sign] for sign in "-+")
        for number, pair in enumerate(zip(removed, added, strict=False)):
            removed[number], added[number] = _without_what_they_share(*pair)
        yield from (f"-{line}" for line in removed)
        yield from (f"+{line}" for line in added)


def _without_what_they_share(before: str, after: str) -> tuple[str, str]:
    if not _LONG < max(len(before), len(after)) <= _NO_PROSE:
        return before, after
    old, new = _AFTER_A_CLAUSE.split(before), _AFTER_A_CLAUSE.split(after)
    shown_before = shown_after = ""
    for how, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        was, now = "".join(old[old_from:old_to]), "".join(new[new_from:new_to])
        shown_before += _its_ends(was) if how == "equal" else was
        shown_after += _its_ends(now) if how == "equal" else now
    return shown_before, shown_after


def _its_ends(text: str) -> str:
    return text if len(text) <= 3 * _AROUND else f"{text[:_AROUND]}…{text[-_AROUND:]}"
