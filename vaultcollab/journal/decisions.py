"""What waits for the person, and what did. The ledger has each number and each answer too."""

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.journal.database import Table
from vaultcollab.notes.names import USER


class DecisionKind(StrEnum):
    QUESTION = "question"
    ACCEPT = "accept"
    SIGNOFF = "signoff"
    STUCK = "stuck"
    PERMISSION = "permission"


class Cause(StrEnum):
    """What opened a decision."""

    NOTE = "note"  # that an agent wrote to the person
    ENTRY = "entry"  # a post, or an entry in a log, that mentions the person
    LINE = "line"  # one that does, typed into any other note
    SUBMISSION = "submission"
    APPROVAL = "approval"
    REJECTIONS = "rejections"
    ROUNDS = "rounds"  # of a review, of which the third has failed
    DEPENDENCY = "dependency"  # that can never finish
    TRIES = "tries"
    LOOP = "loop"
    TOOL = "tool"  # a host asks whether it may make a call
    LONG_TOOL = "long_tool"  # one that cannot be shown whole, and so can only be refused

    @property
    def kind(self) -> DecisionKind:
        if self in QUESTIONS:
            return DecisionKind.QUESTION
        if self in OF_PERMISSIONS:
            return DecisionKind.PERMISSION
        named = {Cause.SUBMISSION: DecisionKind.ACCEPT, Cause.APPROVAL: DecisionKind.SIGNOFF}
        return named.get(self, DecisionKind.STUCK)

    @property
    def is_answered_in_its_note(self) -> bool:
        """By typing there. Under a mention in any other note, nothing says whose the words are."""
        return self not in (Cause.LINE, *OF_WAKING, *OF_PERMISSIONS)


QUESTIONS = (Cause.NOTE, Cause.ENTRY, Cause.LINE)
OF_TASKS = (Cause.SUBMISSION, Cause.APPROVAL, Cause.REJECTIONS, Cause.ROUNDS, Cause.DEPENDENCY)
OF_WAKING = (Cause.TRIES, Cause.LOOP)
OF_PERMISSIONS = (Cause.TOOL, Cause.LONG_TOOL)


class Ending(StrEnum):
    ANSWERED = "answered"
    SEEN = "seen"
    SUPERSEDED = "superseded"
    LAPSED = "lapsed"  # its cause is gone. Only this one is not final, as a sync may bring the cause back


class DecisionRow(NamedTuple):
    cause: Cause
    path: str  # of the note in which it is answered
    part: str  # of that note: an entry's id or a line's hash; empty for all of it
    agent: str  # who hears of the answer
    opened_at: float
    task: str = ""  # its id
    sketch: str = ""  # of a question as it was asked
    id: str = ""
    number: int = 0
    ending: Ending | None = None
    closed_at: float = 0
    answer_path: str = ""  # of the note that holds the answer
    # The rest is this journal's own.
    in_ledger: bool = False
    title: str = ""  # empty until its note or task has been seen here
    excerpt: str = ""
    examined: str = ""  # the version of its note that was last searched for an answer
    heard: str = ""  # a hash of what that search found
    told_at: float = 0
    followed_up: bool = False  # its task's log and its agent know how it stands
    options: Sequence[str] = ()

    @property
    def is_final(self) -> bool:
        return self.ending not in (None, Ending.LAPSED)

    def ended(self, ending: Ending, now: float, answer_path: str = "") -> "DecisionRow":
        in_ledger = self.in_ledger and ending is Ending.LAPSED
        return self._replace(
            ending=ending, closed_at=now, answer_path=answer_path, in_ledger=in_ledger, followed_up=False
        )


def _among(causes: Sequence[Cause]) -> str:
    return f"cause IN ({', '.join(repr(cause.value) for cause in causes)})"


