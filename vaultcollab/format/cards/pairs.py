"""One line as `key: value`, however it is decorated."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field
from vaultcollab.format.cards.vocabulary import SHIELD, Vocabulary
from vaultcollab.format.patterns import regex

LONGEST_LINE = 500
_MAY_BE_A_PAIR = regex(r"[:：【\[=|]|\*\*")
_BEFORE_A_VALUE = regex(r"(?<!\w)(\w++)[^\w\n]{0,8}?(?:[:=】\]|<]|\*\*|$)", re.MULTILINE)
_EMPHASIS = regex(r"\*\*|__|==|</?(?:b|strong|br ?/?)>|<!--[^<>]*+>| \^[a-z0-9]{4,8}$")
_BULLET = regex(r"\s*+(?:#{1,6}|[-*+]|\d{1,2}[.)、])\s++")
_KEY = r"[^:：|｜`\"“「『'‘，。,~\[\]【】]{1,30}"
_FORMS = (
    regex(rf"\W{{0,4}}?[【\[]({_KEY})[】\]](?!\()\s*+[:：]?+(.*)"),
    regex(rf"({_KEY})(?:[:：]{{1,2}}+(?!//)| = )(.*)"),
)
_BOLD_KEY = regex(rf"\W{{0,4}}?\*\*({_KEY})\*\*\s++([^\s:：].{{0,30}})")
_INLINE_FIELD = regex(rf"[\[(【]({_KEY})[:：]{{1,2}}+((?:\[\[[^\[\]]*+\]\]|[^\[\]()【】])*+)[\])】]\s*+")
_BETWEEN_PAIRS = regex(r"\s[|·•]\s|｜")
_NEXT_KEY = regex(
    r"(?:[,，;；/→|]|\s)\s*+(?=((?:[^\s:：,，;；/→|]{1,20}+ )?[^\s:：,，;；/→|]{1,20}+)\s?[:：])"
)
_TWO_LANGUAGES = regex(r"[/(（]|(?<=[^\x00-\x7f]) (?=[A-Za-z])")


class Pair(NamedTuple):
    key: str
    value: str


@lru_cache(4096)
def field_of(key: str, vocabulary: Vocabulary) -> tuple[Field, bool] | None:
    """Also of `状态 (Status)`, which says it twice."""
    if found := vocabulary.key(key):
        return found
    first, *others = map(vocabulary.key, _TWO_LANGUAGES.split(key.replace(" (", "("), maxsplit=1))
    return first if first and others and others[0] and others[0][0] is first[0] else None


def may_hold_a_key(lines: Sequence[str], vocabulary: Vocabulary) -> bool:
    """Quick, and rather true than false. Most notes hold none, and need not be taken apart."""
    candidates = (line for line in lines if line.startswith("#") or _MAY_BE_A_PAIR.search(line))
    text = unicodedata.normalize("NFKC", "\n".join(line[:LONGEST_LINE] for line in candidates)).casefold()
    words = _BEFORE_A_VALUE.findall(text.replace(" ", "").replace("_", "").replace("-", ""))
    return any(word.endswith(vocabulary.keys) for word in set(words))


@lru_cache(4096)  # the same lines stand in card after card
def pairs_in(line: str, vocabulary: Vocabulary) -> Sequence[Pair]:
    """Whether their keys are known or not. There are none in a line of prose."""
    if len(line) > LONGEST_LINE or not _MAY_BE_A_PAIR.search(line):
        return []
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    text = _EMPHASIS.sub("", line).strip()
    if _INLINE_FIELD.match(text):
        return [Pair(key, value.strip()) for key, value in _INLINE_FIELD.findall(text)]
    first, *others = map(_as_pair, _BETWEEN_PAIRS.split(text))
    if first is None:
        return _without_a_colon(line, vocabulary)
    if not all(others):  # the bars belong to the value, as in a template's `open | done`
        return _run_together(_as_pair(text) or first, vocabulary)
    return [pair for each in (first, *others) if each for pair in _run_together(each, vocabulary)]


def _as_pair(text: str) -> Pair | None:
    match = _FORMS[0].fullmatch(text) or _FORMS[1].fullmatch(text)
    return Pair(match[1].strip(), match[2].strip()) if match else None


def _without_a_colon(line: str, vocabulary: Vocabulary) -> list[Pair]:
    """`**Status** done`. A sentence may begin in bold too, so the key must be certain and the value short."""
    match = _BOLD_KEY.fullmatch(line.strip())
    known = field_of(match[1], vocabulary) if match else None
    return [Pair(match[1], match[2])] if match and known and known[1] and len(match[2].split()) < 3 else []


def _run_together(pair: Pair, vocabulary: Vocabulary) -> list[Pair]:
    """`From: A  To: B` is two. A title, or the text after an unknown key, may hold any word."""
    known = field_of(pair.key, vocabulary)
    if known is None or known[0] is Field.TITLE:
        return [pair]
    for gap in _NEXT_KEY.finditer(pair.value):
        if vocabulary.key(gap[1]) and (following := _as_pair(pair.value[gap.end() :])):
            value = pair.value[: gap.start()].strip(" ,，;；/→|")
            return [Pair(pair.key, value), *_run_together(following, vocabulary)]
    return [pair]


def cells_of(row: str) -> list[str]:
    """Of a table's row."""
    cells = re.split(r"(?<!\\)\|", row[:LONGEST_LINE].strip().strip("|"))
    return [_EMPHASIS.sub("", cell).strip() for cell in cells]


def shielded(line: str, key: str) -> str:
    return line.replace(key, key + SHIELD, 1)
