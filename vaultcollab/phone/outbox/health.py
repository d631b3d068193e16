"""How a channel is faring, and following one that was renamed in the configuration."""

from collections.abc import Mapping
from dataclasses import dataclass

from vaultcollab.format.config.model import Channel
from vaultcollab.format.times import utc
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.phone.transport.limits import Limits
from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store import locations, signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Detail, Health, Result

LONGEST_BACKOFF = 15 * 60
_SUSPECT_AFTER = 4  # server errors in a row, after which the message itself may be their cause


@dataclass(frozen=True)
class ChannelStatus:
    pending: int
    last_error: str | None
    retry_at: str | None
    listening: bool | None  # None for a channel that only sends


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


def health_with(ctx: Context, name: str, url: str) -> Health:
    """With a URL other than the one that failed, a channel starts afresh."""
    health, url_hash = ctx.journal.outbox.health(name), locations.short_hash(url, 8)
    return health if health.url_hash == url_hash else Health(url_hash)


def channel_statuses(ctx: Context) -> dict[str, ChannelStatus]:
    follow_channels(ctx)
    return {name: _status_of(ctx, channel) for name, channel in ctx.config.channels.items()}


def _status_of(ctx: Context, channel: Channel) -> ChannelStatus:
    health = ctx.journal.outbox.health(channel.name)
    retry_at = utc(health.not_before) if health.not_before > ctx.clock() else None
    pending = ctx.journal.outbox.pending_count(channel.name)
    if not channel.chat:
        return ChannelStatus(pending, health.error or None, retry_at, None)
    trouble = ctx.journal.chats.get(chat_key(channel)).trouble
    is_listening = ctx.config.primary and not trouble and signals.is_beating(str(ctx.state))
    error = ctx.say("chat.not_listening", reason=trouble) if trouble else health.error
    return ChannelStatus(pending, error or None, retry_at, is_listening)


def successors(known: Mapping[str, str], configured: Mapping[str, str]) -> dict[str, str]:
    """The new name of each that has one. Both map a name to the hash of its URL. Pure."""
    gone, new = known.keys() - configured.keys(), configured.keys() - known.keys()
    found = {old: name for old in gone for name in new if known[old] == configured[name]}
    gone, new = gone - found.keys(), new - set(found.values())
    if len(gone) == len(new) == 1:  # one was replaced by another
        found[gone.pop()] = new.pop()
    return found


def follow_channels(ctx: Context) -> None:
    outbox = ctx.journal.outbox
    configured = {
        name: locations.short_hash(channel.address, 8) for name, channel in ctx.config.channels.items()
    }
    if configured.items() <= outbox.channels().items():
        return
    with ctx.journal.transaction():
        known = outbox.channels()
        for name in known.keys() - configured.keys():
            if not outbox.pending_count(name) and known[name] not in configured.values():
                outbox.remove_channel(name)
        for old, new in successors(outbox.channels(), configured).items():
            outbox.rename_channel(old, new)
        for name, url_hash in configured.items():
            outbox.put_channel(name, url_hash)


def stranded(ctx: Context) -> dict[str, int]:
    """How many changes wait for each channel that is no longer in the configuration."""
    follow_channels(ctx)
    gone = sorted(ctx.journal.outbox.channels().keys() - ctx.config.channels.keys())
    return {name: count for name in gone if (count := ctx.journal.outbox.pending_count(name))}


def describe_outcome(ctx: Context, outcome: Outcome) -> str:
    meaning = ctx.say(f"push.result.{outcome.result}")
    return f"{meaning}: {outcome.answer}" if outcome.answer else meaning
