"""The part of a phrase that says how often, as the parts of an RRULE."""

from typing import NamedTuple

from vaultcollab.format.timing.clock_times import Part
from vaultcollab.format.timing.cursor import (
    COUNT,
    MONTH_NAME,
    NUMBER,
    ORDINAL,
    WEEK,
    WEEKDAY_NAME,
    WEEKDAY_SIGN,
    Cursor,
    Flaw,
    month,
    number,
    weekday,
)

LAST = -1
_WORKDAYS, _WEEKEND = (0, 1, 2, 3, 4), (5, 6)
_FREQUENCIES = {
    "SECONDLY": "秒钟?|sec(?:ond)?s?",
    "MINUTELY": "分钟|min(?:ute)?s?",
    "HOURLY": "小时|钟头|hours?|hrs?",
    "DAILY": "天|日|days?",
    "WEEKLY": f"{WEEK}|weeks?",
    "MONTHLY": "月|months?",
    "YEARLY": "年|years?",
}
_ADVERBS = "hourly|daily|weekly|monthly|yearly"
_PLACES = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": LAST}
_AND = "[、和跟及与&/]|and|"
_ANOTHER_SIGN = rf"(?:(?<=[、到至~-])|(?!\d)){WEEKDAY_SIGN}"
# In 每周一 天气预报, the 天 is no Sunday.
_NO_OTHER_WORD = r"(?![^\W\d一二三四五六七八九十两日天周星和跟及与到至的每凌清早上中下傍晚再都把给发帮提])"
_WORKDAY = "(?:每一?个?|每逢)?工作日(?:每天)?|(?:every|each) (?:weekday|work(?:ing )?day)|(?:on )?weekdays"
_OF_EVERY_MONTH = "of (?:every|each|the) month"


class Repeat(NamedTuple):
    frequency: str
    interval: int = 1
    weekdays: tuple[int, ...] = ()  # Monday is 0
    days: tuple[int, ...] = ()  # of the month
    month: int = 0
    place: int = 0  # among those weekdays in their month
    part: Part | None = None

    @property
    def is_within_a_day(self) -> bool:
        return self.frequency in ("SECONDLY", "MINUTELY", "HOURLY")


def take_repeat(cursor: Cursor) -> Repeat | None:
    before = cursor.at
    for take in (_by_its_place, _by_a_word, _by_a_unit):
        if repeat := take(cursor):
            return repeat
        cursor.at = before
    return None


def _by_its_place(cursor: Cursor) -> Repeat | None:
    if match := cursor.take(rf"每个?月的?(?:第({NUMBER})|最后一)个(?:工作日|{WEEK}({WEEKDAY_SIGN}))"):
        place = number(match[1], LAST)
    elif match := cursor.take(
        rf"(?:on )?(?:the |every )?({'|'.join(_PLACES)}) (?:weekday|({WEEKDAY_NAME})) {_OF_EVERY_MONTH}"
    ):
        place = _PLACES[match[1]]
    else:
        return None
    return Repeat("MONTHLY", weekdays=(weekday(match[2]),) if match[2] else _WORKDAYS, place=place)


def _by_a_word(cursor: Cursor) -> Repeat | None:
    if cursor.take(_WORKDAY):
        return Repeat("WEEKLY", weekdays=_WORKDAYS)
    if cursor.take("每一?个?周末|(?:every|each) weekend|(?:on )?weekends"):
        return Repeat("WEEKLY", weekdays=_WEEKEND)
    if match := cursor.take("每(早|晚|夜)上?|(?:every|each) (morning|afternoon|evening|night)|nightly"):
        parts = {"早": Part.MORNING, "morning": Part.MORNING, "afternoon": Part.AFTERNOON}
        return Repeat("DAILY", part=parts.get(match[1] or match[2], Part.NIGHT))
    if cursor.take("每隔?半个?(?:小时|钟头)|every half(?: an)? hour"):
        return Repeat("MINUTELY", 30)
    if match := cursor.take(r"every (\d{1,4})([smh])"):
        return Repeat({"s": "SECONDLY", "m": "MINUTELY", "h": "HOURLY"}[match[2]], int(match[1]))
    if cursor.take("天天"):
        return Repeat("DAILY")
    if match := cursor.take(rf"(?:on )?the ({ORDINAL}|first|last day) of (?:every|each) month"):
        return Repeat("MONTHLY", days=({"first": 1, "last day": LAST}.get(match[1]) or number(match[1]),))
    if cursor.take(rf"(?:every|each)(?= {WEEKDAY_NAME})|(?:on )?(?={WEEKDAY_NAME}s\b)|每逢(?={WEEK})"):
        return Repeat("WEEKLY", weekdays=days) if (days := _take_weekdays(cursor)) else None
    if cursor.take(rf"(?={WEEK}{WEEKDAY_SIGN}[到至~-]{WEEK}?{WEEKDAY_SIGN}的?每天)"):
        days = _take_weekdays(cursor)
        return cursor.take("的?每天") and Repeat("WEEKLY", weekdays=days)
    return None


