"""Moving through a phrase a few words at a time, and the numbers and names that those may hold."""

import re
import unicodedata
from collections.abc import Callable
from enum import StrEnum
from typing import TypeVar

from vaultcollab.errors import UsageError
from vaultcollab.format.text import one_line

LONGEST = 200  # characters
_Found = TypeVar("_Found")
_SIMPLIFIED = str.maketrans("點時鐘週禮個號兩後這間裡從開過鍾～–—", "点时钟周礼个号两后这间里从开过钟~--")
_GAP = r"[ \t,]*+"
_WHOLE_WORD = r"(?!(?<=[a-z0-9])[a-z0-9])"

_DIGITS = {sign: value for value, sign in enumerate("零一二三四五六七八九")} | {"两": 2}
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_IN_ENGLISH = {word: value for value, word in enumerate(_NUMBER_WORDS)} | {"a": 1, "an": 1, "other": 2}
_IN_ENGLISH |= {"fifteen": 15, "twenty": 20, "thirty": 30}
NUMBER = r"(?:\d{1,4}|[二三四五六]?十[一二三四五六七八九]?|零?[一二两三四五六七八九]|零)"
COUNT = rf"(?:\d{{1,4}}|{'|'.join(sorted(_IN_ENGLISH, key=len, reverse=True))})"

WEEK = "(?:周|星期|礼拜)"
# In 周一三点, the 三 is an hour.
WEEKDAY_SIGN = r"(?:[一二三四五六日天]|[1-7](?!\d))(?! ?[点时:次遍]| ?[ap]m)"
WEEKDAY_NAME = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTH_NAME = f"(?:{'|'.join(_MONTHS)}|sept|{'|'.join(name[:3] for name in _MONTHS)})"
ORDINAL = r"\d{1,2}(?:st|nd|rd|th)"


class Flaw(StrEnum):
    """Each names a sentence, `error.bad_time.FLAW`."""

    UNKNOWN = "unknown"
    UNKNOWN_RULE = "unknown_rule"
    AMBIGUOUS = "ambiguous"
    PAST = "past"
    TOO_OFTEN = "too_often"
    NEVER = "never"


class BadTimeError(UsageError):
    def __init__(self, flaw: Flaw, words: str) -> None:
        super().__init__(f"bad_time.{flaw}", words=one_line(words[: 4 * LONGEST], 60))
        self.flaw = flaw


class Cursor:
    """Its text has one spelling for each sign, and is as long as what was typed."""

    def __init__(self, typed: str) -> None:
        self.text = "".join(map(_evened, typed[: 2 * LONGEST])).translate(_SIMPLIFIED)
        self.at = 0
        self.flaw: Flaw | None = None  # of words that have the form of a time

    @property
    def rest(self) -> str:
        return self.text[self.at :]

    def take(self, pattern: str) -> re.Match[str] | None:
        match = re.compile(f"{_GAP}(?:{pattern}){_WHOLE_WORD}").match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match

    def take_list(self, item: Callable[["Cursor"], _Found | None], joint: str) -> list[_Found]:
        found: list[_Found] = []
        while True:
            before = self.at
            if (found and not self.take(joint)) or (each := item(self)) is None:
                self.at = before
                return found
            found.append(each)

    def doubt(self, flaw: Flaw) -> None:
        self.flaw = self.flaw or flaw


def _evened(sign: str) -> str:
    even = unicodedata.normalize("NFKC", sign).lower()
    return even if len(even) == 1 else sign


def number(text: str | None, default: int = 1) -> int:
    if not text:
        return default
    if digits := re.match(r"\d+", text):
        return int(digits[0])
    if text in _IN_ENGLISH:
        return _IN_ENGLISH[text]
    tens, has_ten, units = text.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if has_ten else 0) + _DIGITS.get(units[-1:], 0)


def weekday(text: str) -> int:
    """Monday is 0."""
    if text[:3] in _WEEKDAYS:
        return _WEEKDAYS.index(text[:3])
    return 6 if text in "日天" else number(text) - 1


def month(name: str) -> int:
    return [each[:3] for each in _MONTHS].index(name[:3]) + 1
