"""Times as notes spell them: UTC for machines, and local for people."""

import time
from datetime import UTC, datetime, timedelta

from vaultcollab.words import say

_PLAINLY_THIS_YEAR = 183 * 86400


def utc(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def with_offset(moment: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec=precision)


def parse_utc(text: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo and 1971 <= moment.year < 3000 else None


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def short_time(moment: float, now: float) -> str:
    """With its date only if that is not today."""
    whole = local_time(moment)
    return whole[11:] if whole[:10] == local_time(now)[:10] else whole[5:]


def spoken_time(moment: float, now: float, language: str) -> str:
    """With its weekday, by which a person sees a misreading, and with its year if that is not plain."""
    at = datetime.fromtimestamp(moment)
    weekdays, months = (say(language, f"note.time.{names}").split() for names in ("weekdays", "months"))
    key = "note.time.day" if abs(moment - now) < _PLAINLY_THIS_YEAR else "note.time.with_year"
    day = say(
        language, key, weekday=weekdays[at.weekday()], day=at.day, month=months[at.month - 1], year=at.year
    )
    return f"{day} {at:%H:%M}"


def midnight_before(moment: float, days_later: int = 0) -> float:
    day = datetime.fromtimestamp(moment).date() + timedelta(days_later)
    return datetime(day.year, day.month, day.day).timestamp()
