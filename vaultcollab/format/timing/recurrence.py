"""A rule as an RRULE with its start inside, and the times that it gives. It follows the local clock."""

import calendar
import re
from collections.abc import Iterator
from datetime import MAXYEAR, datetime, timedelta
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from dateutil.rrule import rrulestr

from vaultcollab.format.timing.cursor import Flaw

SHORTEST_GAP = timedelta(minutes=5)
_STAMP = "%Y%m%dT%H%M%S"
_PERIODS = {"MINUTELY": 60, "HOURLY": 3600, "DAILY": 86400, "WEEKLY": 7 * 86400}
_A_CHANGE_OF_THE_CLOCK = timedelta(hours=2)  # at most
_A_FULL_DAY = timedelta(1) // SHORTEST_GAP + 1  # of times
_MOST_COUNTED = 10_000
_YEARS_TRIED = 9  # enough for any leap day
_TOO_SLOW_WITH = {
    "MINUTELY": ("BYSETPOS", "BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"),
    "HOURLY": ("BYSETPOS",),
}
_NUMBERS = r"[+-]?[1-9]\d{0,2}(?:,[+-]?[1-9]\d{0,2})*"
_PARTS = {
    "FREQ": "SECONDLY|MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY",
    "INTERVAL": r"[1-9]\d{0,3}",
    "COUNT": r"[1-9]\d{0,8}",
    "UNTIL": r"\d{8}T\d{6}",
    "WKST": "[A-Z]{2}",
    "BYDAY": r"(?:[+-]?[1-5])?[A-Z]{2}(?:,(?:[+-]?[1-5])?[A-Z]{2})*",
    **dict.fromkeys(("BYMONTH", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"), _NUMBERS),
    **dict.fromkeys(("BYHOUR", "BYMINUTE", "BYSECOND"), r"\d\d?(?:,\d\d?)*"),
}


class Rule(NamedTuple):
    start: datetime  # on the local clock
    parts: str  # such as `FREQ=WEEKLY;BYDAY=MO`

    def __str__(self) -> str:
        return f"DTSTART:{self.start:{_STAMP}};{self.parts}"

    @property
    def fields(self) -> dict[str, str]:
        return {name: value for name, _, value in (part.partition("=") for part in self.parts.split(";"))}

    def times_after(self, moment: float) -> Iterator[float]:
        """An hour that the clock skips runs in the next, and one that it repeats runs once."""
        since = datetime.fromtimestamp(max(moment, 86400)) - _A_CHANGE_OF_THE_CLOCK
        for time in rrulestr(self.parts, dtstart=self._start_before(since)):
            if time.year >= 3000:  # where Windows has no clock
                return
            if time >= since and (later := time.timestamp()) > moment:
                yield (moment := later)

    def next_after(self, moment: float) -> float | None:
        return next(self.times_after(moment), None)

    def latest_between(self, after: float, until: float) -> float | None:
        """It looks back ever further, as a long sleep may have missed very many."""
        reach = 3600.0
        while True:
            latest, since = None, max(after, until - reach)
            for time in self.times_after(since):
                if time > until:
                    break
                latest = time
            if latest or since == after:
                return latest
            reach *= 24

    def _start_before(self, time: datetime) -> datetime:
        """One that gives the same times from then on, so that a rule does not slow down with its age."""
        fields = self.fields
        if "COUNT" in fields or fields["FREQ"] not in _PERIODS:
            return self.start
        period = timedelta(seconds=_PERIODS[fields["FREQ"]] * int(fields.get("INTERVAL", 1)))
        return self.start + max((time - self.start) // period - 1, 0) * period


@lru_cache(512)
def stored_rule(text: str) -> Rule | None:
    """None unless it is a sound one, as anybody may have edited it."""
    start, _, parts = text.removeprefix("DTSTART:").partition(";")
    try:
        rule = Rule(datetime.strptime(start, _STAMP), parts)
    except ValueError:
        return None
    return None if flaw_in(rule) else rule


@lru_cache(512)
def flaw_in(rule: Rule) -> Flaw | None:
    fields = rule.fields
    are_known = all(name in _PARTS and re.fullmatch(_PARTS[name], value) for name, value in fields.items())
    if not (are_known and "FREQ" in fields and 1971 <= rule.start.year < 2900):
        return Flaw.UNKNOWN_RULE
    if fields["FREQ"] == "SECONDLY":
        return Flaw.TOO_OFTEN
    if int(fields.get("COUNT", 0)) > _MOST_COUNTED or fields.keys() & _TOO_SLOW_WITH.get(fields["FREQ"], ()):
        return Flaw.UNKNOWN_RULE
    if "COUNT" in fields and "UNTIL" in fields:
        return Flaw.UNKNOWN_RULE
    endless = ";".join(f"{name}={value}" for name, value in fields.items() if name not in ("COUNT", "UNTIL"))
    try:
        rrulestr(rule.parts, dtstart=rule.start)
        times = list(islice(rrulestr(endless, dtstart=_near_the_end_of_time(rule.start)), _A_FULL_DAY))
    except (ValueError, KeyError, IndexError, TypeError):  # dateutil has each of them for some rule
        return Flaw.UNKNOWN_RULE
    if any(later - earlier < SHORTEST_GAP for earlier, later in pairwise(times)):
        return Flaw.TOO_OFTEN
    return None if times else Flaw.NEVER


def _near_the_end_of_time(start: datetime) -> datetime:
    """In a year with the same calendar. dateutil seeks a day that never comes until the last year of all."""

    def calendar_of(year: int) -> tuple[int, int]:
        return calendar.weekday(year, 1, 1), year % 4

    years = range(MAXYEAR - _YEARS_TRIED, 0, -1)
    return start.replace(year=next(year for year in years if calendar_of(year) == calendar_of(start.year)))
