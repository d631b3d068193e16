"""The one day that a phrase names, or the time that is to pass."""

from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from vaultcollab.format.timing.clock_times import Part
from vaultcollab.format.timing.cursor import (
    COUNT,
    MONTH_NAME,
    NUMBER,
    WEEK,
    WEEKDAY_NAME,
    WEEKDAY_SIGN,
    Cursor,
    Flaw,
    month,
    number,
    weekday,
)

_DAYS_AHEAD = {"大后": 3, "后": 2, "明": 1, "今": 0, "昨": -1, "前": -2}
_IN_ENGLISH = {"(?:the )?day after tomorrow": 2, "tomorrow": 1, "today": 0, "yesterday": -1}
_AHEAD = {"下下": 2, "下": 1, "这": 0, "本": 0, "上": -1, "next": 1, "this": 0, "last": -1}
_SECONDS = {"秒": 1, "s": 1, "分": 60, "m": 60, "小": 3600, "钟": 3600, "h": 3600}
_DAYS = {"天": 1, "d": 1, "周": 7, "星": 7, "礼": 7, "w": 7}
_LATER = "(?:之|以)?后"
_YEAR_FIRST = r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?: ?[日号])?|(\d{4})(\d\d)(\d\d)"
_HALF_A_YEAR = timedelta(183)


class Day(NamedTuple):
    date: date
    part: Part | None = None  # as in "tonight"
    may_be_next_weeks: bool = False  # today's weekday
    is_a_date: bool = False  # with its year


def take_delay(cursor: Cursor) -> int | None:
    """In seconds, of less than a day's unit."""
    if match := cursor.take(rf"过?({NUMBER})?个?(半)?个? ?(?:小时|钟头)(?:({NUMBER})分钟?)?{_LATER}"):
        return number(match[1], 0) * 3600 + 1800 * bool(match[2]) + 60 * number(match[3], 0) or None
    if cursor.take("in half an hour"):
        return 1800
    match = (
        cursor.take(rf"过?({NUMBER}) ?(秒|分)钟?{_LATER}")
        or cursor.take(rf"in ({COUNT}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?)")
        or cursor.take(r"\+?(\d{1,6})([smh])\Z")
    )
    return number(match[1]) * _SECONDS[match[2][0]] if match else None


def take_day(cursor: Cursor, today: date) -> Day | None:
    before = cursor.at
    try:
        day = _near_today(cursor, today) or _by_weekday(cursor, today) or _by_date(cursor, today)
    except ValueError:  # as for the 30th of February
        cursor.doubt(Flaw.UNKNOWN)
        return Day(today)
    cursor.at = cursor.at if day else before
    return day


def _near_today(cursor: Cursor, today: date) -> Day | None:
    if match := cursor.take("(大后|后|明|今|昨|前)(?:天|日)|(明|今|昨)(早上?|晚上?|夜)"):
        part = None if match[1] else Part.MORNING if match[3][0] == "早" else Part.NIGHT
        return Day(today + timedelta(_DAYS_AHEAD[match[1] or match[2]]), part)
    if cursor.take("tonight"):
        return Day(today, Part.NIGHT)
    if cursor.take("this(?= morning| afternoon| evening)"):
        return Day(today)
    if (days := next((days for words, days in _IN_ENGLISH.items() if cursor.take(words)), None)) is not None:
        return Day(today + timedelta(days))
    match = (
        cursor.take(rf"过?({NUMBER})个? ?(天|{WEEK}|月){_LATER}")
        or cursor.take(rf"in ({COUNT}) (day|week|month)s?")
        or cursor.take(r"\+?(\d{1,4})([dw])\Z")
    )
    if match and match[2] in ("月", "month"):
        return Day(today + relativedelta(months=number(match[1])))
    return match and Day(today + timedelta(number(match[1]) * _DAYS[match[2][0]]))


def _by_weekday(cursor: Cursor, today: date) -> Day | None:
    match = cursor.take(rf"(下下|下|这|本|上)?个?{WEEK}({WEEKDAY_SIGN})") or cursor.take(
        rf"(?:on )?(?:(next|this|last) )?({WEEKDAY_NAME})"
    )
    if match is None:
        return None
    ahead = weekday(match[2]) - today.weekday()
    if match[1] is None or match[1] == "this":
        return Day(today + timedelta(ahead % 7), may_be_next_weeks=not (ahead or match[1]))
    if match[1] == "next" and ahead > 0:
        cursor.doubt(Flaw.AMBIGUOUS)  # for some it is the coming one, and for others next week's
    return Day(today + timedelta(ahead + 7 * _AHEAD[match[1]]))


def _by_date(cursor: Cursor, today: date) -> Day | None:
    before = cursor.at
    day = _take_date(cursor, today)
    named = day and cursor.take(rf"\(?(?:{WEEK}({WEEKDAY_SIGN})|({WEEKDAY_NAME}))\)?")
    if day and named and weekday(named[1] or named[2]) != day.weekday():
        cursor.doubt(Flaw.AMBIGUOUS)
    return Day(day, is_a_date=str(day.year) in cursor.text[before : cursor.at]) if day else None


def _take_date(cursor: Cursor, today: date) -> date | None:
    cursor.take("on")
    if match := cursor.take(_YEAR_FIRST):
        return date(*(int(part) for part in match.groups() if part))
    if match := cursor.take(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})"):
        first, second = int(match[1]), int(match[2])
        if first != second and max(first, second) <= 12:
            cursor.doubt(Flaw.AMBIGUOUS)
        return date(int(match[3]), min(first, second), max(first, second))
    if match := cursor.take(rf"(今年|明年)?({NUMBER}) ?月 ?({NUMBER}) ?[日号]"):
        stated = today.year + (match[1] == "明年") if match[1] else 0
        return _in_its_year(today, stated, number(match[2]), number(match[3]))
    day, year = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?", r"(?:[ ,-]+(?P<year>\d{4}))?"
    if match := cursor.take(rf"(?P<month>{MONTH_NAME})\.? {day}(?![:.]\d| ?[ap]m){year}") or cursor.take(
        rf"(?:the )?{day}(?: of |[ -])(?P<month>{MONTH_NAME}){year}"
    ):
        return _in_its_year(today, number(match["year"], 0), month(match["month"]), int(match["day"]))
    return _within_a_month(cursor, today)


def _within_a_month(cursor: Cursor, today: date) -> date | None:
    if match := cursor.take("(?:(下下|下|这|本)个?)?月[底末]"):
        return today + relativedelta(months=_AHEAD.get(match[1], 0), day=31)
    if match := cursor.take(rf"(?:(下下|下|这|本)个?月({NUMBER})[日号])|({NUMBER})号"):
        day = number(match[2] or match[3])
        months = _AHEAD[match[1]] if match[1] else day < today.day
        return (today + relativedelta(months=months)).replace(day=day)
    return None


def _in_its_year(today: date, year: int, in_month: int, day: int) -> date:
    """Without one, it is the nearest such day, so that last week's is past and not a year ahead."""
    found = date(year or today.year, in_month, day)
    return found.replace(year=today.year + 1) if not year and found < today - _HALF_A_YEAR else found
