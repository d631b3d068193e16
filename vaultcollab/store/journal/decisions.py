"""What waits for the person, and what did. The ledger has each number and each answer too."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.format import ledger
from vaultcollab.format.ledger import Fact
from vaultcollab.format.names import USER
from vaultcollab.format.times import parse_utc, utc
from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.ledger_queue import LedgerQueue

RECENT = 7 * 86400  # a rebuilt journal meets every answer again, and acts on no older one


class Cause(StrEnum):
    """The causes of decisions that the store tells apart. Every other is named by its kind's module."""

    NOTE = "note"  # that an agent wrote to the person
    ENTRY = "entry"  # a post, or an entry in a log, that mentions the person
    LINE = "line"  # one that does, typed into any other note
    TOOL = "tool"  # a host asks whether it may make a call
    LONG_TOOL = "long_tool"  # one that cannot be shown whole, and so can only be refused


QUESTIONS = (Cause.NOTE, Cause.ENTRY, Cause.LINE)
PERMISSIONS = (Cause.TOOL, Cause.LONG_TOOL)


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    NEITHER = ""


class Route(StrEnum):
    """By which an answer came."""

    CHAT = "chat"
    NOTE = "note"
    COMMAND = "command"  # `answer`
    TASK_COMMAND = "task_command"  # `task accept`, `task reject` or `review signoff`
    NONE = ""  # it was not answered on this machine


class Ending(StrEnum):
    ANSWERED = "answered"
    SEEN = "seen"
    WITHDRAWN = "withdrawn"  # by its asker
    SUPERSEDED = "superseded"
    LAPSED = "lapsed"  # its cause is gone. Only this one is not final, as a sync may bring the cause back


class DecisionRow(NamedTuple):
    cause: str  # what opened it, by which `attention.kinds` knows its kind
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
    title: str = ""  # empty until its note or task has been seen here
    excerpt: str = ""
    examined: str = ""  # the versions of its note and their copies that were last searched for an answer
    followed_up: bool = False  # all that follows from how it stands has been done
    words: str = ""  # that came with its answer, until that has been followed up
    is_disputed: bool = False  # it was answered both yes and no
    verdict: Verdict = Verdict.NEITHER
    route: Route = Route.NONE
    options: Sequence[str] = ()
    heard: Sequence[str] = ()  # these three have the marks of lines in its note: those that were acted on,
    aside: Sequence[str] = ()  # those that an agent may have written,
    noticed: Mapping[str, float] = MappingProxyType({})  # and new ones, with when they were written

    @property
    def is_a_question(self) -> bool:
        return self.cause in QUESTIONS

    @property
    def is_a_permission(self) -> bool:
        return self.cause in PERMISSIONS

    @property
    def is_final(self) -> bool:
        return self.ending not in (None, Ending.LAPSED)

    def ended(self, ending: Ending, now: float) -> "DecisionRow":
        return self._replace(ending=ending, closed_at=now, followed_up=not self.is_a_question)

    def answered(self, verdict: Verdict, route: Route, words: str, now: float) -> "DecisionRow":
        return self.ended(Ending.ANSWERED, now)._replace(
            verdict=verdict,
            route=route,
            words=words,
            is_disputed=self.is_contradicted_by(verdict),
            followed_up=False,
        )

    def is_contradicted_by(self, verdict: Verdict) -> bool:
        return {self.verdict, verdict} == {Verdict.YES, Verdict.NO}


def _for_every_machine(row: DecisionRow) -> tuple[object, ...]:
    return row.is_final and row.ending, row.verdict, row.answer_path, list(row.aside)


def _as_fact(row: DecisionRow) -> Fact:
    return Fact(
        ledger.Decision(
            decision=row.id,
            number=str(row.number),
            cause=row.cause,
            path=row.path,
            mark=row.part,
            holder=row.agent,
            task=row.task,
            sketch=row.sketch,
            since=utc(row.opened_at),
            status=row.ending if row.ending and row.is_final else "",
            answer=row.answer_path,
            verdict="" if row.is_a_permission else row.verdict,  # a grant stays out of the vault
            via=row.route,
            aside=" ".join(row.aside),
        )
    )


def _merged(
    known: DecisionRow | None, entry: ledger.Decision, at: float, *, is_ahead: bool
) -> DecisionRow | None:
    """The first answer stands, but a no outweighs a yes. If it `is_ahead`, the journal knows better."""
    if not (entry.cause and entry.number.isdecimal() and len(entry.number) < 10):
        return known
    row = known or DecisionRow(
        cause=entry.cause,
        path=entry.path,
        part=entry.mark,
        agent=entry.holder,
        opened_at=parse_utc(entry.since) or at,
        task=entry.task,
        sketch=entry.sketch,
        id=entry.decision,
        number=int(entry.number),
        followed_up=entry.cause not in QUESTIONS,
    )
    verdict = Verdict(entry.verdict) if entry.verdict in tuple(Verdict) else Verdict.NEITHER
    is_disputed = row.is_contradicted_by(verdict)
    if entry.status in tuple(Ending) and (not row.is_final or (is_disputed and verdict is Verdict.NO)):
        answered = row.ended(Ending(entry.status), at)
        row = answered._replace(answer_path=entry.answer, verdict=verdict, route=Route.NONE)
    if not is_ahead:
        is_its_answer = entry.answer and verdict == row.verdict
        row = row._replace(path=entry.path, answer_path=entry.answer if is_its_answer else row.answer_path)
        row = row._replace(aside=entry.aside.split()) if entry.aside and not row.examined else row
    return row._replace(is_disputed=True) if is_disputed else row


