"""Looking words up: those of the table, and those that the configuration adds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from vaultcollab.format.cards.meanings import Field, Meaning, Progress, Term, Urgency
from vaultcollab.format.cards.word_table import TABLE
from vaultcollab.format.names import USER, comparable, match_name
from vaultcollab.format.patterns import regex

SHIELD = "\u2060"  # invisible; a key that holds it is no key
_NO_PART_OF_A_WORD = regex(rf"[^\w{SHIELD}]|_")
_IS_A_PHRASE = regex(r"\w.*[?？(（,，]|\[ \]")  # without its signs, `Done?` would redefine `done`
_Kind = TypeVar("_Kind", Field, Progress, Urgency, Term)


class Word(NamedTuple):
    spelling: str
    is_certain: bool


@lru_cache(4096)
def plain(word: str) -> str:
    """The form in which two spellings of one word are equal. A sign such as ✅ stands for itself."""
    letters = _NO_PART_OF_A_WORD.sub("", unicodedata.normalize("NFKC", word)).casefold()
    return letters or word.strip().replace("\ufe0f", "")


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for these words, however their parts are joined."""
    longest_first = sorted({plain(spelling) for spelling in spellings}, key=lambda word: (-len(word), word))
    patterns = (
        "[ _'’-]?".join(map(re.escape, word)) + ("(?![a-z])" if word[-1].isascii() else "")
        for word in longest_first
    )
    return f"(?:{'|'.join(patterns)})"


class Vocabulary:
    def __init__(self, agents: Sequence[str] = (), added: Mapping[str, Sequence[str]] | None = None) -> None:
        """`added` has more words for meanings, and more names for agents and the person."""
        self.agents = agents
        self._added = added or {}
        self._keys = {plain(w.spelling): (field, w.is_certain) for field, w in self._words_for(Field)}
        self._progress = {
            plain(word.spelling): (state, word.is_certain)
            for state, word in self._words_for(Progress)
            if not _IS_A_PHRASE.search(word.spelling)
        }
        self._phrases = {_as_typed(text): state for state in Progress for text in self._added.get(state, ())}
        self.closing_words = [
            word for word, (state, is_certain) in self._progress.items() if state.closes and is_certain
        ]
        self.keys = (*self._keys, *self.closing_words, "完成")  # such a word can be the key of a checkbox
        self._patterns: dict[Term, re.Pattern[str]] = {}
        self._urgency = {plain(w.spelling): urgency for urgency, w in self._words_for(Urgency)}
        self._terms = {(term, plain(w.spelling)) for term, w in self._words_for(Term)}
        self._nicknames = {
            comparable(nickname): name for name in (*agents, USER) for nickname in self._added.get(name, ())
        }
        self.name = lru_cache(1024)(self._name)

    def _words_for(self, kind: type[_Kind]) -> list[tuple[_Kind, Word]]:
        """The configuration's come last, so that they can give a word another meaning."""
        built_in = [(meaning, word) for meaning in kind for word in words_in_table(meaning)]
        added = [(meaning, Word(word, True)) for meaning in kind for word in self._added.get(meaning, ())]
        return built_in + added

    def spellings(self, meaning: Meaning) -> list[str]:
        return [*(word.spelling for word in words_in_table(meaning)), *self._added.get(meaning, ())]

    def key(self, text: str) -> tuple[Field, bool] | None:
        """Its field, and whether that is certain."""
        return self._keys.get(plain(text))

    def progress(self, text: str, *, certain_only: bool = False) -> Progress | None:
        progress, is_certain = self._progress.get(plain(text), (None, False))
        return progress if is_certain or not certain_only else None

    def progress_of_phrase(self, text: str) -> Progress | None:
        """Only of a whole value that the configuration lists, with its signs and remarks."""
        return self._phrases.get(_as_typed(text))

    def urgency(self, text: str) -> Urgency | None:
        return self._urgency.get(plain(text))

    def means(self, term: Term, text: str) -> bool:
        return (term, plain(text)) in self._terms

    def _name(self, text: str) -> str | None:
        """The configured spelling of an agent's name, or `USER`."""
        return match_name(text, self.agents) or self._nicknames.get(comparable(text))

    @property
    def names(self) -> list[str]:
        return [*self.agents, *self._nicknames]

    def pattern_of(self, term: Term) -> re.Pattern[str]:
        """It finds those words within a text."""
        if term not in self._patterns:
            self._patterns[term] = re.compile(f"(?<![a-z]){any_of(self.spellings(term))}", re.IGNORECASE)
        return self._patterns[term]

    @property
    def fillers(self) -> re.Pattern[str]:
        return self.pattern_of(Term.FILLER)


def _as_typed(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words_in_table(meaning: Meaning) -> list[Word]:
    spellings = " ".join(TABLE.get(meaning, ())).split()
    return [Word(spelling.removesuffix("?"), not spelling.endswith("?")) for spelling in spellings]
