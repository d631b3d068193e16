"""Making sense of names: who a note is for, and who it is from."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.details.meanings import Source, Statement, Term
from vaultcollab.details.values import LONGEST_VALUE, is_nothing
from vaultcollab.details.vocabulary import Vocabulary
from vaultcollab.notes.names import means_everyone

_REMARK = re.compile(r"\([^()]*+\)|（[^（）]*+）|~~[^~]*+~~| [-—]++ .*")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]")
_BETWEEN_NAMES = re.compile(r"[,，、;；]|\s(?=[@＠])")
_JOINING_NAMES = re.compile(r"[/&+|]|[ _-](?:and|or)[ _-]|[和与與或及]", re.IGNORECASE)
_AROUND_A_NAME = re.compile(r"^[\W_]++|[\W_]++$")
_LIKE_A_NAME = re.compile(r"[A-Za-z][\w-]{0,23}|(?:[A-Z]\w{0,15} ?){2,3}|[^\W\x00-\x7f]{1,3}")


class Names(NamedTuple):
    known: tuple[str, ...] = ()  # as the configuration spells them
    unknown: tuple[str, ...] = ()
    has_everyone: bool = False

    @property
    def says_something(self) -> bool:
        return bool(self.known or self.unknown or self.has_everyone)


@lru_cache(1024)  # a vault has few ways to address a note
def names_in(statements: tuple[Statement, ...], vocabulary: Vocabulary) -> Names:
    known, unknown, has_everyone = [], [], False
    for statement in statements:
        for part in (part for value in statement.values for part in _parts(value, vocabulary)):
            if name := vocabulary.name(part):
                known.append(name)
            elif means_everyone(part) or vocabulary.means(Term.ANYONE, part):
                has_everyone = True
            elif not is_nothing(part, vocabulary) and _is_meant_as_a_name(part, statement):
                unknown.append(part)
    return Names(tuple(dict.fromkeys(known)), tuple(dict.fromkeys(unknown)), has_everyone)


def _is_meant_as_a_name(part: str, statement: Statement) -> bool:
    """`执行：npm test` is a sentence, and `执行：小王` a name that we do not know."""
    if statement.is_certain or statement.source is Source.FRONTMATTER:
        return True
    return "`" not in statement.text and _LIKE_A_NAME.fullmatch(part) is not None


def _parts(value: str, vocabulary: Vocabulary) -> Iterator[str]:
    if vocabulary.name(value) or means_everyone(value) or is_nothing(value, vocabulary):
        yield value
        return
    text = _LINK.sub(r"\1", value[: 5 * LONGEST_VALUE])
    for item in _BETWEEN_NAMES.split(_REMARK.sub("", text).strip() or text):
        joined = [_bare(part) for part in _JOINING_NAMES.split(item)]
        is_several = not vocabulary.name(_bare(item)) and any(map(vocabulary.name, joined))
        yield from filter(None, joined if is_several else [_bare(item)])


def _bare(name: str) -> str:
    """Without the signs and emphasis around it, unless it is nothing else."""
    return _AROUND_A_NAME.sub("", name) or name.strip()
