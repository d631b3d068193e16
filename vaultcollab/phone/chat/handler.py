"""Acting on each stored message exactly once. Only one that waits for its files is overtaken."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import explain, skipping
from vaultcollab.format.config.model import Channel
from vaultcollab.format.names import USER
from vaultcollab.mail.chat_replies import Reply, joined, queue_reply
from vaultcollab.phone.chat.actions import perform, reply_if_it_was_done, what_is_next
from vaultcollab.phone.chat.captions import BESIDE, Batch, batches_in, stands_alone, takes_files
from vaultcollab.phone.chat.conversation import Origin, remember
from vaultcollab.phone.chat.understanding.message import understand, understand_files
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import (
    Action,
    ActionKind,
    ChatFile,
    Content,
    FileKind,
    MessageRow,
)
from vaultcollab.writer.writes import has_written, once

logger = logging.getLogger(__name__)

_A_SEND_TAKES = 3  # seconds, for which a message waits to learn what a push on its way has carried
_LOOK_AGAIN = 0.02
_A_DOWNLOAD_TAKES = 10
_FOR_AN_AGENT = (
    *(ActionKind.MESSAGE, ActionKind.ANNOUNCE, ActionKind.ATTACH, ActionKind.TASK),
    *(ActionKind.REMARK, ActionKind.ASIDE, ActionKind.ANSWER),
)
_GONE = Channel("", "", excerpts=False)  # stands for one that has left the configuration


def handle_next(ctx: Context) -> float | None:
    """Returns when to call again; None if nothing waits, or only for a download."""
    standing = ctx.journal.scan_state.get()
    if standing.missing or not standing.scanned:
        return None
    channels = {chat_key(each): each for each in ctx.config.channels.values()}
    waiting = ctx.journal.chat_messages.waiting(channels)
    moments, held_up = [], set[str]()
    for message in sorted(
        waiting, key=lambda each: bool(each.files)
    ):  # words first, as they take files along
        channel = channels.get(message.chat, _GONE)
        if _may_cross_a_push(ctx, message):
            return ctx.clock() + _LOOK_AGAIN
        if message.files:
            due = _handle_files(ctx, channel, message)
        else:
            due = _handle_words(ctx, channel, message, is_behind_another=message.chat in held_up)
            held_up.add(message.chat)
        if due is None:
            return ctx.clock()
        moments.append(due)
    return min((moment for moment in moments if moment < math.inf), default=None)


def _may_cross_a_push(ctx: Context, message: MessageRow) -> bool:
    now = ctx.clock()
    is_fresh = now < message.heard_at + _A_SEND_TAKES
    return is_fresh and ctx.journal.chats.is_sending(message.chat, since=now - _A_SEND_TAKES)


def _handle_words(
    ctx: Context, channel: Channel, message: MessageRow, *, is_behind_another: bool
) -> float | None:
    """Like the next, it returns None once it is done, or else until when it waits."""
    is_a_repeat, failures = bool(message.actions), list[Reply | None]()
    with skipping(channel.name):
        run_pass(ctx, scan=None)  # what was typed in a note came first
    if not message.actions:
        with _told_if_it_fails(ctx, channel, failures):
            message = message._replace(
                actions=understand(ctx, message, has_files=bool(_batches_of(ctx, message)))
            )
            ctx.journal.chat_messages.set_actions(message)
    takes = takes_files(message.actions)
    batches = _batches_of(ctx, message) if takes else []
    goes_on_talking = any(
        action.kind is ActionKind.MESSAGE and not action.names for action in message.actions
    )
    if takes and is_behind_another and goes_on_talking:
        return math.inf
    for batch in batches:
        if due := _wait_for(ctx, channel, batch, batch.complete_at):
            return due
    with_files = [each for batch in batches for each in batch.messages]
    quoted = ctx.journal.chat_messages.quoted_by(message) if takes else []
    files = [file for each in with_files for file in each.files if not (each.is_done and stands_alone(file))]
    files += (file for each in quoted for file in each.files if file.path and file not in files)
    _act(ctx, Origin(channel, message, files), with_files, failures, is_a_repeat=is_a_repeat)
    return None


def _handle_files(ctx: Context, channel: Channel, message: MessageRow) -> float | None:
    """Those that no words have taken along."""
    batch = next(
        each for each in _batches_around(ctx, message) if message.seq in (m.seq for m in each.messages)
    )
    batch = batch._replace(messages=[each for each in batch.messages if not each.is_done])
    if batch.words and not batch.words.is_done:
        return math.inf
    if due := _wait_for(ctx, channel, batch, batch.due_at):
        return due
    failures: list[Reply | None] = []
    if not message.actions and any(file.path for file in batch.files):
        with _told_if_it_fails(ctx, channel, failures):
            message = message._replace(actions=understand_files(ctx, message, batch.words))
            ctx.journal.chat_messages.set_actions(message)
    _act(ctx, Origin(channel, message, batch.files), batch.messages, failures, is_a_repeat=False)
    return None


def _batches_around(ctx: Context, message: MessageRow) -> Iterator[Batch]:
    return batches_in(ctx.journal.chat_messages.written_around(message, 5 * BESIDE))


def _batches_of(ctx: Context, words: MessageRow) -> list[Batch]:
    return [batch for batch in _batches_around(ctx, words) if batch.words and batch.words.seq == words.seq]


def _wait_for(ctx: Context, channel: Channel, batch: Batch, due: float) -> float:
    """0 if there is no need to. The person hears once of a download that takes long."""
    now, last = ctx.clock(), batch.messages[-1]
    if batch.is_fetched:
        return due if last.heard_at <= now < due else 0  # the clock may have been set back
    if now < last.heard_at + _A_DOWNLOAD_TAKES:
        return last.heard_at + _A_DOWNLOAD_TAKES
    with ctx.journal.transaction():
        if channel is not _GONE and ctx.journal.events.first_time(f"fetching:{batch.messages[0].seq}", now):
            queue_reply(ctx, channel.name, Reply(ctx.say("chat.file.fetching")))
    return math.inf


def _act(
    ctx: Context,
    origin: Origin,
    with_files: Sequence[MessageRow],
    replies: list[Reply | None],
    *,
    is_a_repeat: bool,
) -> None:
    (channel, message, files), journal = origin, ctx.journal
    before, note = journal.events.latest_seq(), ""
    for position, action in enumerate(message.actions):
        occasion = f"chat:{message.chat}:{message.id}" + f":{position}" * bool(position)
        with _told_if_it_fails(ctx, channel, replies), _lock_for(ctx, action):
            replies.append(_carry_out(ctx, origin, action, occasion, is_a_repeat=is_a_repeat))
            note = (remember(ctx, origin, action, occasion) if action.kind in _FOR_AN_AGENT else "") or note
    said = list(filter(None, (*replies, *_about_files(ctx, files), what_is_next(ctx, message.actions))))
    with journal.transaction():
        for each in (*with_files, message):
            journal.chat_messages.put(_finished(each, note or each.note))
        if said and channel is not _GONE:
            queue_reply(ctx, channel.name, joined(said))
            reply_says_it_all = all(action.kind is not ActionKind.CHECK for action in message.actions)
            if reply_says_it_all:
                journal.outbox.spare(channel.name, journal.events.by_after(USER, before), ctx.clock())


def _lock_for(ctx: Context, action: Action) -> AbstractContextManager[None]:
    """So that no agent is woken for the person's words before we have noted whose they are."""
    return ctx.writing() if action.kind in _FOR_AN_AGENT else nullcontext()


