"""From what was typed to a moment or a rule. Whatever is not plain raises `BadTimeError`."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.times import local_time, with_offset
from vaultcollab.format.timing import clock_times
from vaultcollab.format.timing.clock_times import DAY, ClockTime, Part, take_clock_time, take_part
from vaultcollab.format.timing.cursor import LONGEST, WEEK, BadTimeError, Cursor, Flaw
from vaultcollab.format.timing.days import Day, take_day, take_delay
from vaultcollab.format.timing.recurrence import Rule, flaw_in
from vaultcollab.format.timing.repeats import Repeat, take_repeat

USUAL_TIME = time(9)  # where no hour is named
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_SHORTEST_MONTH = 28
_DECORATION = " \t\n.。!！*_`[]\"'“”「」"
_NOW = "现在|马上|立即|立刻|now|right now|immediately"
_ISO = regex(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d[\d:.]*+ ?(?:[Zz]|[+-]\d\d:?\d\d)?")
_RRULE = regex(r"(?i)\bFREQ=")
_START = regex(r"DTSTART(?:;VALUE=DATE)?[:=](\d{8})(?:T(\d{4})\d\dZ?)?")

# What follows a time at the opening of a task.
_SETS_IT_APART = regex(r"[\s,:;.。、]++|\Z|(?=再|都|把|给我|发我|帮我|提醒我)")
_MAKES_IT_NO_START = regex(r"的|['’]s\b|\s*+(?:[之以]?前(?![端台])|[之以]?内(?![容部存网])|截止|为止)")
_GOES_ON_WITH_IT = regex(
    r"[多\d零十]|[二三四五]十|[\s,]*+(?:[到至~-] ?[\d一二三四五六七八九十])"
    r"|[\s,]*+(?:[(]?(?:除|不含|不包括)|[一两二三四五\d]+[次遍])"
    r"|[\s,]*+(?:[和或、] ?)?(?:北京时间|[下本这]?个?(?:周|星期)[一二三四五六日天]|每[天周月])"
    r"|[\s,]*+\(?(?:except|until|till|but not|starting|twice|when done|for \d|or \d)"
    r"|[\s,]*+\(?(?:utc|gmt|[ecmp][sd]?t|cet)(?![a-z])"
)
_QUALIFIES_A_RULE = regex(
    r"(?:周末|假日|假期|[周期][一二三四五六日天]|工作日)(?:除外|不|跳过|休息)|(?:除了?|跳过)(?:周|星期|节|假)|仅?限工作日|为止|直到"
    r"|(?:连续|持续|一共|共|只[做跑发]|[做跑])\s?[\d一两二三四五六七八九十]+\s?(?:天|次|周|个)"
    r"|\b(?:(?:except|not|skip|only)(?: on)? (?:\w*day|weekend)s?|until|for (?:\d+|a|the next) \w+)\b",
    re.IGNORECASE,
)
_NAMES_A_DUE_DATE = regex(
    r"\A(.{2,20}?)[之以]?前(?![端台])|(?:截止(?:日期|时间)?[到是于]?|\b(?:due|deadline)\b)[\s:：]*+([^,，。;；\n]{2,30})",
    re.IGNORECASE,
)
_MAY_BE_A_RULE = regex(
    rf"每[^\s,]{{0,6}}?(?:[天日月年秒]|{WEEK}|季度|小时|分钟)[^\s,的]{{0,12}}(?=[\s,])"
    r"|every (?:\S++ ){0,2}?(?:minute|hour|day|week|fortnight|month|quarter|year)s?\b"
)


class Moment(NamedTuple):
    at: float
    is_a_whole_day: bool = False  # which begins then
    is_by_day: bool = False  # as "tomorrow" is, for which nobody wants to be rung at midnight

    @property
    def for_work(self) -> float:
        day = datetime.fromtimestamp(self.at).date()
        return datetime.combine(day, USUAL_TIME).timestamp() if self.is_by_day else self.at

    def for_a_card(self) -> str:
        return local_time(self.at)[:10] if self.is_a_whole_day else with_offset(self.at)

    @property
    def end(self) -> float:
        day = datetime.fromtimestamp(self.at)
        return day.replace(hour=23, minute=59).timestamp() if self.is_a_whole_day else self.at


class Opening(NamedTuple):
    """The time or rule with which a task's text opens."""

    words: str
    rest: str
    repeats: bool


