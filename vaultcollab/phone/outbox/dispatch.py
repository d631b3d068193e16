"""Handing settled events to the channels' outboxes."""

from collections.abc import Sequence

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Channel
from vaultcollab.format.names import new_trace
from vaultcollab.mail.chat_replies import queue_files
from vaultcollab.phone.outbox.health import follow_channels
from vaultcollab.phone.outbox.sources import files_for_the_person
from vaultcollab.phone.urgency import without_repeats
from vaultcollab.scan.stillness import is_still
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Alert, Answered, Asked, Backlog
from vaultcollab.store.journal.events import EventRow

_QUIET_FOR = 0.7  # changes that settle this close together make one message
_LONGEST_GATHERING = 10
MOST_PENDING = 5000


def gathered_at(first: float, last: float, now: float) -> float:
    """When events that settled between `first` and `last` are released. Pure."""
    return now if last > now + _QUIET_FOR else min(last + _QUIET_FOR, first + _LONGEST_GATHERING)


def wants(channel: Channel, event: EventRow) -> bool:
    if isinstance(event.what, Alert):
        return event.what.values.get("channel") != channel.name
    if isinstance(event.what, Asked) and kind_of(event.what).asks is DecisionKind.PERMISSION:
        return bool(channel.chat) and channel.excerpts  # no other can answer it
    return not event.target or event.target in channel.targets


def take_settled(ctx: Context, until: int) -> list[EventRow]:
    """Call in a transaction. A decision takes its still note's change along, or that would be told twice."""
    events = ctx.journal.events
    taken = events.take_undispatched(until)
    for path in {event.path for event in taken if isinstance(event.what, Asked | Answered)}:
        change, note = events.unsettled_at(path), ctx.journal.index.get(path)
        if change and note and is_still(ctx, note):
            events.settle(change.seq, ctx.clock())
    return sorted([*taken, *events.take_undispatched(until)], key=lambda event: event.seq)


def queue(ctx: Context, events: Sequence[EventRow]) -> None:
    """Call in the transaction that took the events."""
    outbox, news = ctx.journal.outbox, without_repeats(events)
    follow_channels(ctx)
    files = {event.seq: _files_of(ctx, event) for event in news} if ctx.config.channels else {}
    for channel in ctx.config.channels.values():
        for event in news:
            if wants(channel, event) and outbox.add(channel.name, event.seq):
                queue_files(ctx, channel.name, event, files[event.seq])
        if outbox.pending_count(channel.name) > MOST_PENDING:
            _count_the_oldest(ctx, channel)


def _files_of(ctx: Context, event: EventRow) -> list[str]:
    with skipping(event.path):  # its push goes all the same
        return files_for_the_person(ctx, event)
    return []


def _count_the_oldest(ctx: Context, channel: Channel) -> None:
    """A channel that has been dead for months must not grow the journal without end."""
    journal, now = ctx.journal, ctx.clock()
    still_open = {decision.id for decision in journal.decisions.latest_open()}
    oldest = [
        event
        for event in journal.outbox.pending(channel.name)[: -MOST_PENDING // 2]
        if not (isinstance(event.what, Asked) and event.what.decision in still_open)
    ]
    count = sum(event.what.changes if isinstance(event.what, Backlog) else 1 for event in oldest)
    journal.outbox.withdraw(channel.name, oldest)
    backlog = EventRow(now, Backlog(count), trace=new_trace())
    journal.outbox.add(channel.name, journal.events.record(backlog))
