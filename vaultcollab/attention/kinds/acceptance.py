"""A task that the person gave has been handed in."""

import math
from collections.abc import Iterator, Sequence

from vaultcollab.attention.kinds.base import Effect, TaskKind
from vaultcollab.attention.kinds.projects import what_was_offered
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.turns import ABANDONED, turn_of
from vaultcollab.format.names import USER
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Verdict
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.work.reviews.signoff import outdated_verdicts
from vaultcollab.work.reviews.status import failed_reviews, is_pending, standing_reviews
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.duties import Duty, duty_for
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import find_task


class Acceptance(TaskKind):
    causes: tuple[str, ...] = ("submission",)
    asks, has_boxes = DecisionKind.ACCEPT, True
    need, outcomes = Need.ACCEPT, ("accepted", "rejected")

    def standing(self, ctx: Context, needing: Sequence[TaskRow]) -> Iterator[DecisionRow | float]:
        for task in (task for task in needing if task.need is self.need):
            draft, until = self.draft_for(task), _held_until(ctx, task)
            if until <= ctx.clock() or self.has_a_tick(ctx, draft):
                yield draft
            elif until < math.inf:
                yield until

    def excerpt(self, ctx: Context, row: DecisionRow, task: TaskRow) -> str:
        whole = find_task(ctx, task.path)
        result = log.words_of(ctx, whole, whole.state.ended_by) if whole.state.ended_by else ""
        parts = (
            _warning(ctx, task),
            excerpt_of(result, ctx.credentials.reload()),
            what_was_offered(ctx, whole),
        )
        return "\n".join(filter(None, parts))

    def is_answerable(self, ctx: Context, row: DecisionRow) -> bool:
        return row.ending is None or self._is_held_back(ctx, row)

    def _is_held_back(self, ctx: Context, row: DecisionRow) -> bool:
        """It has lapsed only because its task went into review."""
        return not row.is_final and self.waiting_task(ctx, row) is not None

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        task = task_named(ctx, row.task)
        if task is None or task.ended_by != row.part:
            return Effect()
        if row.verdict is Verdict.YES and task.status is Status.SUBMITTED:
            return Effect(failed_reviews=cards.accept(ctx, task.path, USER, row.words).failed_reviews)
        if row.verdict is Verdict.NO and task.status in (Status.SUBMITTED, Status.DONE):
            cards.reject(ctx, task.path, USER, row.words or ctx.say("note.no_reason"), overrules=True)
        return Effect()

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        if self._is_held_back(ctx, row):
            return ctx.say("note.ended.in_review")
        return super().how_it_ended(ctx, row)


def _held_until(ctx: Context, task: TaskRow) -> float:
    """The answer to a sign-off accepts the task too, and a failed round is first of all its requester's."""
    reviews = standing_reviews(ctx, task.id)
    if any(map(is_pending, reviews)):
        return math.inf
    if any(row.part == task.ended_by for row in ctx.journal.decisions.open_about(task.id)):
        return 0
    duties = (
        (review, duty_for(ctx, review)) for review in reviews if review.set_back_at > ctx.clock() - ABANDONED
    )
    return max(
        (turn_of(ctx, review, duty).ask_at for review, duty in duties if isinstance(duty, Duty)), default=0
    )


def _warning(ctx: Context, task: TaskRow) -> str:
    if failed_reviews(ctx, task.id):
        return ctx.say("push.review.against")
    return ctx.say("push.review.changed_since") if outdated_verdicts(ctx, task) else ""
