"""What follows from a send that failed: when and how to try again, and what the person is told."""

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Detail, Health, Result

LONGEST_BACKOFF = 15 * 60
PASSING = (Result.WAIT, Result.UNREACHABLE, Result.UNKNOWN, Result.FAILED)  # another try may succeed
_SUSPECT_AFTER = 4  # server errors in a row, after which the message itself may be their cause


def after_failure(health: Health, outcome: Outcome, channel: Channel, limits: Limits, now: float) -> Health:
    """Pure."""
    result, failures = outcome.result, health.failures + 1
    health = health._replace(failed_at=now, result=result)
    if result is Result.UNSENDABLE or (result is Result.FAILED and failures > _SUSPECT_AFTER):
        if health.detail < Detail.COUNTS:
            return health._replace(detail=Detail(health.detail + 1), not_before=now)
        if result is Result.UNSENDABLE:
            health = health._replace(result=Result.MISCONFIGURED)  # it refuses even a bare count
    backoff = min(channel.retry_after * 2 ** min(failures - 1, 30), max(LONGEST_BACKOFF, channel.retry_after))
    not_before = (
        limits.next_midnight(now) if result is Result.OUT_OF_QUOTA else now + max(backoff, outcome.wait)
    )
    return health._replace(failures=failures, not_before=not_before, detail=Detail.EXCERPTS)


def describe_outcome(ctx: Context, outcome: Outcome) -> str:
    meaning = ctx.say(f"push.result.{outcome.result}")
    return f"{meaning}: {outcome.answer}" if outcome.answer else meaning
