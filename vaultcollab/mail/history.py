"""The history: changes, pushes, claims and runs, in order."""

import json
from dataclasses import dataclass
from typing import Any

from vaultcollab.errors import UsageError
from vaultcollab.format.text import printable
from vaultcollab.format.times import utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Push, detail_of, kind_of
from vaultcollab.store.journal.events import EventRow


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
    detail: dict[str, Any]  # JSON, as exported


@dataclass(frozen=True)
class History:
    events: list[Event]


def history(ctx: Context, trace: str | None, limit: int) -> History:
    if limit < 0:
        raise UsageError("usage.negative", what="limit")
    trace = printable(trace).strip().lower() if trace else None
    return History([_event(row, trace) for row in ctx.journal.events.history(trace, min(limit, 2**31))])


def _event(row: EventRow, wanted: str | None) -> Event:
    carried = row.what.traces if isinstance(row.what, Push) else ()
    return Event(
        seq=row.seq,
        at=utc(row.at),
        kind=kind_of(row.what),
        path=row.path,
        target=row.target.value if row.target else "",
        title=row.title,
        actor=row.actor,
        trace=next((trace for trace in carried if wanted and trace.startswith(wanted)), row.trace),
        text=row.excerpt,
        detail=json.loads(json.dumps(detail_of(row.what))),  # plain values, without our enums
    )
