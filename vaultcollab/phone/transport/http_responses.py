"""What an HTTP reply means. Pure."""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store.journal.outbox import Result

_LONGEST_WAIT = 86400


class Response(NamedTuple):
    status: int
    text: str
    retry_after: str = ""


Reader = Callable[[Mapping[str, object]], Result]


def judge(reply: Response, read: Reader | None) -> Outcome:
    """Without a reader, only the HTTP status speaks."""
    answer = f"HTTP {reply.status}"
    try:
        fields = json.loads(reply.text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        # A page with status 200 comes from a proxy or a captive portal, not from the service.
        result = failure_by_status(reply.status) if read else _by_status(reply.status)
        return Outcome(result, f"{answer} {reply.text}", seconds_in(reply.retry_after))
    result = read(fields) if read else _by_status(reply.status)
    if reply.status >= 300 and result in (Result.ACCEPTED, Result.FAILED):
        result = _by_status(reply.status)
    parameters = fields.get("parameters")
    wait = parameters.get("retry_after") if isinstance(parameters, dict) else reply.retry_after
    return Outcome(result, f"{answer} {json.dumps(fields, ensure_ascii=False)}", seconds_in(wait))


def seconds_in(value: object) -> float:
    return min(int(str(value)), _LONGEST_WAIT) if str(value).isdecimal() and len(str(value)) < 10 else 0


def _by_status(status: int) -> Result:
    return Result.ACCEPTED if status < 300 else failure_by_status(status)


def failure_by_status(status: int) -> Result:
    """For an answer that is no success, whatever its status says."""
    if status == 429:
        return Result.WAIT
    if status in (401, 402, 403, 404, 405, 410):
        return Result.MISCONFIGURED
    return Result.UNSENDABLE if status in (400, 413, 414, 422) else Result.FAILED
