"""Delivering to a paired chat: replies first, a decision with its buttons, and a record of each message."""

import logging
import math
import re
import time
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from vaultcollab.attention.headlines import how_to_answer_in_a_chat
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Channel
from vaultcollab.format.text import numbered
from vaultcollab.phone.outbox.allowance import AllowanceWarning, Claim, Window, window_of
from vaultcollab.phone.outbox.budget import Hold, NextSend, rate_allows
from vaultcollab.phone.outbox.buttons import buttons_for
from vaultcollab.phone.outbox.courier import Courier
from vaultcollab.phone.outbox.failures import describe_outcome
from vaultcollab.phone.outbox.health import health_with
from vaultcollab.phone.outbox.sources import source_of
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.connector import Connector, Limits
from vaultcollab.phone.transport.escaping import lines_of_code
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.phone.transport.messages import Button, Message, Outcome
from vaultcollab.phone.urgency import is_a_result
from vaultcollab.phone.wording.fitting import with_room_for
from vaultcollab.phone.wording.headline import gist
from vaultcollab.phone.wording.items import items_of, lead_of, note_of, open_decision_in
from vaultcollab.phone.wording.message import compose, fitting_replies
from vaultcollab.scan.excerpts import whole_text
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chats import ChatRow, PushRow
from vaultcollab.store.journal.decisions import Cause, DecisionRow
from vaultcollab.store.journal.event_details import Attached, Replied
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.outbox import Attempt, Detail, Result

logger = logging.getLogger(__name__)

_MOST_APART = 5  # decisions that each get a message; more of them make one digest
_PASSING = (Result.WAIT, Result.UNREACHABLE, Result.UNKNOWN)
_TRY_BUTTONS_AGAIN = 60
_ENDING = 12  # characters by which the end of a text is known


