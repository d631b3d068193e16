"""What an action says back. It waits in the outbox as an event, and leaves as a `Message` like any push."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.names import new_trace
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Replied
from vaultcollab.store.journal.events import EventRow


class Reply(NamedTuple):
    text: str
    path: str = ""  # of the note that a quote of it replies to
    decisions: Sequence[str] = ()  # the ids of those that it names
    presents: bool = False  # it shows one whole, as its push does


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
    """Call in a transaction."""
    text, note = ctx.credentials.reload().mask(reply.text), ctx.journal.index.get(reply.path)
    title, trace = one_line(text.partition("\n")[0]), note.trace if note else new_trace()
    event = EventRow(
        ctx.clock(),
        Replied(channel, reply.decisions, reply.presents),
        reply.path,
        title=title,
        trace=trace,
        excerpt=text,
    )
    ctx.journal.outbox.add(channel, ctx.journal.events.record(event))
