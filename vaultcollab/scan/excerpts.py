"""The beginning of a text, as a push may show it, or all of it for a chat."""

import re

from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.notes.markup import plain_text, readable_text
from vaultcollab.format.secrets import mask_keys
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.store.vault.credentials import Credentials

LENGTH = 500
_SOURCE = 4000
_LONGEST_WHOLE = 300_000
_PRINTABLE_ASCII = "".join(map(chr, range(0x21, 0x7F)))


def excerpt_of(markdown: str, credentials: Credentials, title: str = "", length: int = LENGTH) -> str:
    """Masked before it is cut or its markup is read, as either can make a secret unrecognisable."""
    mask = credentials.mask_excerpt
    source = mask(_opening_words(without_markers(mask_keys(markdown))))[:_SOURCE]
    lines = [_with_its_spaces(line, length) for line in mask(plain_text(source)).split("\n") if line.strip()]
    text = "\n".join(lines[1:] if lines[:1] == [title] and len(title) <= HEADLINE_TITLE else lines)
    return text if len(text) <= length else text[: length - 1] + "…"


def whole_text(markdown: str, credentials: Credentials) -> str:
    """Masked as an excerpt is."""
    mask = credentials.mask_excerpt
    source = mask(without_markers(mask_keys(markdown))[: 2 * _LONGEST_WHOLE])
    text = mask(readable_text(source if len(source) <= _LONGEST_WHOLE else source[:_LONGEST_WHOLE] + "…"))
    return "\n".join(_with_its_spaces(line, len(line)) for line in text.split("\n"))


def _with_its_spaces(line: str, length: int) -> str:
    return re.sub(r"[^ \t\u3000]+", lambda word: one_line(word[0], length), line).rstrip()


def _opening_words(text: str) -> str:
    """More than an excerpt needs, and no half of a word, which could be half of a secret."""
    opening = text[: 2 * _SOURCE]
    return opening if opening == text else opening.rstrip(_PRINTABLE_ASCII) or opening[:_SOURCE]
