"""Delivering one channel's outbox. At least once: a message is marked only after it was accepted."""

import logging
import os
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultcollab.config.model import Channel
from vaultcollab.context import Context
from vaultcollab.errors import UsageError
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.outbox import Attempt
from vaultcollab.push.budget import Plan, plan
from vaultcollab.push.health import Health, after_failure, load_health, save_health
from vaultcollab.push.message import Detail, Message, compose
from vaultcollab.push.replies import Outcome, Result
from vaultcollab.push.services import DAY, OTHER, Service, with_overrides
from vaultcollab.push.urls import resolve

if TYPE_CHECKING:
    from vaultcollab.push.transport import Sender

log = logging.getLogger(__name__)


class Courier:
    def __init__(self) -> None:
        self._sender: Sender | None = None  # kept, as some plugins hold an access token

    def deliver(self, ctx: Context, channel: Channel) -> Plan | None:
        """Send at most one message. Returns when to call again and why; None if nothing waits."""
        outbox, now = ctx.journal.outbox, ctx.clock()
        if not outbox.pending_count(channel.name):
            return None
        sender = self.prepare(ctx, channel)
        health = load_health(ctx, channel.name, channel.url if isinstance(sender, Outcome) else sender.url)
        if health.failed_at <= now < health.not_before:  # a failure in the future: the clock was set back
            return Plan(health.not_before, health.result)
        if isinstance(sender, Outcome):
            return _record_failure(ctx, channel, OTHER, health, sender)
        service = with_overrides(sender.service, channel)
        next_step = _plan(ctx, channel, service)
        if not next_step.events:
            return next_step
        detail = Detail(max(health.detail, Detail.EXCERPTS if channel.excerpts else Detail.TITLES))
        message = compose(masked(ctx, next_step.events), ctx.config, service, detail)
        # Counted before it leaves, so that a crash in mid-send cannot overspend.
        attempt = outbox.add_attempt(
            channel.name, Attempt(now, True, any(e.urgent for e in next_step.events))
        )
        outcome = sender.send(message)
        if outcome.result == Result.ACCEPTED:
            _record_success(ctx, channel, next_step.events, message)
            return Plan(now, "due")
        self._sender = None
        if outcome.result != Result.UNKNOWN:
            outbox.discount_attempt(attempt)
        return _record_failure(ctx, channel, service, health, outcome)

    def prepare(self, ctx: Context, channel: Channel) -> "Sender | Outcome":
        """The first call loads apprise, which takes half a second."""
        from vaultcollab.push.transport import Sender

        try:
            url = resolve(channel.url, os.environ)
            if self._sender is None or self._sender.url != url:
                self._sender = Sender(url)
        except UsageError as error:
            error.language = ctx.config.language
            return Outcome(Result.MISCONFIGURED, str(error))
        return self._sender


def describe(ctx: Context, outcome: Outcome) -> str:
    meaning = ctx.say(f"push.result.{outcome.result}")
    return f"{meaning}: {outcome.answer}" if outcome.answer else meaning


def _plan(ctx: Context, channel: Channel, service: Service) -> Plan:
    outbox, now = ctx.journal.outbox, ctx.clock()
    outbox.rewind(channel.name, now)
    local = time.localtime(now)
    return plan(
        outbox.pending(channel.name),
        channel,
        service,
        outbox.attempts(channel.name, now - 2 * DAY),
        outbox.last_pushed(channel.name, now - channel.cooldown),
        now,
        local.tm_hour * 3600 + local.tm_min * 60 + local.tm_sec,
    )


def masked(ctx: Context, events: Sequence[EventRow]) -> list[EventRow]:
    """Again, since a value may have been put into the credentials note while the event waited."""
    mask = ctx.credentials.reload().mask
    return [e._replace(title=mask(e.title), excerpt=mask(e.excerpt), path=mask(e.path)) for e in events]


def _record_success(ctx: Context, channel: Channel, events: Sequence[EventRow], message: Message) -> None:
    journal, now = ctx.journal, ctx.clock()
    traces = list(dict.fromkeys(event.trace for event in events))
    detail = {"channel": channel.name, "changes": len(events), "traces": traces}
    with journal.transaction():
        journal.outbox.mark_sent(channel.name, events, now)
        save_health(ctx, channel.name, None)
        trace = traces[0] if len(traces) == 1 else ""
        journal.events.record(EventRow(now, "push", title=message.title, trace=trace, detail=detail))
    log.info("%s", ctx.say("cli.watch.pushed", channel=channel.name, title=message.title))


def _record_failure(
    ctx: Context, channel: Channel, service: Service, health: Health, outcome: Outcome
) -> Plan:
    health = after_failure(health, outcome, channel, service, ctx.clock())
    health = health._replace(error=describe(ctx, outcome))
    with ctx.journal.transaction():
        if health.result == Result.MISCONFIGURED and not health.told:
            ctx.alert("channel", channel=channel.name, reason=health.error)
            health = health._replace(told=True)
        save_health(ctx, channel.name, health)
    log.warning("%s", ctx.say("cli.watch.not_pushed", channel=channel.name, reason=health.error))
    return Plan(health.not_before, health.result)
