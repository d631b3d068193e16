"""Delivering one channel's outbox. At least once: a message is marked only after it was accepted."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import cast

from vaultcollab.errors import UsageError, VaultcollabError, explain
from vaultcollab.format.config.model import Channel
from vaultcollab.mail.chat_replies import Reply, queue_reply
from vaultcollab.phone.connectors import connect, resolve, with_overrides
from vaultcollab.phone.outbox.budget import Hold, NextSend, next_send
from vaultcollab.phone.outbox.failures import PASSING, after_failure, describe_outcome
from vaultcollab.phone.outbox.health import health_with
from vaultcollab.phone.outbox.preparation import as_they_stand, masked_for_a_phone
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.phone.transport.connector import DAY, DEFAULT_LIMITS, Connector, Limits
from vaultcollab.phone.transport.messages import Message, Outcome
from vaultcollab.phone.wording.headline import headline
from vaultcollab.phone.wording.message import compose
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Alert, Attached, Push
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Attempt, Detail, Health, Result

logger = logging.getLogger(__name__)

_TAKEN = (Result.ACCEPTED, Result.UNCONFIRMED)
_PAUSES_FOR_A_FILE = (5, 60)  # seconds before its second try, and its third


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
            return _record_failure(ctx, channel, DEFAULT_LIMITS, health, connector)
        limits = with_overrides(connector.limits, channel)
        pending = as_they_stand(ctx, outbox.pending(channel.name))
        texts = [event for event in pending if not isinstance(event.what, Attached)]
        due = self._next_send(ctx, channel, limits, texts) if texts else None
        if due and due.events:
            return self._deliver_text(ctx, channel, connector, health, due.events)
        file_due = self._next_file(ctx, channel, limits, pending)
        if file_due and file_due.events:
            return self._deliver_file(ctx, channel, connector, file_due.events[0])
        return min(filter(None, (due, file_due)), key=lambda each: each.at, default=None)

    def _deliver_text(
        self, ctx: Context, channel: Channel, connector: Connector, health: Health, events: Sequence[EventRow]
    ) -> NextSend:
        limits, now = with_overrides(connector.limits, channel), ctx.clock()
        detail = max(health.detail, Detail.EXCERPTS if channel.excerpts else Detail.TITLES)
        message = self._compose(ctx, channel, masked_for_a_phone(ctx, events), limits, detail)
        outcome = self._attempt(ctx, channel, connector, message, events)
        if outcome.result in _TAKEN:
            doubt = describe_outcome(ctx, outcome) if outcome.result is Result.UNCONFIRMED else ""
            _record_success(ctx, channel, events, message, Health(health.url_hash, error=doubt))
        if outcome.result in (*_TAKEN, Result.CLOSED):  # no backoff for that: the allowance holds it now
            return NextSend(now, Hold.NONE)
        return _record_failure(ctx, channel, limits, health, outcome)

    def _attempt(
        self,
        ctx: Context,
        channel: Channel,
        connector: Connector,
        message: Message,
        events: Sequence[EventRow],
    ) -> Outcome:
        """It is counted before it leaves, so that a crash in mid-send cannot overspend."""
        outbox, is_urgent = ctx.journal.outbox, any(event.urgent for event in events)
        attempt = outbox.add_attempt(channel.name, Attempt(ctx.clock(), True, is_urgent))
        outcome = self._send(ctx, channel, connector, message, events)
        if message.upload:  # which arrives long after it has left
            outbox.redate_attempt(attempt, ctx.clock())
        if outcome.result not in _TAKEN:
            self._connector = None
            if not _uses_quota(outcome.result, connector.limits):
                outbox.discount_attempt(attempt)
        return outcome

    def _next_file(
        self, ctx: Context, channel: Channel, limits: Limits, pending: Sequence[EventRow]
    ) -> NextSend | None:
        """A file waits for the message that names it, which has kept to the quiet hours."""
        unsent = {event.seq for event in pending}
        files = [
            each for each in pending if isinstance(each.what, Attached) and each.what.follows not in unsent
        ]
        if not (limits.largest_file and channel.excerpts):
            ctx.journal.outbox.withdraw(channel.name, files)
            return None
        if files and ctx.clock() < files[0].at <= ctx.clock() + _PAUSES_FOR_A_FILE[-1]:
            return NextSend(files[0].at, Hold.RATE)
        return self._next_send(ctx, channel._replace(quiet_hours=None), limits, files[:1]) if files else None

    def _deliver_file(
        self, ctx: Context, channel: Channel, connector: Connector, event: EventRow
    ) -> NextSend:
        """Its failure is its own, and holds back no text."""
        from vaultcollab.phone.outbox.uploads import as_an_upload

        file, journal = cast(Attached, event.what), ctx.journal
        try:
            with as_an_upload(ctx, file, event.excerpt, connector.limits.largest_file) as upload:
                key = locations.short_hash(f"{channel.name} {event.seq} {event.settled_at}", 32)
                message = Message("", upload.name, is_loud=False, key=key, upload=upload)
                outcome = self._attempt(ctx, channel, connector, message, [event])
        except (VaultcollabError, OSError) as error:
            _give_up_on(ctx, channel, event, explain(error, ctx.config.language).message)
            return NextSend(ctx.clock(), Hold.NONE)
        if outcome.result in _TAKEN:
            sent = message._replace(title=upload.name)
            _record_success(ctx, channel, [event], sent, journal.outbox.health(channel.name))
        elif outcome.result in PASSING and file.failures < len(_PAUSES_FOR_A_FILE):
            later = ctx.clock() + min(
                max(_PAUSES_FOR_A_FILE[file.failures], outcome.wait), _PAUSES_FOR_A_FILE[-1]
            )
            journal.events.put(event._replace(at=later, what=file._replace(failures=file.failures + 1)))
        elif outcome.result is not Result.CLOSED:
            _give_up_on(ctx, channel, event, describe_outcome(ctx, outcome))
        return NextSend(ctx.clock(), Hold.NONE)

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


def _give_up_on(ctx: Context, channel: Channel, event: EventRow, reason: str) -> None:
    file, journal = cast(Attached, event.what), ctx.journal
    alert = Alert("file_not_sent" + ".text" * (not file.file), {"name": file.name, "reason": reason})
    notice = EventRow(ctx.clock(), alert, event.path, trace=event.trace)
    logger.warning("%s", ctx.say("cli.watch.not_pushed", channel=channel.name, reason=reason))
    with journal.transaction():
        journal.outbox.withdraw(channel.name, [event])
        if channel.chat:  # where it must not wait among routine changes
            queue_reply(
                ctx, channel.name, Reply("\n".join(headline(notice, ctx.config.language)), event.path)
            )
        else:
            journal.outbox.add(channel.name, journal.events.record(notice))


def _uses_quota(result: Result, limits: Limits) -> bool:
    if limits.counts_refusals:
        return result is not Result.UNREACHABLE
    return result in (Result.ACCEPTED, Result.UNKNOWN, Result.UNCONFIRMED)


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
    health = health._replace(error=describe_outcome(ctx, outcome))
    with ctx.journal.transaction():
        # Not by `once`, which cannot be reset: after the channel has worked again, a new failure is news.
        if health.result in (Result.MISCONFIGURED, Result.EXPIRED) and not health.told:
            if not ctx.journal.chats.get(chat_key(channel)).trouble:  # else its listener has told of it
                ctx.alert("channel", channel=channel.name, reason=health.error)
            health = health._replace(told=True)
        ctx.journal.outbox.set_health(channel.name, health)
    logger.warning("%s", ctx.say("cli.watch.not_pushed", channel=channel.name, reason=health.error))
    return NextSend(health.not_before, Hold.BACKOFF)
