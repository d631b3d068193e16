"""Making sense of names: who a note is for, and who it is from."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Source, Statement, Term
from vaultcollab.format.cards.values import LONGEST_VALUE, is_nothing
from vaultcollab.format.cards.vocabulary import Vocabulary
from vaultcollab.format.names import means_everyone
from vaultcollab.format.patterns import regex

_REMARK = regex(r"\([^()]*+\)|（[^（）]*+）|~~[^~]*+~~| [-—]++ .*")
_LINK = regex(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]")
_BETWEEN_NAMES = regex(r"[,，、;；]|\s(?=[@＠])")
_JOINING_NAMES = regex(r"[&+]|[ _-](?:and|or)[ _-]|[和与與或及]", re.IGNORECASE)
_BESIDE_A_NAME = regex(r"[/／|｜·•:：【—]|(?<=[A-Za-z]) ?+(?![以之除]外)(?=[\u4e00-\u9fff])")
_AROUND_A_NAME = regex(r"^[\W_]++|[\W_]++$")
_LIKE_A_NAME = regex(r"[A-Za-z][\w-]{0,23}|(?:[A-Z]\w{0,15} ?){2,3}|[^\W\x00-\x7f]{1,3}")


class Names(NamedTuple):
    known: tuple[str, ...] = ()  # as the configuration spells them
    unknown: tuple[str, ...] = ()
    has_everyone: bool = False
    may_name_another: bool = False  # as `Codex / Bob` may, where `Codex / new session` does not

    @property
    def says_something(self) -> bool:
        return bool(self.known or self.unknown or self.has_everyone)


class _Part(NamedTuple):
    text: str
    is_a_remark: bool = False  # unless it is a name that we know


@lru_cache(1024)  # a vault has few ways to address a note
def names_in(statements: tuple[Statement, ...], vocabulary: Vocabulary) -> Names:
    known, unknown, has_everyone, may_name_another = [], [], False, False
    for statement in statements:
        for value in statement.values:
            parts = list(_parts(value, vocabulary))
            names_one = any(vocabulary.name(part.text) for part in parts)
            for text, is_a_remark in parts:
                if name := vocabulary.name(text):
                    known.append(name)
                elif means_everyone(text) or vocabulary.means(Term.ANYONE, text):
                    has_everyone = True
                elif is_a_remark or (names_one and not _LIKE_A_NAME.fullmatch(text)):
                    may_name_another |= _LIKE_A_NAME.fullmatch(text) is not None
                elif not is_nothing(text, vocabulary) and _is_meant_as_a_name(text, statement):
                    unknown.append(text)
    return Names(tuple(dict.fromkeys(known)), tuple(dict.fromkeys(unknown)), has_everyone, may_name_another)


def _is_meant_as_a_name(part: str, statement: Statement) -> bool:
    """`执行：npm test` is a sentence, and `执行：小王` a name that we do not know."""
    if statement.is_certain or statement.source is Source.FRONTMATTER:
        return True
    return "`" not in statement.text and _LIKE_A_NAME.fullmatch(part) is not None


def _parts(value: str, vocabulary: Vocabulary) -> Iterator[_Part]:
    if vocabulary.name(value) or means_everyone(value) or is_nothing(value, vocabulary):
        yield _Part(value)
        return
    text = _LINK.sub(r"\1", value[: 5 * LONGEST_VALUE])
    for item in filter(None, map(_bare, _BETWEEN_NAMES.split(_REMARK.sub("", text).strip() or text))):
        joined = [
            _Part(piece, is_a_remark=len(pieces) > 1)
            for pieces in map(_BESIDE_A_NAME.split, _JOINING_NAMES.split(item))
            for piece in filter(None, map(_bare, pieces))
        ]
        is_several = not vocabulary.name(item) and any(vocabulary.name(part.text) for part in joined)
        yield from joined if is_several else [_Part(item)]


def _bare(name: str) -> str:
    """Without the signs and emphasis around it, unless it is nothing else."""
    return _AROUND_A_NAME.sub("", name) or name.strip()