class ChatCourier(Courier):
    _buttons_at = 0.0  # when to try again to remove some

    def deliver(self, ctx: Context, channel: Channel) -> NextSend | None:
        due = super().deliver(ctx, channel)
        if due and due.hold in (Hold.NONE, Hold.RATE, Hold.BACKOFF):
            return due
        return min(
            filter(None, (due, self._remove_buttons(ctx, channel))), key=lambda each: each.at, default=None
        )

    def _next_send(
        self, ctx: Context, channel: Channel, limits: Limits, pending: Sequence[EventRow]
    ) -> NextSend:
        waits = []
        for group in _in_order(pending):
            if (due := self._next_of(ctx, channel, limits, group)).events:
                return due
            waits.append(due)
        return min(waits, key=lambda each: each.at)

    def _next_of(
        self, ctx: Context, channel: Channel, limits: Limits, pending: Sequence[EventRow]
    ) -> NextSend:
        if isinstance(pending[0].what, Replied):
            channel = channel._replace(quiet_hours=None)  # the person has just written
            longest_footer = max(_possible_footers(ctx, limits), key=limits.cost, default="")
            pending = fitting_replies(pending, with_room_for(longest_footer, limits))
        due = super()._next_send(ctx, channel, limits, pending)
        if not due.events:
            return due
        if (window := _window(ctx, channel, limits)) is None:
            return due._replace(events=_with_one_decision(due.events))
        now = ctx.clock()
        at = window.allows_at(now, channel.gather, _claim_of(due.events))
        if not window.is_open(now):
            self._tell_of_closing(ctx, channel, due.events)
        hold = Hold.GATHERING if at < math.inf and window.is_open(now) else Hold.ALLOWANCE
        return due if at <= now else NextSend(at, hold)

    def _compose(
        self, ctx: Context, channel: Channel, events: Sequence[EventRow], limits: Limits, detail: Detail
    ) -> Message:
        window = _window(ctx, channel, limits)
        footer = _footer(
            ctx, window.warning(ctx.clock(), _files_after(ctx, channel, events)) if window else None
        )
        calls = [row.excerpt for row in _decisions_in(ctx, events) if row.is_a_permission]
        message = compose(events, ctx.config, limits, detail, footer=footer, code=calls)
        if detail is Detail.EXCERPTS and (whole := _whole_of_what_is_cut(ctx, message, events)):
            footer = f"\n{ctx.say('chat.more.whole')}{footer}"
            message = compose(events, ctx.config, limits, detail, footer=footer, code=calls)._replace(
                rest=whole
            )
        key = locations.short_hash(
            f"{chat_key(channel)} {[(each.seq, each.at) for each in events]} {message.text}", 32
        )
        return message._replace(buttons=_buttons(ctx, channel, events, detail)[: limits.buttons], key=key)

    def _send(
        self,
        ctx: Context,
        channel: Channel,
        connector: Connector,
        message: Message,
        events: Sequence[EventRow],
    ) -> Outcome:
        journal, key, began = ctx.journal, chat_key(channel), ctx.clock()
        chat = journal.chats.get(key)
        decisions = _named_in(ctx, message, events) or [""]
        invites_any_reply = message.body.endswith(_possible_footers(ctx, connector.limits))
        presents = _presents_a_decision(events) and not invites_any_reply
        push = PushRow(key, message.key or f"{key} {began}", "", note_of(events), began, presents=presents)
        rows = [push._replace(decision=decision, rest=message.rest) for decision in decisions]
        if message.upload:
            rows = _as_part_of(journal.chats.last_sent(key, began), push)
        with journal.transaction():  # beforehand, as the answer can be quicker than the service's receipt
            for row in rows:
                journal.chats.put_push(row)
        left_at = time.monotonic()
        outcome = connector.send(message._replace(context=chat.context))
        took = time.monotonic() - left_at
        with journal.transaction():
            if outcome.result in (Result.ACCEPTED, Result.UNCONFIRMED):
                text = message.text if message.buttons else ""
                for row in rows:
                    journal.chats.put_push(
                        row._replace(
                            dated=outcome.at, message_id=outcome.message_id, above_buttons=text, took=took
                        )
                    )
            else:
                journal.chats.remove_push(push.key)
            _count_refusals(ctx, chat, outcome.result, began)
            if outcome.result is Result.ACCEPTED:
                _note_tool_calls_shown(ctx, key, decisions, message)
            if outcome.result is Result.UNCONFIRMED:
                _tell_others(ctx, channel, "unconfirmed", events)
        return outcome

    def try_out(self, ctx: Context, channel: Channel, message: Message) -> Outcome:
        connector, now = self.prepare(ctx, channel), ctx.clock()
        if not isinstance(connector, Outcome) and (window := _window(ctx, channel, connector.limits)):
            if not window.is_open(now):
                return Outcome(Result.CLOSED)  # trying lengthens the penalty
            recent = [each for each in ctx.journal.outbox.attempts(channel.name, now - 60) if each.at <= now]
            time.sleep(max(rate_allows(connector.limits.rates, recent) - now, 0))  # and a burst earns one
        return super().try_out(ctx, channel, message)

    def _tell_of_closing(self, ctx: Context, channel: Channel, held: Sequence[EventRow]) -> None:
        health = health_with(ctx, channel.name, self._route)
        error = describe_outcome(ctx, Outcome(Result.CLOSED))
        with ctx.journal.transaction():
            if health.error != error:
                ctx.journal.outbox.set_health(
                    channel.name, health._replace(error=error, result=Result.CLOSED)
                )
            _tell_others(ctx, channel, "closed", held)

    def _remove_buttons(self, ctx: Context, channel: Channel) -> NextSend | None:
        """From one message whose decision has closed."""
        journal, now = ctx.journal, ctx.clock()
        idle = journal.chats.with_idle_buttons(chat_key(channel))
        if not idle or not isinstance(chat := self.prepare(ctx, channel), ChatConnector):
            return None
        attempts = journal.outbox.attempts(channel.name, now - 60)
        if now < (at := max(self._buttons_at, rate_allows(chat.limits.rates, attempts))):
            return NextSend(at, Hold.RATE)
        journal.outbox.add_attempt(channel.name, Attempt(now, False, False))
        try:
            chat.remove_buttons(idle[0].message_id or "", idle[0].above_buttons)
        except ServiceError as error:
            logger.info("%s: %s", channel.name, describe_outcome(ctx, error.outcome))
            if error.outcome.result in _PASSING:  # else the message is too old, or has been deleted
                self._buttons_at = now + max(error.outcome.wait, _TRY_BUTTONS_AGAIN)
                return NextSend(self._buttons_at, Hold.RATE)
        journal.chats.put_push(idle[0]._replace(above_buttons=""))
        return NextSend(now, Hold.NONE)


def _in_order(pending: Sequence[EventRow]) -> Iterator[Sequence[EventRow]]:
    """Replies first. An agent's goes alone, so that a quote of it is for that agent."""
    replies = [event._replace(urgent=True) for event in pending if isinstance(event.what, Replied)]
    for is_an_agents, alike in groupby(replies, key=_is_an_agents_reply):
        yield list(islice(alike, 1 if is_an_agents else None))
    if others := [event for event in pending if not isinstance(event.what, Replied)]:
        yield others


def _is_an_agents_reply(event: EventRow) -> bool:
    return isinstance(event.what, Replied) and bool(event.what.agent)


def _claim_of(events: Sequence[EventRow]) -> Claim:
    if isinstance(events[0].what, Attached):
        return Claim.FILE
    told = [item.event for item in items_of(events)]
    if _is_an_agents_reply(events[0]) or (told and all(map(is_a_result, told))):
        return Claim.AGENTS_REPLY
    return Claim.URGENT if any(event.urgent for event in events) else Claim.ROUTINE


def _files_after(ctx: Context, channel: Channel, events: Sequence[EventRow]) -> int:
    numbers, pending = {event.seq for event in events}, ctx.journal.outbox.pending(channel.name)
    return sum(isinstance(each.what, Attached) and each.what.follows in numbers for each in pending)


