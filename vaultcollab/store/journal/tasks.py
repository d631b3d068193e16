"""How each task stands, so that no list has to read every log. `tasks.table` keeps it current."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.format.entries.entry import APPROVED
from vaultcollab.store.journal.database import Table

_BY_RANK = "priority, dated, id"
_PAGE = 50


class Status(StrEnum):
    OPEN = "open"
    CLAIMED = "claimed"
    SUBMITTED = "submitted"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    STALE = "stale"
    SCHEDULE = "schedule"  # it is never handed out, and opens other tasks


UNFINISHED = (Status.OPEN, Status.CLAIMED, Status.SUBMITTED)
LIVE = (*UNFINISHED, Status.SCHEDULE)


class Need(StrEnum):
    """What a task waits for from the person."""

    SIGN = "sign"
    ACCEPT = "accept"
    DECIDE = "decide"
    ARBITRATE = "arbitrate"  # a review whose rounds keep failing
    CONFIRM = "confirm"  # a cancellation that its card has lost
    PROJECT = "project"  # which one it is for
    LAND = "land"  # a signature for its work
    UNBLOCK = "unblock"  # its submissions keep going back
    SCHEDULE = "schedule"  # a yes to its rule
    DELIVER = "deliver"  # nothing but that they get its result


class Stage(StrEnum):
    """What vaultcollab itself has to do next for a task in a project."""

    CHECK = "check"
    REVIEW = "review"
    LAND = "land"
    TIDY = "tidy"


class HeldBack(StrEnum):
    """Why an open task is not handed out, though it may be claimed by its id."""

    STARTED = "started"
    WAITING = "waiting"
    UNCLEAR = "unclear"
    ADDRESSEE = "addressee"  # it is for someone whom we do not know
    PROJECT = "project"  # it names one that we do not know. No claim is granted
    TIME = "time"  # one on its card is not understood
    LATER = "later"  # until its start. No claim is granted, as for the next
    DEFERRED = "deferred"  # without a date


PUT_OFF = (HeldBack.LATER, HeldBack.DEFERRED)


class Typed(StrEnum):
    """What a card says, and its log has still to record."""

    DONE = "done"
    HOLD = "hold"
    ADDRESSEE = "addressee"
    CANCELLED = "cancelled"


FROM_LOG, FROM_NOWHERE = "log", "default"


class TaskRow(NamedTuple):
    path: str  # of its card
    log: str
    id: str
    is_review: bool
    title: str
    sender: str
    trace: str
    retry_of: str
    priority: int
    queued_at: float  # from when its timers run
    dated: float  # its age in the queue's order
    status_word: str  # its card's own, if that decides
    status_from: str  # a `Source`, `FROM_LOG` or `FROM_NOWHERE`
    holder: str  # of its lease, or of the one under which it was submitted
    lease: str
    expires: float | None  # while it is held; the row is wrong from then on
    verdict: str
    active_at: float
    last_at: float
    contested: bool  # it was claimed on two machines
    lapse_unlogged: bool  # a lease ran out, and its log does not say so yet
    has_ready_steps: bool
    clock_ahead: bool  # an entry seems to come from the future
    retry: str  # the task that its rejection opened
    ended_by: str  # the id of the entry that ended the work on it
    ended_at: float
    about: str  # the task that a review belongs to
    meeting: str  # of one reviewer's card: the id of its review
    round: int  # of a meeting or one of its cards; else 0
    valid_from: float | None  # the row is wrong if the clock goes back before this
    status: Status
    need: Need | None
    held_back: HeldBack | None
    to: Sequence[str]
    takers: Sequence[str]  # those to whom `claim` without an id would give it
    after: Sequence[str]
    questions: Sequence[int]  # the numbers of those whose answers it waits for
    typed: Typed | None
    project: str
    has_begun: bool  # in that project
    key: str  # of its worktree, if it has one
    stage: Stage | None
    offered: str  # the commit that the person is asked about, or has signed
    landed: str  # a commit
    obstacle: str  # the code of what holds it up
    not_before: float | None
    acts_at: float | None  # when it starts, or as a schedule opens a task
    due: float | None
    remind_at: float | None  # of that, until it is handed in
    rule: str  # of a schedule, as it was typed
    from_schedule: str

    @property
    def rank(self) -> tuple[int, float, str]:
        return self.priority, self.dated, self.id

    @property
    def is_a_meeting(self) -> bool:
        return self.round > 0 and not self.meeting

    @property
    def set_back_at(self) -> float:
        """Of a review that needs another round. No entry ends a meeting that was reopened."""
        return self.ended_at or self.active_at

    @property
    def has_succeeded(self) -> bool:
        """The person may also sign a verdict against, which agrees that changes are needed."""
        return self.status is Status.DONE and (not self.is_review or self.verdict == APPROVED)


class TaskTable(Table):
    """Lists come in the order in which the tasks would be claimed, unless they say otherwise."""

    def _select(self, rest: str, *parameters: object) -> list[TaskRow]:
        return self._db.rows(TaskRow, f"SELECT * FROM tasks {rest}", *parameters)

    def get(self, path: str) -> TaskRow | None:
        return next(iter(self._select("WHERE path = ?", path)), None)

    def counts(self, *, reviews: bool) -> dict[Status, int]:
        sql = "SELECT count(*) FROM tasks WHERE status = ? AND is_review = ?"
        return {status: count for status in Status if (count := self._db.value(sql, status, reviews))}

    def count(self, status: Status) -> int:
        return int(self._db.value("SELECT count(*) FROM tasks WHERE status = ?", status))

    def with_status(self, status: Status) -> list[TaskRow]:
        return self._select(f"WHERE status = ? ORDER BY {_BY_RANK}", status)

    def latest(self, status: Status, limit: int) -> list[TaskRow]:
        """By when anything last happened to them. A meeting stands for those of its cards that have ended."""
        condition = "WHERE status = ? AND (meeting = '' OR status = 'open')"
        return self._select(f"{condition} ORDER BY max(queued_at, last_at) DESC LIMIT ?", status, limit)

    def open_for(self, agent: str) -> Iterator[TaskRow]:
        condition = f"""WHERE status = 'open' AND ({_BY_RANK}, path) > (?, ?, ?, ?)
            AND ? IN (SELECT value FROM json_each(takers)) ORDER BY {_BY_RANK}, path LIMIT {_PAGE}"""
        after: tuple[int, float, str, str] = (-1, 0, "", "")
        while page := self._select(condition, *after, agent):
            yield from page
            after = (*page[-1].rank, page[-1].path)

    def open_with_dependencies(self) -> list[TaskRow]:
        return self._select(f"WHERE status = 'open' AND after != '[]' ORDER BY {_BY_RANK}")

    def with_ready_steps(self, limit: int) -> list[TaskRow]:
        condition = "WHERE status IN ('open', 'claimed') AND has_ready_steps"
        return self._select(f"{condition} ORDER BY {_BY_RANK} LIMIT ?", limit)

    def needing_person(self) -> list[TaskRow]:
        return self._select(f"WHERE need NOTNULL ORDER BY {_BY_RANK}")

    def to_check(self) -> list[TaskRow]:
        """Those that are held, or whose logs may be owed an entry."""
        condition = "WHERE expires NOTNULL OR contested OR lapse_unlogged OR clock_ahead OR typed NOTNULL"
        rows = self._select(f"INDEXED BY tasks_to_check {condition}")
        return sorted(rows, key=lambda row: row.rank)

    def timed(self, until: float) -> list[TaskRow]:
        """Those that start or open a task by then."""
        return self._select("WHERE acts_at <= ? ORDER BY acts_at", until)

    def timed_after(self, moment: float, limit: int) -> list[TaskRow]:
        return self._select("WHERE acts_at > ? ORDER BY acts_at LIMIT ?", moment, limit)

    def to_remind_of(self) -> list[TaskRow]:
        return self._select("INDEXED BY tasks_to_remind_of WHERE remind_at NOTNULL")

    def unfinished_occurrences(self) -> list[TaskRow]:
        return self._select("WHERE status IN ('open', 'claimed', 'submitted') AND from_schedule != ''")

    def in_a_stage(self) -> list[TaskRow]:
        """The oldest first."""
        return self._select("INDEXED BY tasks_in_a_stage WHERE stage NOTNULL ORDER BY ended_at")

    def begun(self) -> list[TaskRow]:
        """The unfinished ones that have a place in a project, the latest last."""
        return self._select("WHERE status IN ('open', 'claimed', 'submitted') AND has_begun ORDER BY last_at")

    def ended_since(self, moment: float) -> list[TaskRow]:
        """By an entry. Reviews too."""
        return self._select(
            """INDEXED BY tasks_by_recency WHERE status IN ('done', 'failed', 'cancelled', 'stale')
               AND max(queued_at, last_at) > ?1 AND last_at > ?1""",
            moment,
        )

    def done_since(self, moment: float) -> list[TaskRow]:
        """The latest first. One that its card has closed counts from when that was seen."""
        edited_at = "SELECT json_extract(facts, '$.status_changed_at') FROM notes WHERE path = tasks.path"
        done_at = f"iif(status_from = '{FROM_LOG}', last_at, ({edited_at}))"
        return self._select(
            f"WHERE status = 'done' AND NOT is_review AND {done_at} >= ? ORDER BY {done_at} DESC", moment
        )

    def landed(self) -> list[TaskRow]:
        return self._select("WHERE status = 'done' AND landed != ''")

    def asked_again(self, review: TaskRow) -> list[TaskRow]:
        """The later requests of the same title, between the same agents."""
        condition = "WHERE is_review AND title = ? AND queued_at > ? AND meeting = ''"
        later = self._select(
            condition, review.title, review.last_at if review.round > 1 else review.queued_at
        )
        return [other for other in later if (other.sender, other.to) == (review.sender, review.to)]

    def reviews_of(self, task_id: str) -> list[TaskRow]:
        """Oldest first, and without the cards of meetings."""
        return self._select("WHERE about != '' AND about = ? AND meeting = '' ORDER BY queued_at", task_id)

    def reviews(self, status: Status) -> list[TaskRow]:
        """The latest first, and without the cards of meetings."""
        return self._select("WHERE status = ? AND is_review AND meeting = '' ORDER BY last_at DESC", status)

    def in_open_rounds(self) -> list[TaskRow]:
        """Meetings, and the cards on which no verdict has been given."""
        return self._select("INDEXED BY rounds_under_way WHERE round AND status IN ('open', 'claimed')")

    def addressed_and_open(self, since: float) -> list[TaskRow]:
        condition = "WHERE status = 'open' AND [to] != '[]' AND max(queued_at, last_at) > ?"
        return self._select(condition, since)

    def under_way(
        self, since: float, generated: str, *, failed_since: float, for_anyone: bool
    ) -> list[TaskRow]:
        """Without typed cards that nothing has happened to since, and without old failed rounds.

        Only `for_anyone` adds the open tasks that name nobody.
        """
        condition = f"""WHERE status IN ('open', 'claimed', 'submitted', 'stale') AND held_back ISNULL
            AND (queued_at > ? OR last_at OR path LIKE '%/' || ?)
            AND (? OR status != 'open' OR [to] != '[]' OR has_ready_steps)
            AND NOT (is_review AND ended_by != '' AND ended_at < ?) ORDER BY {_BY_RANK}"""
        return self._select(condition, since, generated, for_anyone, failed_since)

    def last_busy(self, agent: str) -> float:
        """The latest entry in a task that the agent holds or has handed in."""
        return float(self._db.value("SELECT max(last_at) FROM tasks WHERE holder = ?", agent) or 0)

    def retries_of(self, task_id: str) -> list[TaskRow]:
        return self._select("WHERE retry_of = ?", task_id)

    def outdated(self, now: float) -> set[str]:
        """The paths of the cards, present or not, whose rows may be wrong."""
        sql = """SELECT path FROM task_changes
                 UNION ALL SELECT path FROM tasks WHERE log IN (SELECT path FROM task_changes)
                 UNION ALL SELECT path FROM tasks WHERE acts_at <= ?1 AND held_back = 'later'
                 UNION ALL SELECT path FROM tasks INDEXED BY tasks_on_the_clock
                 WHERE (expires NOTNULL OR valid_from NOTNULL) AND (expires <= ?1 OR valid_from > ?1)"""
        return set(self._db.column(sql, now))

    def mark_current(self) -> None:
        self._db.query("DELETE FROM task_changes")

    def put(self, row: TaskRow) -> None:
        self._db.put("tasks", row)

    def remove(self, path: str) -> None:
        self._db.query("DELETE FROM tasks WHERE path = ?", path)