_IS_A_QUESTION = f"cause IN ({', '.join(repr(cause.value) for cause in QUESTIONS)})"


class Decisions(Table):
    def _select(self, condition: str, *parameters: object) -> list[DecisionRow]:
        return self._db.rows(DecisionRow, f"SELECT * FROM decisions WHERE {condition}", *parameters)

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

    def open_about(self, task_id: str) -> list[DecisionRow]:
        return self._select("task = ? AND +ending ISNULL ORDER BY opened_at", task_id)

    def open(self, cause: str = "") -> list[DecisionRow]:
        return self._select("ending ISNULL AND ?1 IN ('', cause) ORDER BY opened_at", cause)

    def latest_open(self, limit: int = -1) -> list[DecisionRow]:
        """Without those that only the ledger has brought so far."""
        return self._select("ending ISNULL AND title != '' ORDER BY opened_at DESC LIMIT ?", limit)

    def closed_since(self, moment: float) -> list[DecisionRow]:
        return self._select("closed_at > ?", moment)

    def disputed(self, since: float) -> list[DecisionRow]:
        return self._select("is_disputed AND +closed_at > ?", since)

    def open_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM decisions WHERE ending ISNULL AND title != ''"))

    def unexamined(self, closed_since: float) -> list[DecisionRow]:
        """Those whose notes have changed."""
        changed = """EXISTS (SELECT 1 FROM notes
                     WHERE original = decisions.path AND +gone_at IS NULL AND NOT instr(examined, version))"""
        return [
            *self._select(f"ending ISNULL AND {changed} ORDER BY opened_at"),
            *self._select(f"closed_at > ? AND {changed}", closed_since),
        ]

    def questions_without_a_note(self) -> list[DecisionRow]:
        gone = "NOT EXISTS (SELECT 1 FROM notes WHERE notes.path = decisions.path AND +gone_at IS NULL)"
        return self._select(f"ending ISNULL AND {_IS_A_QUESTION} AND {gone}")

    def questions_read_by_the_person(self) -> list[DecisionRow]:
        """In a version that holds no answer."""
        read = """EXISTS (SELECT 1 FROM notes JOIN receipts USING (path, version)
                  WHERE notes.path = decisions.path AND receipts.agent = ? AND instr(examined, version))"""
        return self._select(f"ending ISNULL AND {_IS_A_QUESTION} AND {read}", USER)

    def to_follow_up(self) -> list[DecisionRow]:
        return self._select("NOT followed_up")

    def unread_answers(self, agent: str) -> list[DecisionRow]:
        condition = """answer_path IN (SELECT path FROM unread WHERE agent = ?1) AND agent = ?1
                       ORDER BY closed_at"""
        return self._select(condition, agent)

    def answered_in(self, path: str) -> list[DecisionRow]:
        """The questions whose answers that note holds."""
        return self._select("answer_path = ? ORDER BY opened_at", path)

    def is_an_answer(self, path: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM decisions WHERE answer_path = ?", path))

    def is_in_use(self, number: int, since: float) -> bool:
        sql = "SELECT 1 FROM decisions WHERE number = ? AND (ending ISNULL OR max(opened_at, closed_at) > ?)"
        return bool(self._db.query(sql, number, since))

    def put(self, row: DecisionRow) -> None:
        """The ledger hears of it if it is new, or has got an ending, an answer or a doubt."""
        with self._db.transaction():
            stored = self.get(row.id)
            self._db.put("decisions", row)
            if stored is None or _for_every_machine(stored) != _for_every_machine(row):
                LedgerQueue(self._db).add(_as_fact(row))

    def absorb(self, entry: ledger.Decision, at: float) -> None:
        """From a ledger, which may be our own."""
        known = self.get(entry.decision)
        is_ahead = LedgerQueue(self._db).has_one_on(Fact(entry).subject)
        if (row := _merged(known, entry, at, is_ahead=is_ahead)) and row != known:
            self._db.put("decisions", row)

    def move(self, old: str, new: str) -> None:
        for row in self._select("path = ?1 OR answer_path = ?1", old):
            path, answer_path = (new if each == old else each for each in (row.path, row.answer_path))
            self._db.put("decisions", moved := row._replace(path=path, answer_path=answer_path))
            LedgerQueue(self._db).add(_as_fact(moved))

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

    def drop_lead(self, path: str, version: str) -> None:
        """Unless its note has changed again."""
        sql = """DELETE FROM decision_leads WHERE path = ?1
                 AND NOT EXISTS (SELECT 1 FROM notes WHERE path = ?1 AND version != ?2)"""
        self._db.query(sql, path, version)

    def prune(self) -> None:
        self._db.query(
            "DELETE FROM decision_leads WHERE path NOT IN (SELECT path FROM notes WHERE gone_at ISNULL)"
        )