class Decisions(Table):
    def _select(self, condition: str, *parameters: object) -> list[DecisionRow]:
        rows = []
        for cause, *middle, options in self._db.query(
            f"SELECT * FROM decisions WHERE {condition}", *parameters
        ):
            row = DecisionRow._make((Cause(cause), *middle, json.loads(options)))
            rows.append(row._replace(ending=row.ending and Ending(row.ending)))
        return rows

    def get(self, decision_id: str) -> DecisionRow | None:
        return next(iter(self._select("id = ?", decision_id)), None)

    def numbered(self, number: int) -> list[DecisionRow]:
        """The open ones first, and then the latest."""
        return self._select("number = ? ORDER BY ending NOTNULL, opened_at DESC", number)

    def at(self, path: str) -> list[DecisionRow]:
        """Oldest first."""
        return self._select("path = ? ORDER BY opened_at", path)

    def about_task(self, task_id: str) -> list[DecisionRow]:
        return self._select("task = ? ORDER BY opened_at", task_id)

    def open(self, causes: Sequence[Cause]) -> list[DecisionRow]:
        return self._select(f"ending ISNULL AND {_among(causes)} ORDER BY opened_at")

    def latest_open(self, limit: int = -1) -> list[DecisionRow]:
        """Without those that only the ledger has brought so far."""
        return self._select("ending ISNULL AND title != '' ORDER BY opened_at DESC LIMIT ?", limit)

    def closed_since(self, moment: float) -> list[DecisionRow]:
        return self._select("closed_at > ?", moment)

    def undescribed(self) -> list[DecisionRow]:
        return self._select("ending ISNULL AND title = ''")

    def open_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM decisions WHERE ending ISNULL AND title != ''"))

    def open_about_tasks(self) -> list[DecisionRow]:
        return self._select(f"ending ISNULL AND task != '' AND {_among(QUESTIONS)}")

    def unexamined(self, closed_since: float) -> list[DecisionRow]:
        """Those whose notes have changed."""
        changed = """EXISTS (SELECT 1 FROM notes
                     WHERE notes.path = decisions.path AND +gone_at IS NULL AND version != examined)"""
        return [
            *self._select(f"ending ISNULL AND {changed} ORDER BY opened_at"),
            *self._select(f"closed_at > ? AND {changed}", closed_since),
        ]

    def questions_without_a_note(self) -> list[DecisionRow]:
        gone = "NOT EXISTS (SELECT 1 FROM notes WHERE notes.path = decisions.path AND +gone_at IS NULL)"
        return self._select(f"ending ISNULL AND {_among(QUESTIONS)} AND {gone}")

    def questions_read_by_the_person(self) -> list[DecisionRow]:
        read = """EXISTS (SELECT 1 FROM notes JOIN receipts USING (path, version)
                  WHERE notes.path = decisions.path AND receipts.agent = ?)"""
        return self._select(f"ending ISNULL AND {_among(QUESTIONS)} AND {read}", USER)

    def untold(self, overdue_after: float, now: float) -> list[DecisionRow]:
        """Those that the person has not heard of, and questions of which they must hear again."""
        overdue = f"{_among(QUESTIONS)} AND told_at < opened_at + ?1 AND opened_at + ?1 <= ?2"
        condition = f"ending ISNULL AND title != '' AND (NOT told_at OR {overdue}) ORDER BY opened_at"
        return self._select(condition, overdue_after, now)

    def next_overdue(self, overdue_after: float) -> float | None:
        sql = f"""SELECT min(opened_at) + ?1 FROM decisions
                  WHERE ending ISNULL AND {_among(QUESTIONS)} AND told_at AND told_at < opened_at + ?1"""
        moment: float | None = self._db.value(sql, overdue_after)
        return moment

    def to_follow_up(self) -> list[DecisionRow]:
        return self._select("NOT followed_up")

    def unread_answers(self, agent: str) -> list[DecisionRow]:
        condition = """answer_path IN (SELECT path FROM unread WHERE agent = ?1) AND agent = ?1
                       ORDER BY closed_at"""
        return self._select(condition, agent)

    def is_an_answer(self, path: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM decisions WHERE answer_path = ?", path))

    def is_in_use(self, number: int, since: float) -> bool:
        sql = "SELECT 1 FROM decisions WHERE number = ? AND (ending ISNULL OR max(opened_at, told_at) > ?)"
        return bool(self._db.query(sql, number, since))

    def put(self, row: DecisionRow) -> None:
        *plain, options = row
        self._db.put("decisions", *plain, json.dumps(options))

    def for_ledger(self) -> list[DecisionRow]:
        return self._select("NOT in_ledger")

    def move(self, old: str, new: str) -> None:
        for column in ("path", "answer_path"):
            self._db.query(f"UPDATE decisions SET {column} = ?, in_ledger = 0 WHERE {column} = ?", new, old)

    def look_into(self, path: str) -> None:
        """For a note that may ask the person something, or be their reply."""
        self._db.query("INSERT OR IGNORE INTO decision_leads VALUES (?)", path)

    def may_have_changed(self, path: str, since: float) -> bool:
        """By that note. The watcher may have looked into it already."""
        sql = """SELECT 1 FROM decision_leads WHERE path = ?1
                 UNION ALL SELECT 1 FROM decisions WHERE path = ?1 AND opened_at >= ?2"""
        return bool(self._db.query(sql, path, since))

    def leads(self) -> list[str]:
        return self._db.column("SELECT path FROM decision_leads")

    def drop_lead(self, path: str) -> None:
        self._db.query("DELETE FROM decision_leads WHERE path = ?", path)
