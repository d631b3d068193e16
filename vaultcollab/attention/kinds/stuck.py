"""A task or a review that cannot go on until the person says "retry" or "cancel"."""

from collections.abc import Iterator, Sequence

from vaultcollab.attention import edits
from vaultcollab.attention.kinds.base import Answer, Effect, TaskKind
from vaultcollab.attention.numbers import id_for
from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.parser import WrittenEntry
from vaultcollab.format.names import USER
from vaultcollab.format.notes.note import Note
from vaultcollab.format.notes.sketch import sketch_of
from vaultcollab.mail.read import load_note
from vaultcollab.scan.excerpts import LENGTH, excerpt_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Verdict
from vaultcollab.store.journal.tasks import UNFINISHED, Need, Status, TaskRow
from vaultcollab.work.reviews.conclusion import resume
from vaultcollab.work.reviews.minutes import findings_in_brief
from vaultcollab.work.reviews.status import is_moot
from vaultcollab.work.tasks import cards
from vaultcollab.work.tasks.table import current_tasks, dead_end_of, task_named
from vaultcollab.work.tasks.task import find_task


class StuckTask(TaskKind):
    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        task = self.waiting_task(ctx, row)
        if task and row.verdict is Verdict.YES:
            self.try_again(ctx, task, row.words)
        elif task and task.status is not Status.CANCELLED:
            cards.cancel(ctx, task.path, USER, row.words)
        return Effect()

    def try_again(self, ctx: Context, task: TaskRow, remark: str) -> None:
        cards.reopen(ctx, task.path, USER, remark)


class LastRejection(StuckTask):
    causes, need, has_boxes = ("rejections",), Need.DECIDE, True

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        log = ctx.journal.index.get(row.path)
        rejection = _last_rejection(load_note(ctx, log)) if log else None
        return excerpt_of(rejection.entry.text, ctx.credentials.reload()) if rejection else ""

    def edits_in(self, ctx: Context, note: Note, row: DecisionRow) -> list[edits.Line]:
        return edits.added_to_a_log(note, _last_rejection(note), row, ctx.config.agents)


def _last_rejection(log: Note) -> WrittenEntry | None:
    rejections = [found for found in log.entries.each_written() if found.entry.kind is EntryKind.REJECTED]
    return rejections[-1] if rejections else None


class Deadlock(StuckTask):
    causes, need, has_boxes = ("rounds",), Need.ARBITRATE, True

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        return (self.draft_for(row) for row in needing if row.need is self.need and not is_moot(ctx, row))

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        return findings_in_brief(ctx, find_task(ctx, task.path), LENGTH)

    def try_again(self, ctx: Context, task: TaskRow, remark: str) -> None:
        resume(ctx, task.path, remark)


class VanishedCancellation(StuckTask):
    """Its card said so, and says so no longer. An old copy that is saved looks like a change of mind."""

    causes, need = ("cancellation",), Need.CONFIRM


class Dependency(StuckTask):
    """It waits for a task that can never finish."""

    causes = ("dependency",)

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        for task in current_tasks(ctx).open_with_dependencies():
            if dead_end := dead_end_of(ctx, task):
                other = dead_end.task
                since = max(task.queued_at, other.last_at if other else 0)
                part = id_for(task.id, dead_end.name, other.ended_by if other else "")
                while _was_answered_before(ctx, part, max(since, task.last_at)):
                    part = id_for(part)
                draft = DecisionRow(self.causes[0], task.path, part, next(iter(task.to), ""), since, task.id)
                yield draft._replace(id=part, title=task.title)

    def adopt(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        card = None if row.sketch else ctx.journal.index.get(row.path)
        return self.describe(ctx, row._replace(sketch=sketch_of(load_note(ctx, card).lines)) if card else row)

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        if (dead_end := dead_end_of(ctx, task)) is None:
            return ""
        if (other := dead_end.task) is None:
            return ctx.say("push.dead_end.missing", name=dead_end.name)
        if other.status in UNFINISHED:
            return ctx.say("push.dead_end.circle", name=other.title)
        if other.is_review:
            return ctx.say("push.dead_end.review", name=other.title)
        status = ctx.say(f"note.state.{other.status}").lower()
        return ctx.say("push.dead_end.ended", name=other.title, status=status)

    def waiting_task(self, ctx: Context, row: DecisionRow) -> TaskRow | None:
        task = task_named(ctx, row.task)
        return task if task and task.status is Status.OPEN and dead_end_of(ctx, task) else None

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        if answered.verdict is Verdict.YES:
            task = self.waiting_task(ctx, answered)
            if (other := task and _ended_dependency(ctx, task)) is None:
                number, note = answered.number, answered.path
                raise RefusedError("no_way_on", reason=answered.excerpt, note=note, number=number)
            cards.require_reopenable(ctx, find_task(ctx, other.path), USER)
        super().record(ctx, answered, answer)

    def try_again(self, ctx: Context, task: TaskRow, remark: str) -> None:
        if other := _ended_dependency(ctx, task):
            super().try_again(ctx, other, remark)


def _ended_dependency(ctx: Context, task: TaskRow) -> TaskRow | None:
    other = dead_end.task if (dead_end := dead_end_of(ctx, task)) else None
    return other if other and other.status not in UNFINISHED else None


def _was_answered_before(ctx: Context, decision_id: str, moment: float) -> bool:
    """Then the same dead end has come back, and is a new decision."""
    row = ctx.journal.decisions.get(decision_id)
    return row is not None and row.is_final and row.closed_at < moment
