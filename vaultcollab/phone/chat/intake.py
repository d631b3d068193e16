"""Storing what the person has sent, before the service is told that it has arrived."""

import os
import re
from collections.abc import Collection, Sequence

from vaultcollab.attention.todo import as_event
from vaultcollab.format.config.model import Channel
from vaultcollab.format.secrets import MASK
from vaultcollab.format.text import one_line
from vaultcollab.phone.chat.understanding.phrases import Form, numbered_parts, parse
from vaultcollab.phone.outbox.buttons import tap_in
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.phone.transport.messages import Heard, Incoming
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Action, ActionKind, Content, MessageRow, Part, Refusal
from vaultcollab.store.journal.chats import ChatRow
from vaultcollab.store.journal.outbox import Result
from vaultcollab.store.vault.credentials import channel_secrets

LONGEST_TEXT = 16 * 1024  # bytes
MOST_A_MINUTE = 30  # by when they were written, since a night's messages arrive at once

_LONGEST = 256 * 1024  # bytes

# Telegram Desktop cuts at the best break in the second half of a message, and drops the space there.
_SHORTEST_SHARE = 0.48
_OVER_ONE_MESSAGE = 0.97
_QUIET_FOR = 2  # seconds by the service's clock, which counts whole ones
_GIVEN_UP_AFTER = 5  # by ours


def store_messages(ctx: Context, channel: Channel, resolved: Channel, heard: Heard) -> list[Incoming]:
    """Returns those that are new. Of a stranger's message or a forged button, nothing is kept."""
    journal, key = ctx.journal, chat_key(channel)
    theirs = (message for message in heard.messages if message.sender == resolved.person)
    genuine = [each for each in theirs if each.content is not Content.TAP or tap_in(each.text, channel)]
    known, paste = journal.chats.get(key), journal.chat_messages.open_paste(key)
    if not genuine and paste and has_ended(paste, heard.at, ctx.clock()):
        journal.chat_messages.put(paste._replace(last_part=None))
    if not genuine and (known.cursor, known.trouble) == (heard.cursor, ""):
        return []
    secrets = channel_secrets((resolved, *ctx.config.channels.values()), os.environ, shortest=1)
    with journal.database.durable_transaction():
        chat, now, new = journal.chats.get(key), ctx.clock(), []
        for message in genuine:
            if not journal.chat_messages.has(key, message.id):
                row = _as_row(message, channel, secrets, now)
                _store(ctx, chat, row, message, secrets)
                context = message.context or chat.context
                chat = chat._replace(context=context, written_at=row.written_at, heard_at=now, refusals=0)
                new.append(message)
        journal.chats.put(chat._replace(cursor=heard.cursor, trouble=""))
        if new:
            _send_what_was_held(ctx, channel)
    return new


def _store(ctx: Context, chat: ChatRow, row: MessageRow, message: Incoming, secrets: Collection[str]) -> None:
    """As the next part of a paste, or else as a message of its own."""
    table, part = ctx.journal.chat_messages, Part(message.share, row.written_at, row.heard_at)
    paste = table.open_paste(chat.key)
    if paste and row.content is not Content.TAP and not _is_an_order(ctx, row):
        if not message.files and goes_on(paste, row, part, ctx.config.agents):
            longer = extended(paste, row.text, part)
            table.put(longer._replace(text=_without(secrets, longer.text)))
            table.put(row._replace(text="", selection="", is_done=True))  # for its id, should it come again
            return
        table.put(paste._replace(last_part=None))
    if refusal := _refusal_of(ctx, chat, row, message):
        table.put(row._replace(actions=[refusal]))
        return
    if row.content is not Content.FILES:
        table.put(row._replace(last_part=if_more_may_follow(part)))
        row = row._replace(id=f"{row.id}/files", content=Content.FILES, text="", quotes="", selection="")
    if message.files:  # apart from their caption, which may be a stop that cannot wait for them
        table.put(row._replace(files=message.files))


def _is_an_order(ctx: Context, row: MessageRow) -> bool:
    """A stop, an answer or a command in one short line, which is taken at once even amid a paste."""
    if row.content is not Content.TEXT or one_line(row.text) != row.text.strip():
        return False
    said = parse(row.text, ctx.config.agents)
    numbers = {decision.number for decision in ctx.journal.decisions.latest_open()}
    is_an_answer = any(part.number in numbers for part in numbered_parts(said.whole, numbers))
    return is_an_answer or said.form in (Form.STOP, Form.CHECK, Form.TODO, Form.HELP, Form.MORE)


def use_up(ctx: Context, channel: Channel, heard: Heard) -> None:
    """A new login starts afresh. What pairing has heard means nothing more, should it come again."""
    key, now = chat_key(channel), ctx.clock()
    with ctx.journal.transaction():
        ctx.journal.chats.put(ChatRow(key, heard.cursor))
        for message in heard.messages:
            ctx.journal.chat_messages.put(
                MessageRow(key, message.id, Content.OTHER, "", 0, now, is_done=True)
            )


