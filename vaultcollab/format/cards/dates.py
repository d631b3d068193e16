"""A date in any usual spelling."""

import re
import unicodedata
from datetime import datetime

from vaultcollab.format.patterns import regex

_CHINESE = str.maketrans(
    {"年": "-", "月": "-", "日": " ", "号": " ", "號": " ", "时": ":", "時": ":", "点": ":", "點": ":"}
)
_WEEKDAY_OR_REMARK = regex(r"\(.*|(?:星期|周|週)[一二三四五六日天]|[\[\]*`]|分$")
_HALF_OF_THE_DAY = regex(r"(上午|早上|下午|晚上)\s*+([\d:]++)")
_ZONE_NAME = regex(r"(?<=\d) ?(?:(?:UTC|GMT)(?=[+-])|(?!UTC|GMT|AM|PM)[A-Z]{3,4}$)")
_DAY_OR_MONTH_FIRST = regex(r"(0?[1-9]|1[0-2])[-/.](?!\1\D)(0?[1-9]|1[0-2])[-/.]\d{4}")
_DAY_AND_MONTH = regex(r"\d[-/.]\d|\d{8}|[A-Za-z]{3}")
_IN_A_NAME = regex(
    r"[\W_]{0,3}(20\d\d)[-_.年]?(\d\d)[-_.月]?(\d\d)日?(?:[-_T ]?([01]\d|2[0-3])[-_.:]?([0-5]\d))?"
)


def date_in(value: str, written_at: float) -> float | None:
    """Local time, unless it names an offset. Without a year, it is the last such day before `written_at`."""
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        return _spelt_otherwise(value[:60], written_at)
    return _as_timestamp(moment)


def _spelt_otherwise(value: str, written_at: float) -> float | None:
    from dateutil import parser

    text = _WEEKDAY_OR_REMARK.sub("", unicodedata.normalize("NFKC", value))
    text = _ZONE_NAME.sub("", re.sub(r" ?- ?", "-", text.translate(_CHINESE)).strip())
    text = _HALF_OF_THE_DAY.sub(lambda m: f" {m[2].rstrip(':')} {'AM' if m[1][0] in '上早' else 'PM'}", text)
    if _DAY_OR_MONTH_FIRST.match(text) or not _DAY_AND_MONTH.search(text):
        return None
    written = datetime.fromtimestamp(max(written_at, 86400 * 366))
    try:
        moment = parser.parse(text.rstrip(":"), default=datetime(written.year, 1, 1))
        if not re.search(r"\d{4}", text) and moment.date() > written.date():
            moment = moment.replace(year=moment.year - 1)
        return _as_timestamp(moment)
    except (ValueError, ArithmeticError):
        return None


def _as_timestamp(moment: datetime) -> float | None:
    return moment.timestamp() if 1971 <= moment.year < 3000 else None


def date_in_name(name: str) -> str:
    """In ISO form. It must come first, as later on it may be what the note is about."""
    match = _IN_A_NAME.match(name)
    return f"{match[1]}-{match[2]}-{match[3]} {match[4] or '00'}:{match[5] or '00'}" if match else ""
