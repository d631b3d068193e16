"""Whose turn it is. An agent that lets its turn lie is woken once more, and then the person is asked."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Overdue
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.store.vault.layout import CARD_FILE
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.duties import Act, Duty, duty_for
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import Task
from vaultcollab.work.tasks.views import place_of

PATIENCE = 2 * 3600
ABANDONED = 30 * 86400  # a round that failed longer ago is left alone
_TO_RESPOND = 30 * 60  # after a reminder, if no run comes of it
_ROUNDING = 0.01  # of an entry's time


class Party(StrEnum):
    """What a task waits for."""

    PERSON = "person"
    AGENT = "agent"
    TIME = "time"
    TASK = "task"


class Why(StrEnum):
    """How things stand with an agent that has a duty. Each names a sentence, `note.turn.WHY`."""

    PAUSED = "paused"
    NOBODY = "nobody"
    ASKED = "asked"  # in a decision about its thread, its queue or its task
    BY_HAND = "by_hand"  # the watcher does not wake it
    BACKLOG = "backlog"  # the card was there before the watcher was
    UNWATCHED = "unwatched"
    RESTING = "resting"  # which `rests` puts into words
    CAPPED = "capped"
    BUSY = "busy"
    KEPT_OUT = "kept_out"
    RETRY = "retry"
    WOKEN = "woken"
    REMINDER = "reminder"
    REMINDED = "reminded"
    ELSEWHERE = "elsewhere"  # only the primary machine knows

    @property
    def party(self) -> Party:
        if self in (Why.WOKEN, Why.REMINDER, Why.BUSY, Why.KEPT_OUT, Why.ELSEWHERE):
            return Party.AGENT
        return Party.TIME if self in (Why.RESTING, Why.CAPPED, Why.RETRY, Why.REMINDED) else Party.PERSON


class Turn(NamedTuple):
    """An agent's duty, and all that bears on whether it will be done."""

    task: TaskRow
    duty: Duty
    agent: str = ""
    since: float = 0
    is_backlog: bool = False
    is_woken: bool = False  # by the watcher
    is_paused: bool = False
    is_braked: bool = False  # by a brake that is a decision of its own
    is_busy: bool = False  # in a run, or with another task
    is_kept_out: bool = False  # of its folder, by another agent's run
    rests_until: float = 0  # it may be past, until the agent has had its next run
    capped_until: float = 0
    called_for: float | None = None  # when a reason to wake it is due, if there is one; 0 until a first try
    reminded_at: float = 0
    responded_at: float = 0  # when the first run after that ended

    @property
    def is_lying(self) -> bool:
        """Nothing keeps its agent from it, so time counts."""
        is_nobodys = self.duty.act is Act.TAKE and not self.agent
        is_held_up = any(
            (
                self.is_paused,
                self.is_braked,
                self.is_busy,
                self.is_kept_out,
                self.rests_until,
                self.capped_until,
            )
        )
        has_had_no_chance = self.duty.act is Act.TAKE and self.called_for == 0 and not self.reminded_at
        return not (is_nobodys or self.is_backlog or is_held_up or has_had_no_chance)

    @property
    def remind_at(self) -> float:
        return self.since + PATIENCE if self.is_lying and self.is_woken and not self.reminded_at else math.inf

    @property
    def ask_at(self) -> float:
        if not self.is_lying:
            return math.inf
        if not self.is_woken:
            return self.since + PATIENCE
        return (self.responded_at or self.reminded_at + _TO_RESPOND) if self.reminded_at else math.inf

    def why(self, now: float, *, is_watched: bool) -> tuple[Why, float]:
        """With the time that it names, if any. Pure."""
        reasons = (
            (not self.agent, Why.NOBODY, 0),
            (self.is_paused, Why.PAUSED, 0),
            (not self.is_woken, Why.BY_HAND, 0),
            (self.is_braked or self.ask_at <= now, Why.ASKED, 0),
            (self.is_backlog, Why.BACKLOG, 0),
            (self.rests_until > now, Why.RESTING, self.rests_until),
            (self.capped_until, Why.CAPPED, self.capped_until),
            (self.is_busy, Why.BUSY, 0),
            (self.is_kept_out, Why.KEPT_OUT, 0),
            (not is_watched, Why.UNWATCHED, 0),
            ((self.called_for or 0) > now, Why.RETRY, self.called_for or 0),
            (self.called_for is not None or self.rests_until, Why.WOKEN, 0),
            (self.reminded_at, Why.REMINDED, self.ask_at),
        )
        return next(((why, at) for holds, why, at in reasons if holds), (Why.REMINDER, self.remind_at))


def why_it_waits(ctx: Context, turn: Turn) -> tuple[Why, float]:
    why = turn.why(ctx.clock(), is_watched=ctx.is_watched)
    return why if ctx.config.primary or why[0] in (Why.NOBODY, Why.PAUSED) else (Why.ELSEWHERE, 0)


