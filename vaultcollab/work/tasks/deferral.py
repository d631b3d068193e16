"""Putting a task off or pausing a schedule, and letting it start."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Deferred
from vaultcollab.format.names import USER
from vaultcollab.format.times import parse_utc, utc
from vaultcollab.mail.compose import checked_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.schedules.views import describe_schedule
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.timing import NO_DATE
from vaultcollab.work.tasks.views import TaskInfo

if TYPE_CHECKING:
    from vaultcollab.format.timing.reading import Moment

DEFERRABLE = (Status.OPEN, Status.CLAIMED, Status.SCHEDULE)


def moment_for(when: str, said_at: float) -> Moment | None:
    from vaultcollab.format.timing.reading import coming_moment_in

    return coming_moment_in(when, said_at) if when.strip() else None


def defer(
    ctx: Context,
    name: str,
    agent: str,
    moment: Moment | None,
    reason: str = "",
    *,
    for_the_person: bool = False,
) -> Task:
    """Without a moment, it waits until one that has come releases it."""
    checked_text(reason, required=False)
    if (seen := find_task(ctx, name)).is_review:
        raise RefusedError("is_review", id=seen.id)
    with log.changing_latest_try(ctx, seen) as task:
        log.require_status(task, *DEFERRABLE)
        if agent != USER and not for_the_person:
            _require_a_say(task, agent)
        until = (
            NO_DATE if moment is None else moment.at if task.status is Status.SCHEDULE else moment.for_work
        )
        if until > ctx.clock():
            data = Deferred(utc(until) if until < NO_DATE else "", task.fields.times.start.words)
            return log.append(ctx, task, EntryKind.DEFERRED, agent, reason, data)
        return record_start(ctx, task, agent, reason) if task.timing.is_early else task


def record_start(ctx: Context, task: Task, by: str = "vaultcollab", reason: str = "") -> Task:
    """Call inside `changing`. The entry wakes its agent."""
    return log.append(ctx, task, EntryKind.READY, by, reason, Deferred(card=task.fields.times.start.words))


def _require_a_say(task: Task, agent: str) -> None:
    """Its own agent may put it off, but not change when another has put it off to."""
    timing, sender = task.timing, task.card.facts.sender or USER
    holder = task.state.held.holder if task.state.held else ""
    is_its_own = agent == holder or (not holder and agent in (*task.card.facts.to, *task.state.askers))
    if agent != sender and (task.status is Status.SCHEDULE or not is_its_own):
        raise RefusedError("person_only.task" if sender == USER else "not_yours", id=task.id)
    by = timing.put_off_by or sender
    if timing.is_early and by != agent and (by == USER or agent != sender):
        raise RefusedError("person_only.deferred", id=task.id)


def in_words(ctx: Context, task: Task) -> str:
    """How a task or a schedule stands after that."""
    timing, title = task.timing, task.card.title
    if task.status is Status.SCHEDULE:
        return ctx.say("note.schedule.line", title=title, summary=describe_schedule(ctx, task).summary)
    if not timing.is_early:
        said = ctx.say("note.deferred.released", title=title)
    elif timing.not_before == NO_DATE:
        said = ctx.say("note.deferred.no_date", title=title)
    else:
        said = ctx.say("note.deferred", title=title, time=ctx.spoken(timing.not_before))
    return said + _its_due(ctx, timing.due)


def its_times(ctx: Context, task: TaskInfo) -> str:
    """Further lines for what is said of a task, if it waits for its start or has a due date."""
    start = parse_utc(task.not_before) or 0
    line = f"\n{ctx.say('push.starts', time=ctx.spoken(start))}" if start > ctx.clock() else ""
    return line + _its_due(ctx, parse_utc(task.due) or 0)


def _its_due(ctx: Context, due: float) -> str:
    return f"\n{ctx.say('push.due', time=ctx.spoken(due))}" if due else ""
