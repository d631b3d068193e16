"""Telling a formatter's work from an edit."""

import re

# A formatter joins the lines of a footer, which then no longer read as receipts.
_RECEIPT = re.compile(r"✅[^@✅]{0,80}@[^✅]{0,80}?(?:-->|(?=✅)|\Z)")


def says_the_same(old: str, new: str) -> bool:
    """By their letters and digits alone."""
    return _gist(old) == _gist(new)


def _gist(text: str) -> str:
    unnumbered = re.sub(r"(?m)^[ \t]*+\d{1,9}[.)] ", "", _RECEIPT.sub("", text))
    return re.sub(r"[\W_]+", "", unnumbered)
