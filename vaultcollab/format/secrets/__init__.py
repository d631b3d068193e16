"""Masking secrets in text that leaves a note. Pure.

A secret is a value that is known to be one, a word that has the *shape* of one, or what a *label* points at.
"""

import re
from collections.abc import Iterable

from vaultcollab.format.secrets.spans import MASK, Span

__all__ = ["MASK", "mask", "mask_keys", "mask_passage", "mask_values", "secret_values"]

_KEY_NAME = "[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?"
_KEY_BLOCK = rf"-----BEGIN {_KEY_NAME}-----[\s\S]*?(?:-----END {_KEY_NAME}-----|\Z)"
_PASSAGE = 8000  # characters, which is more than any push shows
_LEAD_IN = 32_000  # characters above a row, in which its table's headings are looked for


def mask(text: str, values: Iterable[str] = (), *, is_code: bool = False) -> str:
    """In source code, a secret needs quotation marks: `password = name` holds none."""
    text = mask_values(mask_keys(text), values)
    pieces: list[str] = []
    position = 0
    for start, end in _spans(text, is_code=is_code):
        if start >= position:
            pieces += (text[position:start], MASK)
        position = max(position, end)
    return "".join(pieces) + text[position:]


def mask_values(text: str, values: Iterable[str]) -> str:
    for value in sorted((value for value in values if value in text), key=len, reverse=True):
        text = text.replace(value, MASK)
    return text


def _spans(text: str, *, is_code: bool = False) -> list[Span]:
    from vaultcollab.format.secrets import labels, shapes

    text = text.replace("\u00a0", " ").replace("\u3000", " ")
    return sorted((*shapes.find(text), *labels.find(text, is_code=is_code)))


def mask_passage(lines: str, whole: str) -> str:
    """The first of some lines of a text. The label of a table's row, or of a word alone, stands above it."""
    lines = lines[: max(lines.find("\n", _PASSAGE), 0) or None]
    unlabelled = {line for line in lines.split("\n") if "|" in line or re.fullmatch(r"[ >*-]*\S+ *", line)}
    ends = [start + len(line) for line in unlabelled if (start := whole.rfind(line)) >= 0]
    if not ends:
        return lines
    around = whole[max(min(ends) - _LEAD_IN, 0) : max(ends)]
    return mask(lines, {around[start:end] for start, end in _spans(around)})


def mask_keys(text: str) -> str:
    """Only the whole text shows which of its lines lie inside a private key, so do this before any cut."""
    if "PRIVATE KEY" not in text:
        return text
    *before_ends, rest = re.split(f"-----END {_KEY_NAME}-----", re.sub(_KEY_BLOCK, MASK, text))
    return "".join(map(_mask_last_lines, before_ends)) + rest


def _mask_last_lines(text: str) -> str:
    """Of a key whose first line was deleted."""
    lines = text.split("\n")
    while lines and re.fullmatch(r"[A-Za-z0-9+/=]*", lines[-1].strip(" \t>")):
        lines.pop()
    return "\n".join([*lines, MASK])


def secret_values(credentials: str) -> set[str]:
    """The values in the credentials note that are long enough to be told from ordinary words."""
    credentials = re.sub(r"(?m)^#+ [A-Za-z ]+$", "", credentials)  # a heading of plain words
    words = re.findall(r"[!-~]{8,}", credentials)
    pieces = {piece for word in words for piece in (word, *re.split(r"[=:|,;/?&@`\"'<>()\[\]]", word))}
    values = {piece.strip("`*\"'<>()[],.;:|") for piece in pieces}
    # What follows a label may be a phrase, or not ASCII.
    labelled = re.findall(r"[:：=|][ \t`*\"']*+([^:：=|\n]{8,200})", credentials)
    phrases = {phrase for value in labelled if len(phrase := value.strip(" \t`*\"'")) >= 8}
    # Whole lines too, for a copy of the note whose values are too short to tell.
    phrases |= {line.strip(" \t-*>") for line in credentials.split("\n") if not line.startswith("#")}
    return {value for value in values | phrases if _looks_secret(value)}


def _looks_secret(value: str) -> bool:
    if len(value) < 8 or not any(map(str.isalnum, value)) or re.fullmatch(r"\d{4}-\d\d-\d\d[\d T]*", value):
        return False
    return len(value) >= 12 or not re.fullmatch(r"[A-Za-z][a-z -]*", value)
