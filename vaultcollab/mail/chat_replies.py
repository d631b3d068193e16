"""What is said back in a chat. It waits in the outbox as an event, and leaves like any push."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.names import new_trace, safe_file_name
from vaultcollab.format.text import one_line
from vaultcollab.mail.attachments import given_name
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Attached, Replied
from vaultcollab.store.journal.events import EventRow

_WORTH_A_FILE = 6000  # characters


class Reply(NamedTuple):
    text: str
    path: str = ""  # of the note that a quote of it replies to
    decisions: Sequence[str] = ()  # the ids of those that it names
    presents: bool = False  # it shows one whole, as its push does
    agent: str | None = None  # whose words they are, if not ours
    files: Sequence[str] = ()  # the paths of those that follow it
    continues: str = ""  # the key of the push whose rest it is


def joined(replies: Sequence[Reply]) -> Reply:
    """One message gets one reply, which repeats nothing but what it shows whole. Pure."""
    if len(replies) == 1:
        return replies[0]
    lines: list[str] = []
    for reply in replies:
        lines += [line for line in reply.text.split("\n") if reply.presents or line not in lines]
    paths = {reply.path for reply in replies} - {""}
    decisions = dict.fromkeys(decision for reply in replies for decision in reply.decisions)
    return Reply("\n".join(lines), paths.pop() if len(paths) == 1 else "", list(decisions))


def queue_reply(ctx: Context, channel: str, reply: Reply) -> None:
    """Call in a transaction. One of many pages comes as a file too."""
    text, note = ctx.credentials.reload().mask(reply.text), ctx.journal.index.get(reply.path)
    event = EventRow(
        ctx.clock(),
        Replied(channel, reply.decisions, reply.presents, reply.agent),
        reply.path,
        title=one_line(text.partition("\n")[0]),
        trace=note.trace if note else new_trace(),
        excerpt=text,
    )
    event = event._replace(seq=ctx.journal.events.record(event))
    ctx.journal.outbox.add(channel, event.seq)
    ctx.journal.chats.drop_rest(reply.continues)
    if len(text) > _WORTH_A_FILE and not text.startswith(ctx.say("chat.continued")):
        _queue_file(ctx, channel, event, Attached(f"{safe_file_name(event.title, 30)}.txt", "", event.seq))
    queue_files(ctx, channel, event, reply.files)


def queue_files(ctx: Context, channel: str, after: EventRow, paths: Sequence[str]) -> None:
    for path in paths:
        _queue_file(ctx, channel, after._replace(excerpt=""), Attached(given_name(path), path, after.seq))


def _queue_file(ctx: Context, channel: str, after: EventRow, file: Attached) -> None:
    if (settings := ctx.config.channels.get(channel)) and settings.excerpts:
        event = EventRow(
            ctx.clock(), file, after.path, None, file.name, trace=after.trace, excerpt=after.excerpt
        )
        ctx.journal.outbox.add(channel, ctx.journal.events.record(event))
