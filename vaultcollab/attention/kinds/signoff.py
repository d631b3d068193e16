"""Every reviewer has approved, and the person signs."""

from collections.abc import Iterator, Sequence

from vaultcollab.attention.kinds.base import Answer, Effect, TaskKind
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.format.names import USER
from vaultcollab.format.text import one_line
from vaultcollab.scan.excerpts import LENGTH, excerpt_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Route, Verdict
from vaultcollab.store.journal.tasks import UNFINISHED, Need, Status, TaskRow
from vaultcollab.work.reviews.cards import pins_if_sound, read_pins
from vaultcollab.work.reviews.minutes import summary_of
from vaultcollab.work.reviews.signoff import overrule, settle_task, sign_off
from vaultcollab.work.reviews.status import is_moot
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task


class SignOff(TaskKind):
    causes, need, outcomes = ("approval",), Need.SIGN, ("signed", "declined")
    asks, has_boxes = DecisionKind.SIGNOFF, True

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        for review in (review for review in needing if review.need is self.need):
            if not is_moot(ctx, review) or self.has_a_tick(ctx, self.draft_for(review)):
                yield self.draft_for(review)

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        review, about = find_task(ctx, task.path), task_named(ctx, task.about)
        return "\n".join(filter(None, (summary_of(ctx, review), _about_its_task(ctx, review, about))))

    def actor(self, ctx: Context, row: DecisionRow) -> str:
        review = task_named(ctx, row.task)
        return (review and (review.holder or ctx.say("push.comma").join(review.to))) or row.agent

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        if answered.verdict is Verdict.YES:
            read_pins(ctx, find_task(ctx, answered.task))  # without them, there is nothing to sign
        super().record(ctx, answered, answer)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        """One answer decides the review and its task. `review signoff` only signs."""
        review, is_no = task_named(ctx, row.task), row.verdict is Verdict.NO
        if review is None or review.ended_by != row.part:
            return Effect()
        if is_no and review.status is Status.DONE:
            return Effect(task_status=overrule(ctx, review.path, row.words))
        if review.status is not Status.SUBMITTED:
            return Effect()
        for_its_task = row.route is not Route.TASK_COMMAND
        changed = sign_off(ctx, review.path, row.words, reject=is_no, for_its_task=for_its_task)
        task = task_named(ctx, review.about) if for_its_task else None
        return Effect(changed, settle_task(ctx, task) if task else None)


def _about_its_task(ctx: Context, review: Task, about: TaskRow | None) -> str:
    if about is None or about.sender not in ("", USER) or about.status not in UNFINISHED:
        return ""
    task = find_task(ctx, about.path)
    if about.need is not Need.ACCEPT or task.state.ended_by is None:
        pins = pins_if_sound(ctx, review)
        is_whole = pins and pins.is_whole
        return ctx.say("push.review.also.later" if is_whole else "push.review.also.if_in")
    words = log.words_of(ctx, task, task.state.ended_by)
    said = one_line(excerpt_of(words, ctx.credentials.reload()), LENGTH // 2)
    return "\n".join(
        filter(None, (said and ctx.say("push.review.result", text=said), ctx.say("push.review.also")))
    )