def _about_files(ctx: Context, files: Sequence[ChatFile]) -> Iterator[Reply]:
    if any(file.path and file.kind is FileKind.VOICE for file in files):
        yield Reply(ctx.say("chat.file.no_transcript"))
    yield from (Reply(file.failure) for file in files if file.failure)


@contextmanager
def _told_if_it_fails(ctx: Context, channel: Channel, replies: list[Reply | None]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # it must not hold up the messages after it
        failure = explain(error, ctx.config.language)
        logger.warning("%s: %s", channel.name, failure, exc_info=error)
        replies.append(Reply(ctx.say("chat.failed", reason=failure.message)))


def _carry_out(
    ctx: Context, origin: Origin, action: Action, occasion: str, *, is_a_repeat: bool
) -> Reply | None:
    if action.kind is ActionKind.CHECK:  # whatever a scan writes is not this message's doing
        return perform(ctx, origin, action)
    if is_a_repeat and (reply := reply_if_it_was_done(ctx, action, has_written=has_written(ctx, occasion))):
        return reply
    with once(occasion):
        return perform(ctx, origin, action)


def _finished(message: MessageRow, note: str) -> MessageRow:
    """The journal keeps the person's words only while a later message may need them."""
    actions = [each if each.kind is ActionKind.OFFER else each._replace(words="") for each in message.actions]
    text = message.text if message.content is Content.TAP else ""
    return message._replace(is_done=True, actions=actions, text=text, selection="", note=note)
