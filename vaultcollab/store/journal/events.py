"""Numbered events: changes, entries, alerts, pushes and runs.

A change is *unsettled* while its note is still being written, and is amended in place until then.
A settled event is *dispatched* once it has been handed to the channels and to waking.
"""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.records import from_plain
from vaultcollab.store.journal.database import Database, Table
from vaultcollab.store.journal.event_details import (
    POSTED,
    UNTELLABLE,
    AgentRun,
    Alert,
    Answered,
    Asked,
    Attached,
    Backlog,
    ChangeKind,
    FileChange,
    Happening,
    NewEntry,
    Push,
    Replied,
    Summary,
    detail_of,
    kind_of,
)
from vaultcollab.store.vault.layout import Role

_KEPT_EVENTS = 20_000
_KEPT_KEYS = 200_000
_FAMILIES: dict[str, type[Happening]] = {
    "change": FileChange,
    "entry": NewEntry,
    "decision": Asked,
    "decided": Answered,
    "replied": Replied,
    "attached": Attached,
    "alert": Alert,
    "summary": Summary,
    "backlog": Backlog,
    "push": Push,
    "run": AgentRun,
}


class EventRow(NamedTuple):
    at: float
    what: Happening
    path: str = ""
    target: Target | None = None
    title: str = ""
    actor: str = ""
    trace: str = ""
    urgent: bool = False  # it makes the phone ring
    excerpt: str = ""
    settled_at: float | None = None
    dispatched: bool = False
    seq: int = 0

    @property
    def change(self) -> ChangeKind | None:
        return self.what.kind if isinstance(self.what, FileChange) else None

    @property
    def role(self) -> Role | None:
        return self.what.role if isinstance(self.what, FileChange | NewEntry) else None


class Unsettled(NamedTuple):
    seq: int
    path: str
    began: float
    seen_at: float  # when its note was last seen to change


class _StoredEvent(NamedTuple):
    """What happened is in three columns, which `history` shows and SQL can search."""

    at: float
    family: str
    kind: str
    detail: str
    path: str
    target: str
    title: str
    actor: str
    trace: str
    urgent: bool
    excerpt: str
    settled_at: float | None
    dispatched: bool
    seq: int


def _happening(stored: _StoredEvent) -> Happening:
    family, detail = _FAMILIES[stored.family], {**json.loads(stored.detail)}
    if family is Alert:
        return Alert(detail.pop("code"), detail)
    if family is Backlog:
        return Backlog(detail["count"])
    kind = EntryKind.POST if stored.kind == POSTED else stored.kind
    return from_plain(family, {**detail, "kind": kind})


def query_events(database: Database, sql: str, *parameters: object) -> list[EventRow]:
    """For a statement that gives whole rows of `events`."""
    events = []
    for stored in database.rows(_StoredEvent, sql, *parameters):
        try:
            what, target = _happening(stored), Target(stored.target) if stored.target else None
        except (ValueError, TypeError, KeyError):  # it must not block those after it
            what, target = UNTELLABLE, None
        events.append(EventRow._make((stored.at, what, stored.path, target, *stored[6:])))
    return events


class Events(Table):
    def _select(self, condition: str, *parameters: object) -> list[EventRow]:
        return query_events(self._db, f"SELECT * FROM events WHERE {condition}", *parameters)

    def put(self, event: EventRow) -> int:
        what, columns = event.what, event._asdict()
        del columns["what"]
        columns |= {
            "family": next(name for name, family in _FAMILIES.items() if isinstance(what, family)),
            "kind": kind_of(what),
            "detail": json.dumps(detail_of(what)),
            "target": event.target or "",
            "seq": event.seq or None,
        }
        return self._db.put("events", **columns)

    def record(self, event: EventRow) -> int:
        """For the history alone: it is pushed nowhere."""
        return self.put(event._replace(settled_at=event.at, dispatched=True))

    def remove(self, event: EventRow) -> None:
        self._db.query("DELETE FROM events WHERE seq = ?", event.seq)

    def unsettled_at(self, path: str) -> EventRow | None:
        return next(iter(self._select("settled_at IS NULL AND path = ?", path)), None)

    def unsettled(self) -> list[Unsettled]:
        sql = """SELECT seq, path, at AS began, coalesce(gone_at, seen_at, at) AS seen_at
                 FROM events INDEXED BY events_unsettled LEFT JOIN notes USING (path)
                 WHERE settled_at IS NULL"""
        return self._db.rows(Unsettled, sql)

    def undispatched_at(self, path: str) -> list[EventRow]:
        return self._select("NOT dispatched AND path = ? ORDER BY seq", path)

    def latest_seq(self) -> int:
        return int(self._db.value("SELECT max(seq) FROM events") or 0)

    def by_after(self, actor: str, seq: int) -> list[EventRow]:
        return self._select("seq > ? AND actor = ?", seq, actor)

    def settle(self, seq: int, now: float) -> None:
        self._db.query("UPDATE events SET settled_at = ? WHERE seq = ? AND settled_at IS NULL", now, seq)

    def waiting_span(self) -> tuple[float, float] | None:
        """When the first and the last undispatched event settled."""
        sql = "SELECT min(settled_at), max(settled_at) FROM events WHERE NOT dispatched"
        first, last = self._db.query(sql)[0]
        return None if first is None else (first, last)

    def take_undispatched(self, until: float = math.inf) -> list[EventRow]:
        sql = """UPDATE events SET dispatched = 1
                 WHERE NOT dispatched AND settled_at IS NOT NULL AND +seq <= ? RETURNING *"""
        return sorted(query_events(self._db, sql, until), key=lambda event: event.seq)

    def history(self, trace: str | None, limit: int) -> list[EventRow]:
        """By a trace or its beginning. A push belongs to the trace of every change that it carried."""
        condition = "?1 IS NULL OR instr(trace, ?1) = 1 OR (family = 'push' AND instr(detail, '\"' || ?1))"
        return self._select(f"{condition} ORDER BY seq DESC LIMIT ?2", trace, limit)[::-1]

    def first_time(self, key: str, now: float) -> bool:
        """True once for each key: an entry's id, or the occasion of an alert."""
        return bool(self._db.query("INSERT OR IGNORE INTO once VALUES (?, ?) RETURNING 1", key, now))

    def forget(self, key: str) -> None:
        self._db.query("DELETE FROM once WHERE key = ?", key)

    def has_come_up(self, key: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM once WHERE key = ?", key))

    def times_of(self, keys: Sequence[str]) -> dict[str, float]:
        """When each of them first came up, if it has."""
        sql = "SELECT key, at FROM once WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._db.query(sql, json.dumps(keys))) if keys else {}

    def prune(self, kept: int = _KEPT_EVENTS) -> None:
        self._db.query(
            """DELETE FROM events WHERE dispatched AND seq <= (SELECT max(seq) FROM events) - ?
               AND seq NOT IN (SELECT seq FROM deliveries)""",
            kept,
        )
        sql = "DELETE FROM once WHERE at < (SELECT at FROM once ORDER BY at DESC LIMIT 1 OFFSET ?)"
        self._db.query(sql, _KEPT_KEYS)