def overdue_turns(ctx: Context) -> Iterator[Turn | float]:
    """For a turn that is still young, only the moment at which to look again."""
    now, began = ctx.clock(), ctx.journal.scan_state.get().began_at
    tasks = current_tasks(ctx).under_way(
        began, CARD_FILE, failed_since=now - ABANDONED, for_anyone=bool(ctx.config.hearing_everything)
    )
    queues: set[tuple[str, ...]] = set()  # of agents that are not woken, for which the first task stands
    for task in tasks:
        is_queued = task.status is Status.OPEN and not task.is_a_meeting
        queue = tuple(task.takers) if is_queued and ctx.config.wake.keys().isdisjoint(task.takers) else ()
        if (earliest := (task.ended_at or max(task.queued_at, task.active_at)) + PATIENCE) > now:
            yield earliest
        elif queue not in queues and isinstance(duty := duty_for(ctx, task), Duty):
            queues.update(filter(None, [queue]))
            if not _is_before_the_person(ctx, task):
                yield turn_of(ctx, task, duty)


def _is_before_the_person(ctx: Context, task: TaskRow) -> bool:
    names = filter(None, (task.id, task.about if task.ended_by else ""))
    return any(map(ctx.journal.decisions.open_about, names))


def turn_of(ctx: Context, task: TaskRow, duty: Duty) -> Turn:
    waking, now, paused = ctx.journal.waking, ctx.clock(), ctx.journal.waking.paused_agents()
    agent = min(duty.agents, key=lambda name: (name in paused, name not in ctx.config.wake), default="")
    wake, reason = (
        ctx.config.wake.get(agent),
        waking.reason(agent, task.path) or waking.reason(agent, task.log),
    )
    is_queued = duty.act is Act.TAKE and (reason is not None or wake is None)
    since = _began_at(ctx, task)
    since = max(since, current_tasks(ctx).last_busy(agent)) if is_queued and agent else since
    reminded_at = ctx.journal.entries.earliest_at(task.log, EntryKind.REMINDED, since - _ROUNDING)
    runs = [run for run in waking.runs_since(min(reminded_at or now, now)) if run.agent == agent]
    holds_another = is_queued and any(
        held.holder == agent and not held.questions for held in current_tasks(ctx).with_status(Status.CLAIMED)
    )
    return Turn(
        task,
        duty,
        agent,
        since,
        is_backlog=reason is None and is_backlog(ctx, task),
        is_woken=wake is not None,
        is_paused=agent in paused,
        is_braked=bool(wake and reason and (reason.tries >= wake.tries or reason.thread in waking.pauses())),
        is_busy=holds_another or any(run.ended is None for run in runs),
        is_kept_out=duty.act is Act.TAKE and is_folder_taken(ctx, task, agent),
        rests_until=rest.until if wake and (rest := waking.rest(agent)) else 0,
        capped_until=waking.capped_until(agent, wake.runs_per_hour, now) if wake else 0,
        called_for=reason.not_before if reason else None,
        reminded_at=reminded_at,
        responded_at=next((run.ended or 0 for run in runs if 0 < reminded_at <= run.started), 0),
    )


def is_folder_taken(ctx: Context, task: TaskRow, agent: str) -> bool:
    others = [run for run in ctx.journal.waking.runs_under_way() if run.agent != agent]
    if (
        not others
        or agent not in ctx.config.wake
        or (task.project and not (task.has_begun or task.is_review))
    ):
        return False
    folder = str(place_of(ctx, task, agent).folder)
    return any(run.folder == folder for run in others)


def is_backlog(ctx: Context, task: TaskRow) -> bool:
    """A typed card of an adopted queue, which wakes nobody."""
    is_untouched = not task.last_at and not task.path.endswith(f"/{CARD_FILE}")
    return is_untouched and task.queued_at <= ctx.journal.scan_state.get().began_at


def _began_at(ctx: Context, task: TaskRow) -> float:
    """The last thing that made it the agent's turn. Mere talk in the log of a submission is none."""
    journal = ctx.journal
    earlier = [
        *filter(None, (task_named(ctx, name) for name in task.after)),
        *journal.tasks.reviews_of(task.id),
    ]
    moments = [task.ended_at, *(each.active_at for each in earlier)]
    moments += (row.closed_at for row in journal.decisions.about_task(task.id) if row.is_final)
    if not task.ended_by:
        moments.append(journal.entries.latest_at(task.log, but=EntryKind.REMINDED))
        moments += [task.queued_at, card.facts.written_at] if (card := journal.index.get(task.path)) else []
    return max(moments)


def remind(ctx: Context, task: Task) -> None:
    """Call inside `log.changing`. The entry makes the log unread, and wakes the agent."""
    row = current_tasks(ctx).get(task.card.path)
    duty = duty_for(ctx, row) if row else None
    if row and isinstance(duty, Duty) and (turn := turn_of(ctx, row, duty)).agent and not turn.reminded_at:
        text = ctx.say(f"note.reminder.{duty.act}", id=task.id)
        log.append(ctx, task, EntryKind.REMINDED, "vaultcollab", text, Overdue(holder=turn.agent))
