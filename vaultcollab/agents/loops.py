"""Telling when the agents in a thread only repeat themselves. Pure."""

import unicodedata
from collections.abc import Sequence

REMEMBERED = 16
_IN_A_ROW = 4
_SAID_BEFORE = 0.8


def gist(text: str) -> str:
    """Letters only, so that a counter or a timestamp does not make an echo new."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text).casefold())) or "?"


def is_looping(gists: Sequence[str]) -> bool:
    """Whether each of the latest messages says almost nothing that the thread had not said."""
    heard: set[str] = set()
    echoes = 0
    for grams in map(_grams, gists):
        echoes = echoes + 1 if len(grams & heard) >= _SAID_BEFORE * len(grams) else 0
        heard |= grams
    return echoes >= _IN_A_ROW


def _grams(text: str) -> set[str]:
    size = 4 if text.isascii() else 2  # about a word's worth
    return {text[start : start + size] for start in range(max(len(text) - size + 1, 1))}
