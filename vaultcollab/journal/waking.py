"""Reasons to wake an agent, the runs that answered them, and paused threads."""

from typing import NamedTuple

from vaultcollab.journal.database import Database

_REMEMBERED = 7 * 86400


class Call(NamedTuple):
    """A note for which an agent is to be woken."""

    agent: str
    path: str
    thread: str
    tries: int
    not_before: float
    seq: int  # of the latest event that called


class RunRow(NamedTuple):
    id: str
    agent: str
    thread: str
    started: float
    ended: float | None


class Waking:
    def __init__(self, database: Database) -> None:
        self._db = database

    def calls(self, agent: str) -> list[Call]:
        return [
            Call(*row) for row in self._db.query("SELECT * FROM calls WHERE agent = ? ORDER BY seq", agent)
        ]

    def forgive(self, path: str | None) -> list[str]:
        """Give back the tries that were spent on a note, or on all. Returns the notes."""
        sql = """UPDATE calls SET tries = 0, not_before = 0
                 WHERE tries AND (?1 IS NULL OR path = ?1) RETURNING path"""
        return [path for (path,) in self._db.query(sql, path)]

    def put_call(self, call: Call) -> None:
        self._db.query("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?)", *call)

    def postpone(self, call: Call) -> None:
        """Like `remove_call`, it leaves alone a call that a newer event has renewed."""
        sql = "UPDATE calls SET tries = ?, not_before = ? WHERE agent = ? AND path = ? AND seq = ?"
        self._db.query(sql, call.tries, call.not_before, call.agent, call.path, call.seq)

    def remove_call(self, call: Call) -> None:
        self._db.query(
            "DELETE FROM calls WHERE agent = ? AND path = ? AND seq = ?", call.agent, call.path, call.seq
        )

    def put_run(self, run: RunRow) -> None:
        self._db.query("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", *run)

    def runs_since(self, moment: float) -> list[RunRow]:
        """Runs that were under way at that moment or began later."""
        sql = "SELECT * FROM runs WHERE ended IS NULL OR ended >= ? ORDER BY started"
        return [RunRow(*row) for row in self._db.query(sql, moment)]

    def thread_of(self, trace: str) -> str | None:
        thread: str | None = self._db.value(
            "SELECT thread FROM utterances WHERE trace = ? ORDER BY seq DESC", trace
        )
        return thread

    def utterances(self, thread: str, limit: int) -> list[str]:
        sql = "SELECT text FROM utterances WHERE thread = ? AND text != '' ORDER BY seq DESC LIMIT ?"
        return [text for (text,) in self._db.query(sql, thread, limit)][::-1]

    def add_utterance(self, seq: int, thread: str, trace: str, text: str, at: float) -> None:
        self._db.query(
            "INSERT OR REPLACE INTO utterances VALUES (?, ?, ?, ?, ?)", seq, thread, trace, text, at
        )

    def pauses(self) -> dict[str, str]:
        """Each paused thread, with the note at which it was paused."""
        return dict(self._db.query("SELECT thread, path FROM pauses"))

    def pause(self, thread: str, path: str) -> bool:
        return bool(self._db.query("INSERT OR IGNORE INTO pauses VALUES (?, ?) RETURNING 1", thread, path))

    def resume(self, thread: str) -> None:
        self._db.query("DELETE FROM pauses WHERE thread = ?", thread)
        self._db.query("UPDATE utterances SET text = '' WHERE thread = ?", thread)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM runs WHERE ended < ?", now - _REMEMBERED)
        sql = "DELETE FROM utterances WHERE at < ? AND thread NOT IN (SELECT thread FROM pauses)"
        self._db.query(sql, now - _REMEMBERED)
