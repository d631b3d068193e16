"""Acting on each stored message exactly once, in the order in which they came."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import explain, skipping
from vaultcollab.format.config.model import Channel
from vaultcollab.format.names import USER
from vaultcollab.phone.chat.actions import perform, reply_if_it_was_done, what_is_next
from vaultcollab.phone.chat.replies import Reply, joined, queue_reply
from vaultcollab.phone.chat.understanding.message import understand
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Action, ActionKind, Content, MessageRow
from vaultcollab.writer.writes import has_written, once

logger = logging.getLogger(__name__)

_A_SEND_TAKES = 3  # seconds, for which a message waits to learn what a push on its way has carried
_LOOK_AGAIN = 0.02
_GONE = Channel("", "", excerpts=False)  # stands for one that has left the configuration


def handle_next(ctx: Context) -> float | None:
    """Returns when to call again; None if nothing waits."""
    journal, now = ctx.journal, ctx.clock()
    standing = journal.scan_state.get()
    if standing.missing or not standing.scanned:
        return None
    channels = {chat_key(each): each for each in ctx.config.channels.values()}
    if (message := journal.chat_messages.next_waiting(channels)) is None:
        return None
    is_fresh = now < message.heard_at + _A_SEND_TAKES
    if is_fresh and journal.chats.is_sending(message.chat, since=now - _A_SEND_TAKES):
        return now + _LOOK_AGAIN
    channel = channels.get(message.chat, _GONE)
    with skipping(channel.name):
        run_pass(ctx, scan=None)  # what was typed in a note came first
    before, is_a_repeat = journal.events.latest_seq(), bool(message.actions)
    replies: list[Reply | None] = []
    with _told_if_it_fails(ctx, channel, replies):
        message = message._replace(actions=message.actions or understand(ctx, message))
        journal.chat_messages.put(message)
    for position, action in enumerate(message.actions):
        occasion = f"chat:{message.chat}:{message.id}" + f":{position}" * bool(position)
        with _told_if_it_fails(ctx, channel, replies):
            replies.append(_carry_out(ctx, channel, action, occasion, is_a_repeat=is_a_repeat))
    said = list(filter(None, (*replies, what_is_next(ctx, message.actions))))
    with journal.transaction():
        journal.chat_messages.put(_finished(message))
        if said and channel is not _GONE:
            queue_reply(ctx, channel.name, joined(said))
            reply_says_it_all = all(action.kind is not ActionKind.CHECK for action in message.actions)
            if reply_says_it_all:
                journal.outbox.spare(channel.name, journal.events.by_after(USER, before), now)
    return now


@contextmanager
def _told_if_it_fails(ctx: Context, channel: Channel, replies: list[Reply | None]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # it must not hold up the messages after it
        failure = explain(error, ctx.config.language)
        logger.warning("%s: %s", channel.name, failure, exc_info=error)
        replies.append(Reply(ctx.say("chat.failed", reason=failure.message)))


def _carry_out(
    ctx: Context, channel: Channel, action: Action, occasion: str, *, is_a_repeat: bool
) -> Reply | None:
    if action.kind is ActionKind.CHECK:  # whatever a scan writes is not this message's doing
        return perform(ctx, channel, action)
    if is_a_repeat and (reply := reply_if_it_was_done(ctx, action, has_written=has_written(ctx, occasion))):
        return reply
    with once(occasion):
        return perform(ctx, channel, action)


def _finished(message: MessageRow) -> MessageRow:
    """The journal keeps the person's words only while a later message may need them."""
    actions = [each if each.kind is ActionKind.OFFER else each._replace(words="") for each in message.actions]
    text = message.text if message.content is Content.TAP else ""
    return message._replace(is_done=True, actions=actions, text=text, selection="")
