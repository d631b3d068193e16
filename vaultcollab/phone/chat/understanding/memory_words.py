"""The words that add a rule, remove one, or search. Pure. Those that are less plain go to an agent."""

import re
from typing import NamedTuple

from vaultcollab.attention.meaning import widths_evened
from vaultcollab.format.patterns import regex

_APART = r"(?:[\s:,.。]++|(?=[“「]))"
_REMEMBER = regex(rf"(?:[请請]|please )?(?:[记記]住|remember(?: that\b)?){_APART}", re.IGNORECASE)
_ASKING = regex(r"(?:\?|[吗嗎没沒]|没有)[\s.!。]*+\Z")
_SEARCH = regex(r"(?:搜索|搜尋|查找|[找搜](?:一下)?|search(?: for)?\b|(find)\b)([\s:]*+)", re.IGNORECASE)
_RULE = r"(?:[规規][则則]|rule\b)"
_REMOVE = r"(?:[删刪][除掉]?|去掉|忘[掉记記]|remove\b|delete\b|forget\b|drop\b)"
_NUMBER = r"(?:第|#)?\s?(?P<number>\d{1,2}|[一二三四五六七八九十])\s?[条條个個]?"
_FORGET = (
    regex(rf"{_REMOVE}\s*+(?P<rule>{_RULE})?[\s:]*+{_NUMBER}\s?(?P<again>{_RULE})?", re.IGNORECASE),
    regex(rf"(?:{_REMOVE}|取消)\s*+(?P<rule>{_RULE})(?:[\s:]++(?P<words>.+))?", re.IGNORECASE),
)
_LIKE_A_RULE = regex(
    rf"(?:@.{{1,30}}?|\w{{1,20}}[\s,:]+)?(?:[记記]住(?![了没沒])|忘掉|remember\b)|.{{0,20}}{_RULE}.{{0,12}}\Z",
    re.IGNORECASE,
)
_NUMERALS = "一二三四五六七八九十"


class Wording(NamedTuple):
    words: str = ""
    number: int = 0  # in the list of rules
    is_explicit: bool = True


def rule_in(line: str) -> str | None:
    """Empty if the rule is missing."""
    even = widths_evened(line)
    match = _REMEMBER.match(f"{even} ")
    return line[match.end() :].strip() if match and not _ASKING.search(even) else None


def search_in(line: str) -> Wording | None:
    match = _SEARCH.match(widths_evened(line))
    if match is None or "\n" in line or not (words := line[match.end() :].strip()):
        return None
    return Wording(words, is_explicit=bool(match[2]) and not match[1])


def removal_in(line: str) -> Wording | None:
    even = widths_evened(line).strip(" .!。")
    if (match := next(filter(None, (pattern.fullmatch(even) for pattern in _FORGET)), None)) is None:
        return None
    found = match.groupdict()
    number = found.get("number") or "0"
    return Wording(
        (found.get("words") or "").strip("“”「」\"'"),
        int(number) if number.isdecimal() else _NUMERALS.index(number) + 1,
        is_explicit=bool(found["rule"] or found.get("again")),
    )


def may_be_about_a_rule(line: str) -> bool:
    """Only for a hint, which costs nothing."""
    return _LIKE_A_RULE.match(widths_evened(line)) is not None
