"""Following a channel that was renamed in the configuration, so that what waits for it is sent."""

from collections.abc import Mapping

from vaultcollab.store import locations
from vaultcollab.store.context import Context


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
