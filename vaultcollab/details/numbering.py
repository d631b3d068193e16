"""The numbers that people give their own cards, and by which they name a dependency."""

import re

from vaultcollab.details.vocabulary import plain

_LEADING = re.compile(
    r"[#\[]?((?:[A-Za-z]{1,10}[-_ ]?|任[务務]\s?)?(?!20\d\d[-_.年\d])\d{1,6}(?:\.\d+)?)(?![a-zA-Z\d])"
)


def as_number(text: str) -> str:
    """The form in which `TASK-007` and `task 7` are equal."""
    return ".".join(re.sub(r"(?<!\d)0+(?=\d)", "", plain(part)) for part in text[:100].split("."))


def number_in(name: str) -> str:
    """Of `T-003 create the table`. Empty if it does not begin with one."""
    match = _LEADING.match(name)
    return as_number(match[1]) if match else ""
