"""The time of day in a phrase."""

from enum import Enum
from typing import NamedTuple

from vaultcollab.format.timing.cursor import NUMBER, Cursor, Flaw, number

DAY = 24 * 60  # minutes
_MINUTES = rf"[钟整]|(半|一刻|三刻)| ?({NUMBER})分|({NUMBER})(?![^\W到至和再])"
_FIRST_PLAIN_HOUR = 7  # "tomorrow at 9" is in the morning, but "tomorrow at 3" may be either


class Part(Enum):
    """Its words, the hours that it spans, and any that it means alone. From 24 on is the next day."""

    SMALL_HOURS = ("凌晨", 0, 6, None)
    MORNING = ("清晨|早上|早晨|上午|一早|早|(?:in the )?morning", 1, 11, 9)
    NOON = ("中午", 11, 14, 12)
    AFTERNOON = ("下午|午后|(?:in the )?afternoon", 12, 19, 14)
    DUSK = ("傍晚", 16, 20, 18)
    LATE = ("夜里|夜间|深夜|半夜", 20, 28, None)
    NIGHT = ("晚上|晚间|晚|夜|(?:in the )?evening|(?:at )?night", 17, 28, 20)


class ClockTime(NamedTuple):
    hour: int
    minute: int = 0
    part: Part | None = None
    is_exact: bool = False  # its hour is one of 24, however small


def take_part(cursor: Cursor) -> Part | None:
    return next((part for part in Part if cursor.take(part.value[0])), None)


def take_clock_time(cursor: Cursor) -> ClockTime | None:
    before = cursor.at
    part = take_part(cursor)
    if (time := _take_hour(cursor)) is None:
        cursor.at = before
        return None
    cursor.take("左右|准时|o'clock|sharp")
    return time._replace(part=part)


def _take_hour(cursor: Cursor) -> ClockTime | None:
    if match := cursor.take(r"(?:at )?(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\.?"):
        if not 1 <= int(match[1]) <= 12:
            cursor.doubt(Flaw.UNKNOWN)
        return ClockTime(int(match[1]) % 12 + 12 * (match[3] == "p"), number(match[2], 0), is_exact=True)
    if match := cursor.take(r"(?:at )?(\d{1,2}):(\d\d)(?::\d\d)?"):
        return ClockTime(int(match[1]), int(match[2]), is_exact=len(match[1]) == 2)
    if match := cursor.take(rf"({NUMBER}) ?[点时](?:{_MINUTES})?"):
        minute = {"半": 30, "一刻": 15, "三刻": 45}.get(match[2]) or number(match[3] or match[4], 0)
        return ClockTime(number(match[1]), minute)
    if match := cursor.take(r"at (\d{1,2})(?![./:-]\d)"):
        return ClockTime(int(match[1]))
    if match := cursor.take("(?:at )?(noon|midnight)"):
        return ClockTime(12 if match[1] == "noon" else 24, is_exact=True)
    return None


def minutes_into_the_day(time: ClockTime, part: Part | None, *, has_a_day: bool) -> int | Flaw:
    """More than a day's for a night that has passed midnight. `part` is the whole phrase's."""
    hour, part = time.hour, time.part or part
    if time.minute > 59 or hour > 24:
        return Flaw.UNKNOWN
    if part:
        _, first, last, _ = part.value
        choices = [hour % 12 + later for later in (0, 12, 24)] if hour <= 12 else [hour]
        fitting = [each for each in choices if first <= each <= last]
        is_which_midnight = part is Part.SMALL_HOURS and hour == 12
        return fitting[0] * 60 + time.minute if fitting and not is_which_midnight else Flaw.AMBIGUOUS
    is_plain = time.is_exact or not 0 < hour <= 12 or (has_a_day and hour >= _FIRST_PLAIN_HOUR)
    return hour * 60 + time.minute if is_plain else Flaw.AMBIGUOUS