def _as_row(message: Incoming, channel: Channel, secrets: Collection[str], now: float) -> MessageRow:
    row = MessageRow(chat_key(channel), message.id, message.content, "", message.at or now, now)
    if message.content is Content.TAP and (tap := tap_in(message.text, channel)):
        return row._replace(text=str(tap.choice), quotes=tap.decision)
    number = re.match(r"#(\d{3,4}) (?!#)", message.quoted_text)
    return row._replace(
        text=_without(secrets, message.text[:LONGEST_TEXT]),
        quotes=message.quotes,
        quoted_number=int(number[1]) if number else 0,
        quoted_at=message.quoted_at,
        selection=_without(secrets, message.selection[:LONGEST_TEXT]),
    )


def _without(secrets: Collection[str], text: str) -> str:
    """For the vault. The longest first, as one may be part of another."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text


def _refusal_of(ctx: Context, chat: ChatRow, row: MessageRow, message: Incoming) -> Action | None:
    """Of a run of messages that are refused for one reason, only the first gets a reply."""
    table, minute_before = ctx.journal.chat_messages, row.written_at - 60
    if row.written_at < chat.unsure_until and row.content is not Content.TAP:
        is_told = table.was_refused(chat.key, Refusal.MAYBE_OLD, 0)
        return Action(ActionKind.IGNORE if is_told else ActionKind.REFUSE, Refusal.MAYBE_OLD)
    if row.content in (Content.TEXT, Content.EDIT) and parse(row.text, ctx.config.agents).form is Form.STOP:
        return None
    if table.taken_between(chat.key, minute_before, row.written_at) >= MOST_A_MINUTE:
        is_told = table.was_refused(chat.key, Refusal.TOO_MANY, minute_before)
        return Action(ActionKind.IGNORE if is_told else ActionKind.REFUSE, Refusal.TOO_MANY, row.text)
    if len(message.text.encode()) > LONGEST_TEXT:
        return Action(ActionKind.REFUSE, Refusal.TOO_LONG, f"{LONGEST_TEXT // 1024} KiB")
    if row.content is Content.EDIT:
        return Action(ActionKind.REFUSE, Refusal.EDITED)
    if row.content is Content.OTHER or not (row.text.strip() or message.files):
        return Action(ActionKind.REFUSE, Refusal.UNSUPPORTED)
    return None


def _send_what_was_held(ctx: Context, channel: Channel) -> None:
    """The person is there, so the service works."""
    journal, key = ctx.journal, chat_key(channel)
    if (health := journal.outbox.health(channel.name)).result not in (None, Result.WAIT, Result.OUT_OF_QUOTA):
        journal.outbox.set_health(channel.name, health._replace(not_before=0))
    for decision in journal.decisions.latest_open():
        is_unconfirmed = [push.message_id for push in journal.chats.naming(key, decision.id)] == [""]
        if is_unconfirmed and journal.events.first_time(f"again:{key}:{decision.id}", ctx.clock()):
            journal.outbox.add(channel.name, journal.events.record(as_event(ctx, decision)))


def if_more_may_follow(part: Part) -> Part | None:
    return part if part.share >= _SHORTEST_SHARE else None


def goes_on(paste: MessageRow, message: MessageRow, part: Part, agents: Sequence[str]) -> bool:
    if (last := paste.last_part) is None or message.content is not paste.content:
        return False
    said = parse(message.text, agents)
    is_another_task = said.form is Form.TASK and message.text.startswith(("@", "＠"))
    return (
        last.share + part.share > _OVER_ONE_MESSAGE
        and abs(part.written_at - last.written_at) <= _QUIET_FOR + 1
        and message.quotes in ("", paste.quotes)
        and not is_another_task
    )


def extended(paste: MessageRow, text: str, part: Part) -> MessageRow:
    """A paste that grows too long is refused whole, so that no agent works on half of it."""
    was_full = paste.last_part is not None and paste.last_part.share >= 1
    has_its_space = paste.text[-1:].isspace() or text[:1].isspace()
    whole = paste.text + ("" if was_full or has_its_space else "\n") + text
    longer = paste._replace(text=whole, last_part=if_more_may_follow(part))
    if paste.actions or len(whole.encode()) > _LONGEST:
        refusal = Action(ActionKind.REFUSE, Refusal.TOO_LONG, f"{_LONGEST // 1024} KiB")
        return longer._replace(text="", actions=[refusal])
    return longer


def has_ended(paste: MessageRow, asked_at: float, now: float) -> bool:
    """After a poll that has brought nothing, which was at `asked_at` by the service's clock."""
    last = paste.last_part
    return not last or asked_at >= last.written_at + _QUIET_FOR or abs(now - last.heard_at) > _GIVEN_UP_AFTER
