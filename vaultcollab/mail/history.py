"""The history: changes, pushes, claims and runs, in order."""

from dataclasses import dataclass
from typing import Any

from vaultcollab.context import Context
from vaultcollab.errors import UsageError
from vaultcollab.journal.events import EventRow
from vaultcollab.notes.encoding import printable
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
    trace = printable(trace).strip().lower() if trace else None
    return History([_event(row, trace) for row in ctx.journal.events.history(trace, min(limit, 2**31))])


def _event(row: EventRow, wanted: str | None) -> Event:
    carried = (trace for trace in row.detail.get("traces", ()) if wanted and trace.startswith(wanted))
    trace = next(carried, row.trace)
    return Event(
        row.seq,
        utc(row.at),
        row.kind,
        row.path,
        row.target,
        row.title,
        row.actor,
        trace,
        row.excerpt,
        {**row.detail},
    )
