"""Seeing that the person gets a reply: a run's last words are one, if it has posted none."""

import os

from vaultcollab.agents.attaching import with_attachments
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.secrets import mask
from vaultcollab.mail import talk
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.chat_replies import Reply
from vaultcollab.mail.post import post
from vaultcollab.processes.environment import passed_secrets
from vaultcollab.store.context import Context
from vaultcollab.store.journal.talk import TalkRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.work.tasks.envelope import has_envelope, without_control
from vaultcollab.work.tasks.leases import without_tokens


def is_talking(ctx: Context, run: RunRow) -> bool:
    """It has been given something from the person's chat."""
    return bool(ctx.journal.talk.given_to(run.id))


def reply_with(ctx: Context, run: RunRow, words: str) -> None:
    """For a turn that has ended well. Without words, the person is told that there were none."""
    journal, words = ctx.journal, without_control(words) if has_envelope(words) else words
    for row in _read_meanwhile(ctx, run):
        journal.talk.give(row.path, row.agent, run.id)
    given = journal.talk.given_to(run.id)
    unanswered = [row for row in given if row.awaits_a_reply]
    parent = journal.index.get(unanswered[-1].path) if unanswered else None
    if parent and words.strip() and not _has_asked(ctx, run):
        text = with_attachments(ctx, run.agent, markup.without_calls(words), (), run=run)
        post(ctx, text, run.agent, USER, None, None, parent)
    elif unanswered and not _has_asked(ctx, run):
        _tell_of_silence(ctx, run, unanswered[-1])
    talk.close(ctx, journal.talk.given_to(run.id))
    for row in given:
        if (note := journal.index.get(row.path)) and note.version == row.version:
            ack_shown(ctx, note, run.agent)


def keep_a_turns_reply(ctx: Context, run_id: str, words: str | None) -> None:
    """Before mail makes the turn go on, after which its last words would be others."""
    if words and (run := ctx.journal.waking.run(run_id)):
        reply_with(ctx, run, masked_output(ctx, run.agent, words))


def masked_output(ctx: Context, agent: str, text: str) -> str:
    wake = ctx.config.wake.get(agent)
    hidden = mask(without_tokens(text), passed_secrets(os.environ, wake.pass_env if wake else ()))
    return ctx.credentials.reload().mask_excerpt(hidden)


def after_a_broken_run(ctx: Context, run: RunRow) -> None:
    """What it has not marked as read gets another run. Nothing else would follow from the rest."""
    if dropped := _read_meanwhile(ctx, run):
        _tell_of_silence(ctx, run, dropped[-1])
        talk.close(ctx, dropped)


def _read_meanwhile(ctx: Context, run: RunRow) -> list[TalkRow]:
    rows = ctx.journal.talk.awaiting_a_reply(run.agent)
    concerning = (row for row in rows if row.run == run.id or row.at >= run.started)
    return [row for row in concerning if not ctx.journal.reading.is_unread(row.path, run.agent)]


def _has_asked(ctx: Context, run: RunRow) -> bool:
    """Its question is then its reply, and stays the last message, so that a bare answer counts."""
    asked = (row for row in ctx.journal.decisions.open() if row.is_a_question and row.agent == run.agent)
    return any(row.opened_at >= run.started for row in asked)


def _tell_of_silence(ctx: Context, run: RunRow, row: TalkRow) -> None:
    key = "chat.no_reply.at_the_desk" if run.is_an_open_chats else "chat.no_reply"
    with ctx.writing():
        talk.tell_the_chat(ctx, row, Reply(ctx.say(key, agent=run.agent), row.path))
