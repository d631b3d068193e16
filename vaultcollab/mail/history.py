"""The history: changes, pushes, claims and runs, in order."""

from dataclasses import dataclass
from typing import Any

from vaultcollab.context import Context
from vaultcollab.errors import UsageError
from vaultcollab.notes.entry import utc


@dataclass(frozen=True)
class Event:
    seq: int
    at: str
    kind: str
    path: str
    target: str
    title: str
    actor: str
    trace: str
    text: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class History:
    events: list[Event]


def history(ctx: Context, trace: str | None, limit: int) -> History:
    if limit < 0:
        raise UsageError("usage.negative", what="limit")
    rows = ctx.journal.events.history(trace.strip().lower() if trace else None, min(limit, 2**31))
    return History(
        [
            Event(e.seq, utc(e.at), e.kind, e.path, e.target, e.title, e.actor, trace or e.trace, e.excerpt, {**e.detail})
            for e in rows
        ]
    )