@dataclass
class _Phrase:
    repeat: Repeat | None = None
    day: Day | None = None
    delay: int | None = None
    part: Part | None = None
    times: list[ClockTime] = field(default_factory=list)


def moment_in(words: str, now: float) -> Moment:
    """It may be past. `now` is when the words were written."""
    text = _bare(words, Flaw.UNKNOWN)
    if Cursor(text).take(rf"(?:{_NOW})\Z"):
        return Moment(now)
    try:
        moment = _exact(text) or _moment_of(_whole_phrase(text, now, Flaw.UNKNOWN), words, now)
    except (ValueError, OverflowError, OSError) as error:  # as for a year that the system's clock lacks
        raise BadTimeError(Flaw.UNKNOWN, words) from error
    if not 86400 < moment.at < datetime(2900, 1, 1).timestamp():
        raise BadTimeError(Flaw.UNKNOWN, words)
    return moment


def coming_moment_in(words: str, now: float) -> Moment:
    if (moment := moment_in(words, now)).end < now:
        raise BadTimeError(Flaw.PAST, words)
    return moment


def rule_in(words: str, now: float, start: Moment | None = None) -> Rule:
    """Without a start of its own or in `start`, it counts from `now`."""
    text, begins = _bare(words, Flaw.UNKNOWN_RULE), datetime.fromtimestamp(start.at if start else now)
    begins = begins.replace(second=0, microsecond=0)
    usual = begins.time() if start and not start.is_a_whole_day else USUAL_TIME
    if _RRULE.search(text):
        rule = _as_an_rrule(text, begins, usual)
    else:
        rule = _rule_of(_whole_phrase(text, now, Flaw.UNKNOWN_RULE), words, begins, usual)
    if flaw := flaw_in(rule):
        raise BadTimeError(flaw, words)
    if rule.next_after(now) is None:
        raise BadTimeError(Flaw.NEVER, words)
    return rule


def opening_time(text: str, now: float) -> Opening | None:
    """None if its first words are no time, or may as well be part of what is to be done."""
    cursor = Cursor(text)
    phrase = _take_phrase(cursor, datetime.fromtimestamp(now).date())
    words, rest = text[: cursor.at].strip(), cursor.rest
    if not words and (rule := _MAY_BE_A_RULE.match(cursor.text)):
        raise BadTimeError(Flaw.UNKNOWN_RULE, text[: rule.end()])
    if not words or _MAKES_IT_NO_START.match(rest) or not _is_set_apart(phrase, cursor):
        return None
    if phrase.repeat and _QUALIFIES_A_RULE.search(text[: 20 * LONGEST]) and not _GOES_ON_WITH_IT.match(rest):
        return None
    if _GOES_ON_WITH_IT.match(rest) or take_clock_time(Cursor(rest.lstrip(" ,和或、"))):
        raise BadTimeError(Flaw.UNKNOWN_RULE if phrase.repeat else Flaw.UNKNOWN, text)
    between = re.match(r"[\s,:;.。、]*+(?:再|都|开始[\s,:]++)?", rest)
    return Opening(words, text[cursor.at + (between.end() if between else 0) :], phrase.repeat is not None)


def due_date_in(text: str, now: float) -> str:
    """Its words, which stay in the text. Any that are not plain are left to the agent, as is all the rest."""
    for match in _NAMES_A_DUE_DATE.finditer(text[: 2 * LONGEST]):
        with suppress(BadTimeError):
            if (
                coming_moment_in(words := match[1] or match[2], now).end > now
                and text[match.end() :][:1] != "的"
            ):
                return words
    return ""


