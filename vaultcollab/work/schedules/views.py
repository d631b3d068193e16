"""What callers are told of a schedule."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING

from vaultcollab.errors import UsageError, explain
from vaultcollab.format.cards.times import refusals_of, rule_of
from vaultcollab.format.times import with_offset
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import HeldBack, Status
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise

if TYPE_CHECKING:
    from vaultcollab.format.timing.recurrence import Rule

_SHOWN = 3


class ScheduleState(StrEnum):
    """Each but the first names a sentence, `note.schedule.STATE`."""

    ACTIVE = "active"
    PAUSED = "paused"
    UNCONFIRMED = "unconfirmed"
    UNCLEAR = "unclear"
    ENDED = "ended"  # its rule gives no further time, or it was removed


@dataclass(frozen=True)
class ScheduleInfo(TaskInfo):
    rule: str  # as it was typed
    state: str  # a `ScheduleState`
    next: str | None
    upcoming: list[str]  # its next few times, even while it waits for the person's yes
    summary: str  # those times or that state, in words


@dataclass(frozen=True)
class Schedules:
    schedules: list[ScheduleInfo]


def list_schedules(ctx: Context) -> Schedules:
    """The soonest first."""
    rows = sorted(current_tasks(ctx).with_status(Status.SCHEDULE), key=lambda row: row.acts_at or math.inf)
    return Schedules([describe_schedule(ctx, find_task(ctx, row.path)) for row in rows])


def find_schedule(ctx: Context, name: str) -> ScheduleInfo:
    if not (task := find_task(ctx, name)).fields.times.repeat.words:
        raise UsageError("not_found.schedule", id=task.id)
    return describe_schedule(ctx, task)


def describe_task_or_schedule(ctx: Context, task: Task) -> TaskInfo:
    return describe_schedule(ctx, task) if task.status is Status.SCHEDULE else summarise(ctx, task)


def describe_schedule(ctx: Context, schedule: Task) -> ScheduleInfo:
    state, recurrence = state_of(schedule), schedule.recurrence
    rule = rule_of(schedule.fields.times) if state is ScheduleState.UNCONFIRMED else None
    rule = recurrence.rule if recurrence and state is ScheduleState.ACTIVE else rule
    upcoming = list(map(with_offset, _coming(ctx, schedule, rule))) if rule else []
    said = (
        "" if state is ScheduleState.ACTIVE else ctx.say(f"note.schedule.{state}"),
        *(str(explain(each, ctx.config.language)) for each in refusals_of(schedule.fields.times).values()),
        coming_times(ctx, schedule, rule) if rule else "",
    )
    return ScheduleInfo(
        **vars(summarise(ctx, schedule)),
        rule=schedule.fields.times.repeat.words,
        state=state.value,
        next=next(iter(upcoming), None) if state is ScheduleState.ACTIVE else None,
        upcoming=upcoming,
        summary=" ".join(filter(None, said)),
    )


def state_of(schedule: Task) -> ScheduleState:
    if schedule.status is not Status.SCHEDULE:
        return ScheduleState.ENDED
    if schedule.held_back in (HeldBack.WAITING, HeldBack.DEFERRED):
        return ScheduleState.PAUSED
    if schedule.held_back not in (None, HeldBack.LATER):
        return ScheduleState.UNCLEAR
    if schedule.recurrence is None:
        return ScheduleState.UNCONFIRMED
    return ScheduleState.ACTIVE if schedule.next_time else ScheduleState.ENDED


def coming_times(ctx: Context, schedule: Task, rule: Rule) -> str:
    """In words, by which the person sees whether the rule was understood."""
    times = [ctx.spoken(each) for each in _coming(ctx, schedule, rule)]
    return ctx.say("note.schedule.next", times=ctx.say("note.schedule.comma").join(times)) if times else ""


def _coming(ctx: Context, schedule: Task, rule: Rule) -> list[float]:
    return list(islice(rule.times_after(max(ctx.clock(), schedule.timing.just_before_its_start)), _SHOWN))