def _by_a_unit(cursor: Cursor) -> Repeat | None:
    if adverb := cursor.take(_ADVERBS):
        return _with_its_days(cursor, Repeat(adverb[0].strip(" \t,").upper()))
    every = cursor.take(rf"每(隔)? ?({NUMBER})? ?个?|(?:every|each) ({COUNT}\b)? ?")
    if every is None:
        return None
    for frequency, units in _FREQUENCIES.items():
        if cursor.take(units):
            repeat = Repeat(frequency, number(every[2] or every[3]))
            if every[1] and repeat.interval == 1 and not repeat.is_within_a_day:
                cursor.doubt(Flaw.UNKNOWN)  # 每隔一天 may leave a day out
            return _with_its_days(cursor, repeat)
    return None


def _with_its_days(cursor: Cursor, repeat: Repeat) -> Repeat:
    before = cursor.at
    if repeat.frequency == "WEEKLY":
        is_glued = cursor.text[before - 1] in "周期拜" and not cursor.take("的")
        cursor.take("on")
        repeat = repeat._replace(weekdays=_take_weekdays(cursor, is_glued=is_glued))
    elif repeat.frequency == "MONTHLY":
        cursor.take("的|on")
        repeat = repeat._replace(days=tuple(cursor.take_list(_take_day_of_month, _AND)))
    elif repeat.frequency == "YEARLY":
        if match := cursor.take(rf"的?({NUMBER})月({NUMBER})[日号]"):
            repeat = repeat._replace(month=number(match[1]), days=(number(match[2]),))
        elif match := cursor.take(rf"on ({MONTH_NAME}) ({ORDINAL}|\d{{1,2}})"):
            repeat = repeat._replace(month=month(match[1]), days=(number(match[2]),))
    cursor.at = cursor.at if repeat.weekdays or repeat.days else before
    return repeat


def _take_weekdays(cursor: Cursor, *, is_glued: bool = False) -> tuple[int, ...]:
    """If they are glued, the word for a week has come already, as in 每周一三五."""
    days: list[int] = []
    while True:
        bare = _ANOTHER_SIGN if days else WEEKDAY_SIGN if is_glued else "(?!)"
        one = rf"(?:{WEEK}({WEEKDAY_SIGN})|({bare}){_NO_OTHER_WORD}|({WEEKDAY_NAME})s?)"
        match = cursor.take(rf"(?:({_AND}) ?|([到至~-]|to|through) ?){one}" if days else f"()(){one}")
        if match is None:
            return tuple(sorted(set(days)))
        day = weekday(match[3] or match[4] or match[5])
        days += [(days[-1] + step) % 7 for step in range((day - days[-1]) % 7 + 1)] if match[2] else [day]


def _take_day_of_month(cursor: Cursor) -> int | None:
    if cursor.take("月?[底末]|最后一天|the last(?: day)?"):
        return LAST
    match = cursor.take(rf"({NUMBER}) ?[日号]|({NUMBER})(?=[、和]{NUMBER}[、和日号])|(?:the )?({ORDINAL})")
    return number(match[1] or match[2] or match[3]) if match else None
