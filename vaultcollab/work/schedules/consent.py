"""Putting a schedule's rule in force, which takes the person's word."""

from vaultcollab.format.cards.times import rule_of
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Scheduled
from vaultcollab.format.names import USER
from vaultcollab.scan.authorship import activity_around, on_our_clock
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.work.schedules.views import coming_times
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.timing import as_scheduled


def put_in_force(ctx: Context, schedule: Task, by: str = USER) -> Task:
    """Call inside `changing`. The entry fixes what "every two weeks" counts from, and has the next times."""
    rule = rule_of(schedule.fields.times)
    data = as_scheduled(str(rule), schedule.card.facts, schedule.id)
    return log.append(ctx, schedule, EntryKind.SCHEDULED, by, coming_times(ctx, schedule, rule), data)


def earlier_rule(schedule: Task) -> Scheduled | None:
    """That was in force before its card named another."""
    data = schedule.state.scheduled.data if schedule.state.scheduled else None
    return data if isinstance(data, Scheduled) and data.task in ("", schedule.id) else None


def was_typed_by_the_person(ctx: Context, row: TaskRow) -> bool:
    """Its rule was seen to be typed while no agent was at work, and it is not the wish of one."""
    schedule = find_task(ctx, row.path)
    is_theirs = schedule.state.scheduled or (schedule.is_the_persons and not schedule.fields.id)
    times = schedule.fields.times
    typed_at = max(times.repeat.said_at, times.start.said_at)
    if times.repeat.is_revised or not is_theirs or typed_at <= ctx.journal.scan_state.get().watched_since:
        return False
    moment = on_our_clock(ctx, typed_at)
    is_asked_about = bool(ctx.journal.decisions.open_about(row.id))
    return not (is_asked_about or activity_around(ctx, row.path, (), moment).suspect_at(moment))
