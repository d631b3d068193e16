"""Numbered events: changes, alerts, pushes and runs.

A change is *unsettled* while its note is still being written, and is amended in place until then.
A settled event is *dispatched* once it has been handed to the channels and to waking.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vaultcollab.journal.database import Database

_KEPT_EVENTS = 20_000
_KEPT_KEYS = 200_000


class EventRow(NamedTuple):
    at: float
    kind: str
    path: str = ""
    target: str = ""
    title: str = ""
    actor: str = ""
    trace: str = ""
    urgent: bool = False
    excerpt: str = ""
    detail: Mapping[str, Any] = {}
    settled_at: float | None = None
    dispatched: bool = False
    seq: int = 0


def event_row(columns: Sequence[Any]) -> EventRow:
    seq, *fields, detail, settled_at, dispatched = columns
    return EventRow._make((*fields, json.loads(detail), settled_at, dispatched, seq))


class Events:
    def __init__(self, database: Database) -> None:
        self._db = database

    def _select(self, condition: str, *parameters: object) -> list[EventRow]:
        return [
            event_row(row) for row in self._db.query(f"SELECT * FROM events WHERE {condition}", *parameters)
        ]

    def put(self, event: EventRow) -> int:
        columns = (
            event.seq or None,
            *event[:9],
            json.dumps(event.detail),
            event.settled_at,
            event.dispatched,
        )
        marks = ", ".join("?" * len(columns))
        return int(self._db.value(f"INSERT OR REPLACE INTO events VALUES ({marks}) RETURNING seq", *columns))

    def record(self, event: EventRow) -> int:
        """For the history alone: it is pushed nowhere."""
        return self.put(event._replace(settled_at=event.at, dispatched=True))

    def remove(self, event: EventRow) -> None:
        self._db.query("DELETE FROM events WHERE seq = ?", event.seq)

    def unsettled_at(self, path: str) -> EventRow | None:
        return next(iter(self._select("settled_at IS NULL AND path = ?", path)), None)

    def unsettled(self) -> list[tuple[int, str, float, float]]:
        """Number, path, when the change began, and when its note was last seen to change."""
        return self._db.query(
            """SELECT seq, path, at, coalesce(gone_at, seen_at, at) FROM events INDEXED BY events_unsettled
               LEFT JOIN notes USING (path) WHERE settled_at IS NULL"""
        )

    def settle(self, seq: int, now: float) -> None:
        self._db.query("UPDATE events SET settled_at = ? WHERE seq = ? AND settled_at IS NULL", now, seq)

    def waiting_span(self) -> tuple[float, float] | None:
        """When the first and the last undispatched event settled."""
        first, last = self._db.query(
            "SELECT min(settled_at), max(settled_at) FROM events WHERE NOT dispatched"
        )[0]
        return None if first is None else (first, last)

    def take_undispatched(self) -> list[EventRow]:
        sql = "UPDATE events SET dispatched = 1 WHERE NOT dispatched AND settled_at IS NOT NULL RETURNING *"
        return sorted(map(event_row, self._db.query(sql)), key=lambda event: event.seq)

    def history(self, trace: str | None, limit: int) -> list[EventRow]:
        """By a trace or its beginning. A push belongs to the trace of every change that it carried."""
        condition = "?1 IS NULL OR instr(trace, ?1) = 1 OR (kind = 'push' AND instr(detail, '\"' || ?1))"
        return self._select(f"{condition} ORDER BY seq DESC LIMIT ?2", trace, limit)[::-1]

    def first_time(self, key: str, now: float) -> bool:
        return bool(self._db.query("INSERT OR IGNORE INTO once VALUES (?, ?) RETURNING 1", key, now))

    def prune(self, kept: int = _KEPT_EVENTS) -> None:
        self._db.query(
            """DELETE FROM events WHERE dispatched AND seq <= (SELECT max(seq) FROM events) - ?
               AND seq NOT IN (SELECT seq FROM deliveries)""",
            kept,
        )
        sql = "DELETE FROM once WHERE at < (SELECT at FROM once ORDER BY at DESC LIMIT 1 OFFSET ?)"
        self._db.query(sql, _KEPT_KEYS)
