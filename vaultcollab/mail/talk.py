"""The conversation between the person's chat and an agent: whose words a note holds, and the replies."""

from collections.abc import Sequence

from vaultcollab.mail.attachments import files_shown_in
from vaultcollab.mail.chat_replies import Reply, queue_reply
from vaultcollab.scan.excerpts import whole_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.talk import TalkRow

_A_REPLY_IS_AWAITED = 86400


def is_the_persons_own(ctx: Context, note: NoteRow) -> bool:
    """It came from their paired chat, and nobody has changed it since."""
    return any(row.version == note.version for row in ctx.journal.talk.at(note.path))


def awaits_a_reply(ctx: Context, path: str, agent: str) -> bool:
    row = ctx.journal.talk.get(path, agent)
    return row is not None and row.awaits_a_reply


def note_to_reply_to(ctx: Context, agent: str) -> NoteRow | None:
    """What a post to the person is a reply to, if it does not say."""
    journal = ctx.journal
    runs = (run for run in journal.waking.runs_under_way() if run.agent == agent)
    given = [row for run in runs for row in journal.talk.given_to(run.id)]
    since = ctx.clock() - _A_REPLY_IS_AWAITED
    rows = given or [row for row in journal.talk.awaiting_a_reply(agent) if row.at > since]
    return journal.index.get(rows[-1].path) if rows else None


def send_reply(ctx: Context, agent: str, parent: NoteRow, path: str, text: str) -> None:
    """Call while writing, for the note at `path`. The chat in which the person spoke gets all of it."""
    if not ctx.writable or (row := ctx.journal.talk.get(parent.path, agent)) is None:
        return
    said = ctx.say("chat.entry", who=agent, text=whole_text(text, ctx.credentials.reload()))
    reply = Reply(said, path, agent=agent, files=files_shown_in(ctx, text, path))
    with ctx.journal.transaction():
        close(ctx, ctx.journal.talk.given_to(row.run) if row.run else [])  # one reply is for them all
        ctx.journal.talk.put(row._replace(at=ctx.clock(), awaits_a_reply=False, reply=path))
        if may_show_text(ctx, row):
            tell_the_chat(ctx, row, reply, path)


def may_show_text(ctx: Context, row: TalkRow) -> bool:
    channel = ctx.config.channels.get(row.channel)
    return channel is not None and channel.excerpts


def close(ctx: Context, rows: Sequence[TalkRow]) -> None:
    """They need no reply any more."""
    with ctx.journal.transaction():
        for row in rows:
            ctx.journal.talk.put(row._replace(awaits_a_reply=False))


def tell_the_chat(ctx: Context, row: TalkRow, reply: Reply, in_place_of: str = "") -> None:
    """Call while writing. That chat is then spared the push of the latest change to the note at that path."""
    journal = ctx.journal
    if row.channel in ctx.config.channels:
        with journal.transaction():
            queue_reply(ctx, row.channel, reply)
            changes = journal.events.undispatched_at(in_place_of)[-1:] if in_place_of else []
            journal.outbox.spare(row.channel, changes, ctx.clock())
