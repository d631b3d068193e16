"""What a service's reply means. Pure.

apprise reports success for several refusals that come inside HTTP 200, so we read them ourselves.
"""

import json
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

_LONGEST_WAIT = 86400


class Result(StrEnum):
    ACCEPTED = "accepted"
    WAIT = "wait"
    OUT_OF_QUOTA = "out_of_quota"
    MISCONFIGURED = "misconfigured"
    UNSENDABLE = "unsendable"  # this message; another might pass
    FAILED = "failed"  # the service answered, but not as it should
    UNREACHABLE = "unreachable"
    UNKNOWN = "unknown"  # it may have arrived


class Outcome(NamedTuple):
    result: Result
    answer: str = ""
    wait: float = 0  # seconds, if the service named them


class Reply(NamedTuple):
    status: int
    text: str
    retry_after: str = ""


Reader = Callable[[Mapping[str, Any]], Result]


def judge(reply: Reply, read: Reader | None) -> Outcome:
    """Without a reader, only the HTTP status speaks."""
    answer = f"HTTP {reply.status}"
    try:
        fields = json.loads(reply.text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        # A page with status 200 comes from a proxy or a captive portal, not from the service.
        result = Result.FAILED if read and reply.status < 300 else _by_status(reply.status)
        return Outcome(result, f"{answer} {reply.text}", _seconds(reply.retry_after))
    result = read(fields) if read else _by_status(reply.status)
    if reply.status >= 300 and result in (Result.ACCEPTED, Result.FAILED):
        result = _by_status(reply.status)
    parameters = fields.get("parameters")
    wait = parameters.get("retry_after") if isinstance(parameters, dict) else reply.retry_after
    return Outcome(result, f"{answer} {json.dumps(fields, ensure_ascii=False)}", _seconds(wait))


def _seconds(value: object) -> float:
    return min(int(str(value)), _LONGEST_WAIT) if str(value).isdecimal() and len(str(value)) < 10 else 0


def _by_status(status: int) -> Result:
    if status < 300:
        return Result.ACCEPTED
    if status == 429:
        return Result.WAIT
    if status in (401, 402, 403, 404, 405, 410):
        return Result.MISCONFIGURED
    return Result.UNSENDABLE if status in (400, 413, 414, 422) else Result.FAILED


def _by_code(code: object, **meanings: tuple[int, ...]) -> Result:
    found = (Result(name) for name, codes in meanings.items() if str(code) in map(str, codes))
    return next(found, Result.FAILED)


def read_wecom(fields: Mapping[str, Any]) -> Result:
    if fields.get("invaliduser"):
        return Result.MISCONFIGURED
    return _by_code(
        fields.get("errcode"),
        accepted=(0,),
        wait=(45009, 45033),
        misconfigured=(93000, 93004, 93008, 40001, 40003, 40013, 40056, 40091, 60020, 81013, 301002),
        unsendable=(40058, 44004, 45002),
    )


def read_dingtalk(fields: Mapping[str, Any]) -> Result:
    return _by_code(
        fields.get("errcode"),
        accepted=(0,),
        wait=(130101, 410100),
        misconfigured=(310000, 300001, 300005, 400013, 400101, 400102, 400106),
        unsendable=(460101, 430101, 430102, 430103, 430104),
    )


def read_feishu(fields: Mapping[str, Any]) -> Result:
    return _by_code(
        fields.get("code", fields.get("StatusCode")),
        accepted=(0,),
        wait=(11232,),
        misconfigured=(19001, 19007, 19021, 19022, 19024),
        unsendable=(9499, 19036),
    )


def read_serverchan(fields: Mapping[str, Any]) -> Result:
    # Its codes do not tell a wrong key from a spent quota; its words do.
    words = f"{fields.get('message')} {fields.get('info')}".lower()
    if fields.get("code") not in (0, "0") and any(
        sign in words for sign in ("次数", "上限", "额度", "quota", "limit")
    ):
        return Result.WAIT if "分钟" in words else Result.OUT_OF_QUOTA
    return _by_code(
        fields.get("code"), accepted=(0,), misconfigured=(40001, 10003), unsendable=(20001, 30001)
    )


def read_pushplus(fields: Mapping[str, Any]) -> Result:
    return _by_code(
        fields.get("code"),
        accepted=(200,),
        out_of_quota=(900, 888),
        misconfigured=(302, 401, 403, 903, 905),
        unsendable=(600,),
    )


def read_wxpusher(fields: Mapping[str, Any]) -> Result:
    result = _by_code(fields.get("code"), accepted=(1000,), misconfigured=(1001, 1002, 1003, 1004))
    recipients = fields.get("data")
    if result == Result.ACCEPTED and isinstance(recipients, list):
        reached = all(
            isinstance(recipient, dict) and recipient.get("code") == 1000 for recipient in recipients
        )
        return result if reached else Result.MISCONFIGURED
    return result


def read_telegram(fields: Mapping[str, Any]) -> Result:
    if fields.get("ok") is True:
        return Result.ACCEPTED
    if fields.get("error_code") == 400 and "chat" in str(fields.get("description")).lower():
        return Result.MISCONFIGURED
    return _by_code(fields.get("error_code"), wait=(429,), misconfigured=(401, 403, 404), unsendable=(400,))


def read_bark(fields: Mapping[str, Any]) -> Result:
    if fields.get("code") == 400 and "device" in str(fields.get("message")).lower():
        return Result.MISCONFIGURED
    return _by_code(fields.get("code"), accepted=(200,))


def read_ntfy(fields: Mapping[str, Any]) -> Result:
    return Result.ACCEPTED if "id" in fields else _by_code(fields.get("code"), out_of_quota=(42908,))
