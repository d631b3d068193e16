"""What a host's error means: a usage limit and when it resets, an overload, or too long a conversation. Pure.

One vendor's plan may speak through any host, so the words are not told apart by host.
"""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.waking import RestCause

JUST_PAST = 600  # a reset that is this recent was only rounded, or is on another clock
_FARTHEST_RESET = 32 * 86400
_CUT_TO_THE_MINUTE = 50  # seconds to add to such a time
_LONGEST_ERROR = 4000
_LAST_OF_OUTPUT, _LAST_OF_ERRORS = 2, 12  # lines. A stack may follow the error

_STATUS = r"(?:^|\(|\b(?:status|error|code|http)\W{1,3})"
_LIMIT = (
    r"you(?:['’]ve| have)? (?:hit|reached|exceeded|exhausted) your [\w' -]{0,40}?(?:limit|quota|capacity)"
    r"|you(?:['’]re| are) out of [\w ]{0,20}?(?:usage|credits)"
    r"|(?:claude (?:ai )?|the )?(?:usage|session|weekly|daily|monthly|\d+-hour) limit (?:has been )?"
    r"(?:reached|exceeded|exhausted)"
    r"|(?<!disk )quota (?:has been )?(?:exceeded|exhausted)|(?:your )?credit balance is too low"
    r"|已[达達]到.{0,20}?(?:上限|限[额額])"
)
_IN_AN_ERROR_ONLY = (
    rf"{_STATUS}429\b|too many requests|rate.limit(?:ed|.error|.reached|.exceeded)|out of credits"
    r"|insufficient.(?:quota|balance)|billing.(?:error|failure)|(?:Terminal|Retryable)QuotaError"
    r"|[余餘][额額]不足|[额額]度(?:已用[完尽]|不足)"
)
_ANY_LIMIT = regex(f"{_LIMIT}|{_IN_AN_ERROR_ONLY}", re.IGNORECASE | re.MULTILINE)
_PLAINLY_A_LIMIT = regex(_LIMIT, re.IGNORECASE)
_MARKED_AS_AN_ERROR = regex(r"\W{0,4}(?:\[[\w :.-]{8,30}\] )?(?:API )?\w{0,30}error\b", re.IGNORECASE)
_OVERLOAD = regex(
    rf"{_STATUS}5(?:0[0234]|29)\b|overloaded|is at capacity|high demand|exceeded retry limit"
    r"|no capacity available|MODEL_CAPACITY_EXHAUSTED|not your usage limit|[访訪]问量[过過]大",
    re.IGNORECASE | re.MULTILINE,
)
_TOO_LONG = regex(
    r"prompt is too long|context.?(?:window|length|overflow)|exceeds the maximum number of tokens",
    re.IGNORECASE,
)

_AGAIN = r"(?:resets?|try again|retry|ready)"
_UNIX_TIME = regex(r"reached\|(\d{1,12})\b")
_AMOUNT = r"(\d{1,9}(?:\.\d{1,9})?)\s?(ms|d|h|m|s|天|小时|分|秒)[a-z钟]{0,7}"
_WAIT = regex(
    rf"{_AGAIN}[ -](?:after|in):? (?:about |~)?((?:{_AMOUNT},? ?(?:and )?){{1,4}})"
    rf"|((?:{_AMOUNT} ?){{1,3}})[后後]",
    re.IGNORECASE,
)
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_SECONDS_IN |= {"秒": 1, "分": 60, "小时": 3600, "天": 86400}
_DAY = (
    r"(?:\d{4}-)?\d\d-\d\d|[a-z]{3,9} \d\d?(?:st|nd|rd|th)?\b(?!:)(?:,? \d{4})?"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
)
_CLOCK = r"\d\d?(?::\d\d){0,2}\s?[ap]m|\d\d?(?::\d\d){1,2}"
_ZONE = r" \((?P<zone>[a-z_]{1,20}(?:/[\w+-]{1,30}){0,2})\)|(?:\.\d+)? ?(?P<offset>UTC|Z\b|[+-]\d\d:?\d\d)"
_MOMENT = regex(
    rf"{_AGAIN} (?:at |on )?+(?:(?P<day>{_DAY})(?:,? at |,? |T))?(?P<clock>{_CLOCK})(?:{_ZONE})?",
    re.IGNORECASE,
)
_IN_BEIJING = regex(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) ?(?:[后後])?重置")


