"""How a channel is faring, and following one that was renamed in the configuration."""

from collections.abc import Mapping
from dataclasses import dataclass

from vaultcollab.format.config.model import Channel
from vaultcollab.format.times import utc
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Health


@dataclass(frozen=True)
class ChannelStatus:
    pending: int
    last_error: str | None
    retry_at: str | None
    listening: bool | None  # None for a channel that only sends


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
    from vaultcollab.phone.services.chats import chat_key  # `todo` comes here, and must start quickly

    trouble = ctx.journal.chats.get(chat_key(channel)).trouble
    is_listening = ctx.config.primary and not trouble and ctx.is_watched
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
