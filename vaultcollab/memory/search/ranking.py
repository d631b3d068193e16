"""Which passages answer a query, the best first."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vaultcollab.memory.search.query import Part
from vaultcollab.store.journal.search_index import SearchIndex, StoredPassage, Term

_CANDIDATES = 300
_LEAST_COVERAGE = 0.3
_SHARE_OF_THE_BEST = 0.5
_WEIGHT_OF_THE_UNKNOWN = 0.8  # against the rarest word, since it may only be another word for something
_WEIGHT_OF_BM25 = 0.5  # against the coverage, which is 1 at most
_SHORTEST_PREFIX = 3


class Match(NamedTuple):
    passage: StoredPassage
    terms: Sequence[Term]  # that it has
    coverage: float  # the share of the query that those make up, with rare words weighing more


def _rarity(count: int, size: int) -> float:
    """Of a term that so many of so many passages have. Pure."""
    return math.log(1 + (size + 1) / (count + 0.5))


def matches(index: SearchIndex, parts: Sequence[Part]) -> Iterator[Match]:
    """BM25 alone would put a note that repeats one word before one that has them all."""
    found = {term: _look_up(index, term) for term in dict.fromkeys(t for part in parts for t in part.terms)}
    holders = {term: ids for term, (_, ids) in found.items()}
    if not (spelt := [spelling for spelling, ids in found.values() if ids]):
        return
    scores, size = index.best(spelt, _CANDIDATES), index.size()
    weights = {part: _weight(part, holders, size) for part in parts}
    coverage = {number: _coverage(number, weights, holders) for number in scores}
    least = max(_LEAST_COVERAGE, _SHARE_OF_THE_BEST * max(coverage.values(), default=0))
    best = max(scores.values(), default=0) or 1
    for number in sorted(scores, key=lambda n: -(coverage[n] + _WEIGHT_OF_BM25 * scores[n] / best)):
        if coverage[number] >= least and (passage := index.passage(number)):
            yield Match(passage, [term for term in holders if number in holders[term]], coverage[number])


def _look_up(index: SearchIndex, term: Term) -> tuple[Term, set[int]]:
    """A word that is nowhere may be the beginning of one, or of a commit."""
    if (ids := index.holding(term)) or len(term.text) < _SHORTEST_PREFIX:
        return term, ids
    return (beginning := term._replace(is_a_prefix=True)), index.holding(beginning)


def _weight(part: Part, holders: Mapping[Term, set[int]], size: int) -> float:
    """Of a character's two pairs, the commoner is more likely a word."""
    count = max(len(holders[term]) for term in part.terms)
    return part.size * (_rarity(count, size) if count else _WEIGHT_OF_THE_UNKNOWN * _rarity(1, size))


def _coverage(number: int, weights: Mapping[Part, float], holders: Mapping[Term, set[int]]) -> float:
    covered = (weight for part, weight in weights.items() if any(number in holders[t] for t in part.terms))
    return sum(covered) / sum(weights.values())
