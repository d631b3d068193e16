"""What an agent has not read. Listing never marks anything."""

from dataclasses import dataclass

from vaultcollab.errors import UsageError
from vaultcollab.store.context import Context

PAGE = 20


@dataclass(frozen=True)
class UnreadNote:
    path: str
    target: str
    title: str
    version: str


@dataclass(frozen=True)
class Inbox:
    agent: str
    total: int
    notes: list[UnreadNote]


def list_inbox(ctx: Context, agent: str, limit: int = PAGE) -> Inbox:
    if limit < 0:
        raise UsageError("usage.negative", what="limit")
    total = ctx.journal.reading.unread_count(agent)
    rows = ctx.journal.reading.unread(agent, min(limit, total))
    return Inbox(
        agent, total, [UnreadNote(row.path, row.target.value, row.title, row.version) for row in rows]
    )
