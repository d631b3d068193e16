"""Reasons to wake an agent, the runs that answered them, and what holds waking back: pauses and rests."""

import json
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.format.records import to_plain
from vaultcollab.store.journal.database import Table

_HOUR = 3600
_REMEMBERED = 7 * 86400


class WakeReason(NamedTuple):
    """A note for which an agent is to be woken."""

    agent: str
    path: str
    thread: str
    tries: int
    not_before: float
    seq: int  # of the latest event that gave this reason


class Activity(StrEnum):
    """Each names a sentence, `note.activity.NAME`."""

    WORKING = "working"  # nothing more is known
    READING = "reading"
    SEARCHING = "searching"
    EDITING = "editing"
    RUNNING = "running"
    USING = "using"


class RunProgress(NamedTuple):
    activity: Activity = Activity.WORKING
    subject: str = ""  # a file's name, a command or a tool, masked
    active_at: float = 0  # when its host last told of a tool call
    seen_at: float = 0  # when it was last known to be under way


class RunRow(NamedTuple):
    id: str
    agent: str
    thread: str
    started: float
    ended: float | None
    reply: str = ""  # with a control envelope, after which mail made the turn go on
    folder: str = ""  # in which it has the turn
    path: str = ""  # of the card or note that it is for
    project: str = ""
    task: str = ""  # the id of the task that its cost is put down to
    claimed: str = ""  # the id of the task or review that is claimed for it
    token: str = ""  # of that lease, while it runs
    progress: RunProgress = RunProgress()

    @property
    def is_an_open_chats(self) -> bool:
        return not self.folder


class RestCause(StrEnum):
    LIMIT = "limit"  # of the agent's plan
    OVERLOAD = "overload"  # of its vendor's servers
    BUDGET = "budget"  # `tokens_per_day`


class Rest(NamedTuple):
    """A time in which an agent gets no run. It is kept until a run has gone through."""

    agent: str
    cause: RestCause
    since: float
    resets_at: float = 0  # 0 if that is not known
    until: float = 0  # the next attempt
    refusals: int = 1
    words: str = ""  # its host's, masked


class Span(NamedTuple):
    """A time in which an agent was doing something."""

    agent: str
    start: float
    end: float

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