def _whole_of_what_is_cut(ctx: Context, message: Message, events: Sequence[EventRow]) -> str:
    """Of the item that leads a push. Empty if that shows the end of its text."""
    lead = lead_of(items_of(events)) if "…" in message.text else None
    if lead is None or not gist(lead.event):
        return ""
    with skipping(lead.event.path):
        whole = whole_text(source_of(ctx, lead.event), ctx.credentials.reload())
        if "".join(whole.split())[-_ENDING:] not in "".join(message.text.split()):
            asked = open_decision_in(lead.event)
            how = how_to_answer_in_a_chat(asked, ctx.config.language) if asked else ""
            return "\n".join(filter(None, (message.title, whole, asked and numbered(asked.options), how)))
    return ""


def _as_part_of(before: Sequence[PushRow], file: PushRow) -> list[PushRow]:
    """A file that follows its message at once is for the same decision, if that had one."""
    same = [row for row in before if row.path == file.path]
    return [file._replace(decision=row.decision, presents=row.presents) for row in same] or [file]


def _window(ctx: Context, channel: Channel, limits: Limits) -> Window | None:
    if limits.allowance is None:
        return None
    chat = ctx.journal.chats.get(chat_key(channel))
    return window_of(chat, limits.allowance, ctx.journal.outbox.attempts(channel.name, chat.heard_at - 1))


def _count_refusals(ctx: Context, before: ChatRow, result: Result, began: float) -> None:
    """`before` is how the chat stood when the send began."""
    chats = ctx.journal.chats
    latest = chats.get(before.key)
    if result is Result.ACCEPTED and latest.refusals:
        chats.put(latest._replace(refusals=0))
    if result is Result.CLOSED and latest.heard_at == before.heard_at:  # else it is open again
        chats.put(latest._replace(closed_at=max(began, before.heard_at), refusals=latest.refusals + 1))


def _footer(ctx: Context, warning: AllowanceWarning | None) -> str:
    return f"\n\n{ctx.say(f'chat.allowance.{warning}')}" if warning else ""


def _possible_footers(ctx: Context, limits: Limits) -> tuple[str, ...]:
    return tuple(_footer(ctx, warning) for warning in AllowanceWarning) if limits.allowance else ()


def _with_one_decision(events: Sequence[EventRow]) -> Sequence[EventRow]:
    asking = list(filter(open_decision_in, events))
    return events if len(asking) > _MOST_APART else [event for event in events if event not in asking[1:]]


def _buttons(ctx: Context, channel: Channel, events: Sequence[EventRow], detail: Detail) -> list[Button]:
    asking = list(filter(None, map(open_decision_in, events)))
    if len(asking) != 1 or detail is Detail.COUNTS:
        return []
    if detail is Detail.TITLES and kind_of(asking[0]).asks is DecisionKind.QUESTION:
        return []  # their labels are a note's text
    return buttons_for(asking[0], channel, ctx.config.language)


def _presents_a_decision(events: Sequence[EventRow]) -> bool:
    is_shown = len(events) == 1 and isinstance(events[0].what, Replied) and events[0].what.presents
    return is_shown or any(map(open_decision_in, events))


def _decisions_in(ctx: Context, events: Sequence[EventRow]) -> list[DecisionRow]:
    meant = [asked.decision for asked in map(open_decision_in, events) if asked]
    meant += [each for event in events if isinstance(event.what, Replied) for each in event.what.decisions]
    return list(filter(None, map(ctx.journal.decisions.get, dict.fromkeys(meant))))


def _named_in(ctx: Context, message: Message, events: Sequence[EventRow]) -> list[str]:
    """The decisions whose numbers it shows. A digest may only count some."""
    numbers = set(re.findall(r"#(\d+)", message.text))
    return [row.id for row in _decisions_in(ctx, events) if str(row.number) in numbers]


def _note_tool_calls_shown(ctx: Context, chat: str, decisions: Sequence[str], message: Message) -> None:
    """Judged by what was really sent, as a digest or a small `max_size` cuts it."""
    for row in filter(None, map(ctx.journal.decisions.get, decisions)):
        if row.cause == Cause.TOOL and lines_of_code(message.body, [row.excerpt]):
            ctx.journal.permissions.mark_shown(row.id, chat)


def _tell_others(ctx: Context, channel: Channel, why: str, events: Sequence[EventRow]) -> None:
    """Once for each decision, though one alert names all that are new."""
    first_time, now = ctx.journal.events.first_time, ctx.clock()
    asking = filter(None, map(open_decision_in, events))
    new = [
        f"#{asked.number}"
        for asked in asking
        if first_time(f"{why}:{chat_key(channel)}:{asked.decision}", now)
    ]
    if new:
        ctx.alert(f"chat_{why}", channel=channel.name, numbers=" ".join(new))
