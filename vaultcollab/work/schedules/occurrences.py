"""Opening a schedule's task, and sending its result to the person."""

import time
import uuid

from vaultcollab.format.cards.body import as_mere_text
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Delivered
from vaultcollab.format.ledger import Occurred
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.links import with_links_disowned
from vaultcollab.format.text import TITLE_LENGTH, one_line
from vaultcollab.format.times import local_time, utc
from vaultcollab.scan import ledgers
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import Task
from vaultcollab.writer.edits import fill

_ROOM_FOR_ITS_TIME = 20  # characters of a title


def open_the_latest(ctx: Context, schedule: Task) -> None:
    """Call inside `changing`. Of the times that were missed, only the last counts."""
    recurrence = schedule.recurrence
    moment = recurrence and recurrence.rule.latest_between(recurrence.counts_from, ctx.clock())
    if not (recurrence and moment and schedule.next_time):
        return
    # The same on every machine and after any crash, so that no time opens two.
    mark = locations.short_hash(f"{recurrence.key} {moment:.0f}", 32)
    name = f"T-{time.strftime('%y%m%d', time.localtime(moment))}-{mark[:6]}"
    if not cards.is_taken(ctx, name):
        if earlier := _unfinished_one(ctx, schedule):
            once, missed = f"skipped:{earlier.trace}", local_time(moment)
            ctx.alert(
                "skipped", earlier.path, trace=earlier.trace, once=once, task=earlier.title, time=missed
            )
        else:
            _write_card(ctx, schedule, name, moment, trace=str(uuid.UUID(mark)))
    with ctx.journal.transaction():
        ledgers.record(ctx, Occurred(schedule.card.path, recurrence.key, utc(moment)))


def _unfinished_one(ctx: Context, schedule: Task) -> TaskRow | None:
    for task in current_tasks(ctx).unfinished_occurrences():
        if (its_own := task_named(ctx, task.from_schedule)) and its_own.path == schedule.card.path:
            return task
    return None


def _write_card(ctx: Context, schedule: Task, name: str, moment: float, trace: str) -> None:
    short = one_line(schedule.card.title, TITLE_LENGTH - _ROOM_FOR_ITS_TIME)
    title = ctx.say("note.occurrence", title=short, time=local_time(moment)[5:])
    text = cards.text_to_carry_on(ctx, schedule)
    body = fill(
        ctx,
        "occurrence.md",
        title=markup.literal(title),
        schedule=markup.wikilink(f"{ctx.config.space}/{schedule.card.path}", schedule.card.title),
        time=local_time(moment),
        body=text if schedule.is_the_persons else with_links_disowned(text),
    )
    fields = {"title": title, "from": USER, **cards.fields_to_carry_on(ctx, schedule)}
    fields |= {"from_schedule": schedule.id, "trace": trace}
    cards.create_card(
        ctx, ctx.layout.path(Target.QUEUE), name, USER, fields, as_mere_text(body, ctx.vocabulary)
    )


def deliver(ctx: Context, task: Task) -> None:
    """Call inside `changing`. The entry ends the task, and its push holds the whole result."""
    data = Delivered(task.state.ending_id, task.author)
    log.append(ctx, task, EntryKind.DELIVERED, "vaultcollab", data=data, follows=task.state.ended_by)
