"""A schedule that the person was not seen to make: an agent's wish, or one that a first scan has found."""

from collections.abc import Iterator, Sequence

from vaultcollab.attention.kinds.base import AnsweredByNumber, Effect, TaskKind
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.numbers import id_for
from vaultcollab.format.cards.meanings import Field
from vaultcollab.format.cards.times import rule_of
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Scheduled
from vaultcollab.format.names import USER
from vaultcollab.mail.read import load_note
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Verdict
from vaultcollab.store.journal.tasks import Need, TaskRow
from vaultcollab.work.schedules.consent import earlier_rule, put_in_force
from vaultcollab.work.schedules.views import coming_times, describe_schedule
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.amending import add_to_card
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task


class ScheduleWish(AnsweredByNumber, TaskKind):
    causes, asks, need = ("schedule",), DecisionKind.CONFIRM, Need.SCHEDULE
    outcomes, is_the_primarys = ("scheduled", "not_scheduled"), True

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        """One that the person has typed is in force by the time that its card is still."""
        for task in (task for task in needing if task.need is self.need):
            if card := ctx.journal.index.get(task.path):
                agent = next((name for name in (task.sender, *task.to) if name in ctx.config.agents), "")
                part = _as_it_stands(ctx, task)
                draft = DecisionRow(self.causes[0], task.path, part, agent, ctx.clock(), task.id)
                due = still_at(card.seen_at, ctx.clock(), ctx.config.still_after)
                is_ready = due <= ctx.clock() or ctx.journal.decisions.open_about(task.id)
                yield draft._replace(id=id_for(draft.cause, part), title=task.title) if is_ready else due

    def waiting_task(self, ctx: Context, row: DecisionRow) -> TaskRow | None:
        task = task_named(ctx, row.task)
        return task if task and task.need is self.need and row.part == _as_it_stands(ctx, task) else None

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        return ctx.say(f"note.ended.{row.ending}")

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        if task.need is not self.need:
            return ""
        schedule = find_task(ctx, task.path)
        lines = (
            ctx.say(
                "note.schedule.wish",
                rule=task.rule,
                agents=", ".join(task.to) or ctx.say("note.doing.anyone"),
            ),
            coming_times(ctx, schedule, rule_of(schedule.fields.times)),
            ctx.say("note.schedule.earlier", rule=earlier.repeat)
            if (earlier := earlier_rule(schedule))
            else "",
            excerpt_of(load_note(ctx, schedule.card).body, ctx.credentials.reload(), task.title),
        )
        return "\n".join(filter(None, lines))

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        if (task := self.waiting_task(ctx, row)) is None or row.verdict is Verdict.NEITHER:
            return Effect()
        with log.changing(ctx, task.path) as schedule:
            if row.verdict is Verdict.YES:
                schedule = put_in_force(ctx, schedule)
            elif earlier := earlier_rule(schedule):
                schedule = _put_back(ctx, schedule, earlier)
            else:
                cards.cancel(ctx, task.path, USER, row.words)
                schedule = log.reload(ctx, schedule)
            return Effect(news=describe_schedule(ctx, schedule).summary)


def _as_it_stands(ctx: Context, task: TaskRow) -> str:
    """With its card's version, so that a yes is never for another."""
    card, entries = ctx.journal.index.get(task.path), ctx.journal.entries.of(task.log)
    return id_for(task.id, card and card.version, sum(entry.kind is EntryKind.REOPENED for entry in entries))


def _put_back(ctx: Context, schedule: Task, earlier: Scheduled) -> Task:
    times = schedule.fields.times
    were = ((Field.REPEAT, earlier.repeat, times.repeat), (Field.START, earlier.start, times.start))
    changes = {field: words for field, words, stated in were if words != stated.words}
    return add_to_card(ctx, schedule, USER, "note.amended", "", changes)
