"""Delivering one channel's outbox. At least once: a message is marked only after it was accepted."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from enum import Enum
from functools import cache
from typing import cast

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.outbox.budget import Hold, NextSend, next_send
from vaultcollab.phone.outbox.health import after_failure, chat_key, health_with
from vaultcollab.phone.services import connect, resolve, with_overrides
from vaultcollab.phone.transport.messages import DAY, Connector, Limits, Message, Outcome
from vaultcollab.phone.transport.service import Service
from vaultcollab.phone.wording.headline import headline, subject_of
from vaultcollab.phone.wording.message import compose
from vaultcollab.store.context import Context
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.happenings import UNTELLABLE, Alert, Asked, Push
from vaultcollab.store.journal.outbox import Attempt, Detail, Health, Result
from vaultcollab.store.vault.layout import name_of, original_of
from vaultcollab.words import say

logger = logging.getLogger(__name__)


class Courier:
    def __init__(self, connect: Callable[[Channel], Connector] = connect) -> None:
        self._connect = connect
        self._route = ""  # the channel's, when it was last prepared
        self._connector: Connector | None = None  # kept, as some hold an access token

    def deliver(self, ctx: Context, channel: Channel) -> NextSend | None:
        """Send at most one message. Returns when to call again and why; None if nothing waits."""
        outbox, now = ctx.journal.outbox, ctx.clock()
        if not outbox.pending_count(channel.name):
            return None
        connector = self.prepare(ctx, channel)
        health = health_with(ctx, channel.name, self._route)
        if health.failed_at <= now < health.not_before:  # a failure in the future: the clock was set back
            return NextSend(health.not_before, Hold.BACKOFF)
        if isinstance(connector, Outcome):
            return _record_failure(ctx, channel, Service.limits, health, connector)
        limits = with_overrides(connector.limits, channel)
        due = self._next_send(ctx, channel, limits, as_they_stand(ctx, outbox.pending(channel.name)))
        if not due.events:
            return due
        detail = max(health.detail, Detail.EXCERPTS if channel.excerpts else Detail.TITLES)
        message = self._compose(ctx, channel, tellable(ctx, due.events), limits, detail)
        # Counted before it leaves, so that a crash in mid-send cannot overspend.
        attempt = outbox.add_attempt(channel.name, Attempt(now, True, any(e.urgent for e in due.events)))
        outcome = self._send(ctx, channel, connector, message, due.events)
        if outcome.result in (Result.ACCEPTED, Result.UNCONFIRMED):
            doubt = describe(ctx, outcome) if outcome.result is Result.UNCONFIRMED else ""
            _record_success(ctx, channel, due.events, message, Health(health.url_hash, error=doubt))
            return NextSend(now, Hold.NONE)
        self._connector = None
        if not _uses_quota(outcome.result, limits):
            outbox.discount_attempt(attempt)
        if outcome.result is Result.CLOSED:
            return NextSend(now, Hold.NONE)  # no backoff: from now on, the allowance holds it
        return _record_failure(ctx, channel, limits, health, outcome)

    def prepare(self, ctx: Context, channel: Channel) -> Connector | Outcome:
        """The first call loads apprise, which takes a moment."""
        try:
            resolved = resolve(channel, os.environ)
            if self._connector is None or self._route != resolved.route:
                self._connector, self._route = self._connect(resolved), resolved.route
        except UsageError as error:
            error.language, self._route, self._connector = ctx.config.language, channel.route, None
            return Outcome(Result.MISCONFIGURED, str(error))
        return self._connector

    def try_out(self, ctx: Context, channel: Channel, message: Message) -> Outcome:
        """Send it now, past the outbox."""
        if isinstance(connector := self.prepare(ctx, channel), Outcome):
            return connector
        outcome = self._send(ctx, channel, connector, message, ())
        counts = _uses_quota(outcome.result, connector.limits)
        ctx.journal.outbox.add_attempt(channel.name, Attempt(ctx.clock(), counts, False))
        return outcome

    def _send(
        self,
        ctx: Context,
        channel: Channel,
        connector: Connector,
        message: Message,
        events: Sequence[EventRow],
    ) -> Outcome:
        if connector.limits.refuses_repeats:
            sent_at = datetime.fromtimestamp(ctx.clock()).time().isoformat("milliseconds")
            message = message._replace(body=f"{message.body}\n{sent_at}")
        return connector.send(message)

    def _next_send(
        self, ctx: Context, channel: Channel, limits: Limits, pending: Sequence[EventRow]
    ) -> NextSend:
        outbox, now = ctx.journal.outbox, ctx.clock()
        outbox.rewind(channel.name, now)
        local = time.localtime(now)
        return next_send(
            pending,
            channel,
            limits,
            outbox.attempts(channel.name, now - 2 * DAY),
            outbox.last_pushed(channel.name, now - channel.cooldown),
            now,
            local.tm_hour * 3600 + local.tm_min * 60 + local.tm_sec,
        )

    def _compose(
        self, ctx: Context, channel: Channel, events: Sequence[EventRow], limits: Limits, detail: Detail
    ) -> Message:
        return compose(events, ctx.config, limits, detail)


def _uses_quota(result: Result, limits: Limits) -> bool:
    if limits.counts_refusals:
        return result is not Result.UNREACHABLE
    return result in (Result.ACCEPTED, Result.UNKNOWN, Result.UNCONFIRMED)


def describe(ctx: Context, outcome: Outcome) -> str:
    meaning = ctx.say(f"push.result.{outcome.result}")
    return f"{meaning}: {outcome.answer}" if outcome.answer else meaning


def as_they_stand(ctx: Context, events: Sequence[EventRow]) -> list[EventRow]:
    """A decision that closed while its push waited does not ring, and asks for nothing."""

    def now(event: EventRow) -> EventRow:
        if isinstance(what := event.what, Asked):
            decision = ctx.journal.decisions.get(what.decision)
            if decision is None or decision.ending:
                return event._replace(what=what._replace(is_over=True), urgent=False, excerpt="")
        return event

    return list(map(now, events))


def tellable(ctx: Context, events: Sequence[EventRow]) -> list[EventRow]:
    """All that goes to a phone is masked here, before it is cut to size or escaped."""
    mask = cache(ctx.credentials.reload().mask)
    masked = (_masked(_with_title(ctx, event), mask) for event in events)
    return [_or_its_stand_in(event, ctx.config.language) for event in masked]


def _with_title(ctx: Context, event: EventRow) -> EventRow:
    """An alert has only the path of its note."""
    if not (isinstance(event.what, Alert) and event.path):
        return event
    original = event._replace(path=original_of(event.path))
    note = ctx.journal.index.get(subject_of(original))
    return event._replace(title=note.title if note else name_of(original.path))


def _masked(event: EventRow, mask: Callable[[str], str]) -> EventRow:
    """Every text in it, whatever its field, so that a new kind of event cannot forget one."""

    def hidden(value: object) -> object:
        match value:
            case Enum():
                return value
            case str():
                return mask(value)
            case dict():
                return {name: hidden(each) for name, each in value.items()}
            case list() | tuple():
                return getattr(value, "_make", list)(map(hidden, value))
        return value

    return cast(EventRow, hidden(event))


def _or_its_stand_in(event: EventRow, language: str) -> EventRow:
    """One event that cannot be put into words must not block the channel."""
    try:
        headline(event, language)
    except Exception:
        logger.exception("%s", say(language, "cli.not_told", number=event.seq))
        return event._replace(what=UNTELLABLE)
    return event


def _record_success(
    ctx: Context, channel: Channel, events: Sequence[EventRow], message: Message, health: Health
) -> None:
    journal, now = ctx.journal, ctx.clock()
    traces = list(dict.fromkeys(event.trace for event in events))
    push = EventRow(now, Push(channel.name, len(events), traces), title=message.title)
    with journal.transaction():
        journal.outbox.mark_sent(channel.name, events, now)
        journal.outbox.set_health(channel.name, health)
        journal.events.record(push._replace(trace=traces[0] if len(traces) == 1 else ""))
    logger.info("%s", ctx.say("cli.watch.pushed", channel=channel.name, title=message.title))


def _record_failure(
    ctx: Context, channel: Channel, limits: Limits, health: Health, outcome: Outcome
) -> NextSend:
    health = after_failure(health, outcome, channel, limits, ctx.clock())
    health = health._replace(error=describe(ctx, outcome))
    with ctx.journal.transaction():
        if health.result in (Result.MISCONFIGURED, Result.EXPIRED) and not health.told:
            if not ctx.journal.chats.get(chat_key(channel)).trouble:  # else its listener has told of it
                ctx.alert("channel", channel=channel.name, reason=health.error)
            health = health._replace(told=True)
        ctx.journal.outbox.set_health(channel.name, health)
    logger.warning("%s", ctx.say("cli.watch.not_pushed", channel=channel.name, reason=health.error))
    return NextSend(health.not_before, Hold.BACKOFF)