def _is_set_apart(phrase: _Phrase, cursor: Cursor) -> bool:
    """明天发布会 and "Monday report" name things. A time of day on a day can be nothing but a time."""
    words = cursor.text[: cursor.at].strip()
    has_a_part = any((phrase.repeat, phrase.day, phrase.part, *(each.part for each in phrase.times)))
    if (phrase.times and has_a_part) or phrase.delay or (phrase.repeat and phrase.repeat.is_within_a_day):
        return True
    if words.isascii() and not re.match(r"every|each|tomorrow|tonight|next|on |in |at |\d", words):
        return cursor.rest[:1] in (",", ":")
    return _SETS_IT_APART.match(cursor.rest) is not None


def _bare(words: str, flaw: Flaw) -> str:
    if len(words) > LONGEST:
        raise BadTimeError(flaw, words)
    return words.strip(_DECORATION)


def _exact(text: str) -> Moment | None:
    if not _ISO.fullmatch(text):
        return None
    return Moment(datetime.fromisoformat(f"{text[:11]}{text[11:].replace(' ', '')}".upper()).timestamp())


def _whole_phrase(text: str, now: float, unknown: Flaw) -> _Phrase:
    cursor = Cursor(text)
    cursor.take("[从到在于]|until|till|from|by|before")
    phrase = _take_phrase(cursor, datetime.fromtimestamp(now).date())
    cursor.take("[之以]?[前后]|开始|起")
    if cursor.rest.strip() or not cursor.at:
        raise BadTimeError(unknown, text)
    if cursor.flaw:
        raise BadTimeError(unknown if cursor.flaw is Flaw.UNKNOWN else cursor.flaw, text)
    return phrase


def _take_phrase(cursor: Cursor, today: date) -> _Phrase:
    """Each of its parts once, and in any order."""
    phrase = _Phrase(delay=take_delay(cursor))
    while not phrase.delay:
        before = cursor.at
        if not (phrase.repeat or phrase.day):
            phrase.repeat = take_repeat(cursor)
            phrase.day = None if phrase.repeat else take_day(cursor, today)
        if not phrase.times:
            cursor.take(r"(?<=.)的(?=[凌清早上中下傍晚\d])")
            phrase.times = cursor.take_list(take_clock_time, "[、和跟及与&]|and|")
        if cursor.at and not phrase.part and (cursor.text[: cursor.at].isascii() or not phrase.times):
            phrase.part = _take_a_lone_part(cursor)
        if cursor.at == before:
            break
    if phrase.repeat:
        cursor.take("一次")
    return phrase


def _take_a_lone_part(cursor: Cursor) -> Part | None:
    """In 每天早报, the 早 is none."""
    return None if re.match(r"[ ,]*[早晚夜](?![上晨间里])", cursor.rest) else take_part(cursor)


def _minutes_in(phrase: _Phrase, words: str) -> list[int]:
    """Into the day, for each of its times. One without a part of the day has that of the one before."""
    on = phrase.repeat or phrase.day
    part, minutes = phrase.part or (on.part if on else None), []
    if part and not phrase.times:
        if (usual := part.value[3]) is None:
            raise BadTimeError(Flaw.AMBIGUOUS, words)
        return [usual * 60]
    for each in phrase.times:
        found = clock_times.minutes_into_the_day(each, part := each.part or part, has_a_day=on is not None)
        if isinstance(found, Flaw):
            raise BadTimeError(found, words)
        minutes.append(found)
    return minutes


def _moment_of(phrase: _Phrase, words: str, now: float) -> Moment:
    if phrase.delay:
        return Moment(now + phrase.delay)
    minutes, day = _minutes_in(phrase, words), phrase.day
    if phrase.repeat or minutes[1:] or not (day or minutes):
        raise BadTimeError(Flaw.UNKNOWN, words)
    midnight = datetime.combine(day.date if day else datetime.fromtimestamp(now).date(), time())
    if day is None:
        coming = (midnight + timedelta(days, minutes=minutes[0] % DAY) for days in (0, 1))
        return Moment(next(each.timestamp() for each in coming if each.timestamp() > now))
    moment = Moment((midnight + timedelta(minutes=sum(minutes))).timestamp(), is_a_whole_day=not minutes)
    if day.may_be_next_weeks and moment.at <= now:
        raise BadTimeError(Flaw.AMBIGUOUS, words)
    return moment._replace(is_by_day=moment.is_a_whole_day and not day.is_a_date and moment.at > now)


