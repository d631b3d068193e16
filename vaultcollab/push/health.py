"""How a channel is faring, kept in the journal so that backoff and quotas survive a restart."""

from dataclasses import dataclass
from typing import NamedTuple

from vaultcollab import locations
from vaultcollab.config.model import Channel
from vaultcollab.context import Context
from vaultcollab.notes.entry import utc
from vaultcollab.push.message import Detail
from vaultcollab.push.replies import Outcome, Result
from vaultcollab.push.services import Service

LONGEST_BACKOFF = 15 * 60
_SUSPECT_AFTER = 4  # server errors in a row, after which the message itself may be their cause


class Health(NamedTuple):
    url_hash: str = ""
    failures: int = 0
    failed_at: float = 0
    not_before: float = 0
    result: str = ""
    error: str = ""
    detail: int = Detail.EXCERPTS
    told: bool = False  # the other channels have heard of it


@dataclass(frozen=True)
class ChannelStatus:
    pending: int
    last_error: str | None
    retry_at: str | None


def after_failure(health: Health, outcome: Outcome, channel: Channel, service: Service, now: float) -> Health:
    """Pure."""
    result, failures = outcome.result, health.failures + 1
    health = health._replace(failed_at=now, result=result)
    if result == Result.UNSENDABLE or (result == Result.FAILED and failures > _SUSPECT_AFTER):
        if health.detail < Detail.COUNTS:
            return health._replace(detail=health.detail + 1, not_before=now)
        if result == Result.UNSENDABLE:
            health = health._replace(result=Result.MISCONFIGURED)  # it refuses even a bare count
    backoff = min(channel.retry_after * 2 ** min(failures - 1, 30), max(LONGEST_BACKOFF, channel.retry_after))
    not_before = (
        service.next_midnight(now) if result == Result.OUT_OF_QUOTA else now + max(backoff, outcome.wait)
    )
    return health._replace(failures=failures, not_before=not_before, detail=Detail.EXCERPTS)


def load_health(ctx: Context, name: str, url: str | None = None) -> Health:
    """With a URL other than the one that failed, a channel starts afresh."""
    health = Health(**ctx.journal.get(f"channel:{name}", {}))
    if url is not None and health.url_hash != (url_hash := locations.short_hash(url, 8)):
        return Health(url_hash)
    return health


def save_health(ctx: Context, name: str, health: Health | None) -> None:
    ctx.journal.set(f"channel:{name}", health._asdict() if health else None)


def channel_statuses(ctx: Context) -> dict[str, ChannelStatus]:
    statuses = {}
    for name in ctx.config.channels:
        health = load_health(ctx, name)
        retry_at = utc(health.not_before) if health.not_before > ctx.clock() else None
        statuses[name] = ChannelStatus(ctx.journal.outbox.pending_count(name), health.error or None, retry_at)
    return statuses