class Waking(Table):
    def reasons(self, agent: str) -> list[WakeReason]:
        return self._db.rows(WakeReason, "SELECT * FROM calls WHERE agent = ? ORDER BY seq", agent)

    def reason(self, agent: str, path: str) -> WakeReason | None:
        return self._db.row(WakeReason, "SELECT * FROM calls WHERE agent = ? AND path = ?", agent, path)

    def has_reason(self, agent: str, path: str) -> bool:
        return self.reason(agent, path) is not None

    def reset_tries(self, path: str | None) -> list[str]:
        """Of that note, or of all. Returns the notes that had spent any."""
        sql = """UPDATE calls SET tries = 0, not_before = 0
                 WHERE tries AND (?1 IS NULL OR path = ?1) RETURNING path"""
        return self._db.column(sql, path)

    def put_reason(self, reason: WakeReason) -> None:
        self._db.put("calls", reason)

    def postpone(self, reason: WakeReason) -> None:
        """Like `remove_reason`, it leaves alone one that a newer event has renewed."""
        sql = "UPDATE calls SET tries = ?, not_before = ? WHERE agent = ? AND path = ? AND seq = ?"
        self._db.query(sql, reason.tries, reason.not_before, reason.agent, reason.path, reason.seq)

    def remove_reason(self, reason: WakeReason) -> None:
        sql = "DELETE FROM calls WHERE agent = ? AND path = ? AND seq = ?"
        self._db.query(sql, reason.agent, reason.path, reason.seq)

    def remove_reasons_of(self, thread: str) -> None:
        self._db.query("DELETE FROM calls WHERE thread = ?", thread)

    def put_run(self, run: RunRow) -> None:
        self._db.put("runs", run)

    def run(self, run_id: str) -> RunRow | None:
        return self._db.row(RunRow, "SELECT * FROM runs WHERE id = ?", run_id)

    def set_progress(self, run_id: str, progress: RunProgress) -> None:
        """Its hook may be writing the rest of the row."""
        self._db.query("UPDATE runs SET progress = ? WHERE id = ?", json.dumps(to_plain(progress)), run_id)

    def runs_under_way(self) -> list[RunRow]:
        return self._db.rows(RunRow, "SELECT * FROM runs WHERE ended IS NULL ORDER BY started")

    def runs_since(self, moment: float) -> list[RunRow]:
        """Runs that were under way at that moment or began later."""
        sql = "SELECT * FROM runs WHERE ended IS NULL OR ended >= ? ORDER BY started"
        return self._db.rows(RunRow, sql, moment)

    def capped_until(self, agent: str, runs_per_hour: int, now: float) -> float:
        """0 if it may run. A run that only answered the person does not count."""
        sql = """SELECT started FROM runs WHERE agent = ? AND started > ? AND started <= ?
                 AND (claimed != '' OR NOT EXISTS (SELECT 1 FROM talk WHERE run = id)) ORDER BY started"""
        recent = self._db.column(sql, agent, now - _HOUR, now)
        return float(recent[-runs_per_hour]) + _HOUR if len(recent) >= runs_per_hour else 0

    def rest(self, agent: str) -> Rest | None:
        """It may be over."""
        return self._db.row(Rest, "SELECT * FROM rests WHERE agent = ?", agent)

    def rests(self) -> list[Rest]:
        return self._db.rows(Rest, "SELECT * FROM rests")

    def put_rest(self, rest: Rest) -> None:
        self._db.put("rests", rest)

    def remove_rest(self, agent: str) -> None:
        self._db.query("DELETE FROM rests WHERE agent = ?", agent)

    def put_wait(self, wait: Span) -> None:
        self._db.put("waits", wait)

    def waits_since(self, moment: float) -> list[Span]:
        return self._db.rows(Span, "SELECT * FROM waits WHERE [end] >= ?", moment)

    def thread_of(self, trace: str) -> str | None:
        thread: str | None = self._db.value(
            "SELECT thread FROM utterances WHERE trace = ? ORDER BY seq DESC", trace
        )
        return thread

    def utterances(self, thread: str, limit: int) -> list[str]:
        sql = "SELECT text FROM utterances WHERE thread = ? AND text != '' ORDER BY seq DESC LIMIT ?"
        return self._db.column(sql, thread, limit)[::-1]

    def add_utterance(self, seq: int, thread: str, trace: str, text: str, at: float) -> None:
        self._db.put("utterances", seq=seq, thread=thread, trace=trace, text=text, at=at)

    def pauses(self) -> dict[str, str]:
        """Each paused thread, with the note at which it was paused."""
        return dict(self._db.query("SELECT thread, path FROM pauses"))

    def pause(self, thread: str, path: str) -> bool:
        return bool(self._db.query("INSERT OR IGNORE INTO pauses VALUES (?, ?) RETURNING 1", thread, path))

    def resume(self, thread: str) -> None:
        self._db.query("DELETE FROM pauses WHERE thread = ?", thread)
        self._db.query("UPDATE utterances SET text = '' WHERE thread = ?", thread)

    def paused_agents(self) -> list[str]:
        return self._db.column("SELECT agent FROM agent_pauses WHERE paused")

    def last_word_on(self, agent: str) -> float:
        """When it was last paused or resumed."""
        return float(self._db.value("SELECT at FROM agent_pauses WHERE agent = ?", agent) or 0)

    def set_paused(self, agent: str, paused: bool, at: float) -> None:
        """The latest word holds, in whatever order the ledgers are read."""
        sql = """INSERT INTO agent_pauses VALUES (?, ?, ?) ON CONFLICT (agent)
                 DO UPDATE SET paused = excluded.paused, at = excluded.at WHERE excluded.at >= at"""
        self._db.query(sql, agent, paused, at)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM runs WHERE ended < ?", now - _REMEMBERED)
        self._db.query("DELETE FROM waits WHERE [end] < ?", now - _REMEMBERED)
        sql = "DELETE FROM utterances WHERE at < ? AND thread NOT IN (SELECT thread FROM pauses)"
        self._db.query(sql, now - _REMEMBERED)