def _rule_of(phrase: _Phrase, words: str, begins: datetime, usual: time) -> Rule:
    repeat, minutes = phrase.repeat, _minutes_in(phrase, words)
    if repeat is None or (repeat.is_within_a_day and minutes):
        raise BadTimeError(Flaw.UNKNOWN_RULE, words)
    if any(minute >= DAY for minute in minutes) and repeat.frequency != "DAILY":
        if not repeat.weekdays or repeat.place or minutes[1:]:
            raise BadTimeError(Flaw.AMBIGUOUS, words)
        repeat = repeat._replace(weekdays=tuple((day + 1) % 7 for day in repeat.weekdays))  # past midnight
    parts = {"FREQ": repeat.frequency, "INTERVAL": repeat.interval if repeat.interval != 1 else ""}
    if repeat.is_within_a_day:
        return Rule(begins, _joined(parts))
    times = sorted({time(minute % DAY // 60, minute % 60) for minute in minutes}) or [usual]
    parts |= _days_of(repeat, begins)
    if times[1:]:
        if len({each.minute for each in times}) > 1 or parts.get("BYSETPOS"):
            raise BadTimeError(Flaw.UNKNOWN_RULE, words)
        parts["BYHOUR"] = ",".join(str(each.hour) for each in times)
    rule = Rule(datetime.combine(begins.date(), times[0]), _joined(parts | {"INTERVAL": ""}))
    if repeat.interval > 1 and not flaw_in(rule) and (first := rule.next_after(begins.timestamp() - 1)):
        rule = rule._replace(
            start=datetime.combine(datetime.fromtimestamp(first), times[0])
        )  # the coming one
    return rule._replace(parts=_joined(parts))


def _days_of(repeat: Repeat, begins: datetime) -> dict[str, str | int]:
    is_by_date = repeat.frequency == "MONTHLY" and not repeat.weekdays
    days, place = repeat.days or ((begins.day,) if is_by_date else ()), repeat.place
    if is_by_date and len(days) == 1 and _SHORTEST_MONTH < days[0] <= 31:
        days, place = tuple(range(_SHORTEST_MONTH, days[0] + 1)), -1  # a shorter month has it on its last day
    return {
        "BYMONTH": repeat.month or "",
        "BYMONTHDAY": ",".join(map(str, days)),
        "BYDAY": ",".join(_WEEKDAYS[day] for day in repeat.weekdays),
        "BYSETPOS": place or "",
    }


def _joined(parts: dict[str, str | int]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items() if value != "")


def _as_an_rrule(text: str, begins: datetime, usual: time) -> Rule:
    """A `Z` does not count, as TaskNotes writes it after local times."""
    rule = re.sub(r"\s*+RRULE:|\s++", ";", text.upper())
    parts = ";".join(filter(None, _START.sub("", rule).split(";")))
    parts = re.sub(r"UNTIL=(\d{8})(T\d{6})?Z?", lambda end: f"UNTIL={end[1]}{end[2] or 'T235959'}", parts)
    start, is_within_a_day = _START.search(rule), re.search("FREQ=(?:HOUR|MINUTE)LY", parts)
    try:
        day = date.fromisoformat(start[1]) if start else begins.date()
        stated = time.fromisoformat(start[2]) if start and start[2] else None
    except ValueError as error:
        raise BadTimeError(Flaw.UNKNOWN_RULE, text) from error
    if "BYHOUR" in parts:
        usual = time()  # or the first day would lose its early hours, and all of them get our minutes
    elif is_within_a_day:
        usual = time() if start else begins.time()
    return Rule(datetime.combine(day, stated or usual), parts)
