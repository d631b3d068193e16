"""From what someone has typed to the terms that are looked for. Pure. No sign in it is an operator."""

from collections.abc import Iterator
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.terms import is_unspaced, pairs_in, runs_in
from vaultcollab.memory.search.common_words import FUNCTION_CHARACTERS, FUNCTION_PHRASES, FUNCTION_WORDS
from vaultcollab.store.journal.search_index import Term

_FUNCTION_PHRASE = regex("|".join(FUNCTION_PHRASES))
_MOST_PARTS = 64


class Part(NamedTuple):
    """A word or a Chinese character, which a passage covers by having any of these terms."""

    terms: tuple[Term, ...]
    size: float = 1  # in words


def parts_of(query: str) -> list[Part]:
    """Without the words that only make it a sentence, unless it has no others."""
    parts = [part for run in runs_in(query) for part in _telling_parts(run)]
    parts = parts or [part for run in runs_in(query) for part in _all_parts(run).values()]
    return list(dict.fromkeys(parts))[:_MOST_PARTS]


def _telling_parts(run: str) -> Iterator[Part]:
    for piece in filter(None, _FUNCTION_PHRASE.split(run)):
        for (_, word), part in _all_parts(piece).items():
            if word not in FUNCTION_WORDS and word not in FUNCTION_CHARACTERS:
                yield part


def _all_parts(run: str) -> dict[tuple[int, str], Part]:
    """By their places and their words."""
    if not is_unspaced(run):
        return {(0, run): Part((Term(run),))}
    pairs = [Term(pair) for pair in pairs_in(run)] or [Term(run)]
    return {(at, word): Part(tuple(pairs[max(at - 1, 0) : at + 1]), 0.5) for at, word in enumerate(run)}