class Refusal(NamedTuple):
    cause: RestCause
    words: str
    resets_at: float = 0  # 0 if that is not known


def refusal_in(error: str, now: float, is_a_limit: bool = False, resets_at: float = 0) -> Refusal | None:
    """For the words of an error, and what the host has said apart from them."""
    error = error[:_LONGEST_ERROR]
    # A vendor's overload may come with the status of a limit, but not with its words.
    if _OVERLOAD.search(error) and not _PLAINLY_A_LIMIT.search(error):
        return Refusal(RestCause.OVERLOAD, error)
    if not (is_a_limit or _ANY_LIMIT.search(error)):
        return None
    moments = (resets_at, _reset_in(error, now))
    plausible = (moment for moment in moments if now - JUST_PAST < moment < now + _FARTHEST_RESET)
    return Refusal(RestCause.LIMIT, error, next(plausible, 0))


def refusal_at_the_end(output: str, errors: str, now: float) -> Refusal | None:
    """For plain text. Output may be the agent's own, so a line of it must begin as a host's would."""
    last_words = _last_lines(output, _LAST_OF_OUTPUT)
    for position, line in enumerate(last_words):
        is_the_hosts = _PLAINLY_A_LIMIT.match(line) or _MARKED_AS_AN_ERROR.match(line)
        if is_the_hosts and (refusal := refusal_in("\n".join(last_words[position:]), now)):
            return refusal
    last_errors = _last_lines(errors, _LAST_OF_ERRORS)
    telling = next((n for n, line in enumerate(last_errors) if is_a_refusal(line)), len(last_errors))
    return refusal_in("\n".join(last_errors[telling:]), now)


def is_a_refusal(error: str) -> bool:
    return bool(_ANY_LIMIT.search(error[:_LONGEST_ERROR]) or _OVERLOAD.search(error[:_LONGEST_ERROR]))


def is_too_long(error: str) -> bool:
    return _TOO_LONG.search(error[-_LONGEST_ERROR:]) is not None


def _last_lines(text: str, count: int) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()][-count:]


def _reset_in(error: str, now: float) -> float:
    if stamp := _UNIX_TIME.search(error):
        return float(stamp[1])
    try:
        if beijing := _IN_BEIJING.search(error):
            return datetime.fromisoformat(beijing[1]).replace(tzinfo=timezone(timedelta(hours=8))).timestamp()
        if moment := _MOMENT.search(error):
            return _next_moment(moment, now)
    except (ValueError, OverflowError, OSError):
        return 0  # such as 25:00
    if wait := _WAIT.search(error):
        amounts = re.findall(_AMOUNT, wait[0].lower())
        return now + sum(float(count) * _SECONDS_IN[unit] for count, unit in amounts)
    return 0


def _next_moment(said: re.Match[str], now: float) -> float:
    """Without a zone, it is this machine's time."""
    from dateutil import parser, tz

    zone: tzinfo | None = tz.gettz(said["zone"]) if said["zone"] else None
    if said["zone"] and zone is None:
        return 0
    if said["offset"]:
        zone = parser.parse(f"0:00 {said['offset'].upper()}").tzinfo
    recently = datetime.fromtimestamp(now - JUST_PAST, zone)
    today = recently.replace(hour=0, minute=0, second=0, microsecond=0)
    text = f"{said['day'] or ''} {said['clock']}"
    margin = _CUT_TO_THE_MINUTE if said["clock"].count(":") == 1 else 0
    # What it leaves unsaid is that of today, or else of tomorrow or next year.
    days = (today, today + timedelta(days=1), today.replace(year=today.year + 1, month=1, day=1))
    moments = (parser.parse(text, default=day).timestamp() + margin for day in days)
    return next((moment for moment in moments if moment > now - JUST_PAST), 0)
