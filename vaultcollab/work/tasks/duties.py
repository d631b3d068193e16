"""What has to happen next to an unfinished task, by its notes alone, and who has to do it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.work.reviews.status import is_moot, is_pending, standing_reviews
from vaultcollab.work.tasks.table import blockers, current_tasks, task_named, waits_its_turn


class Act(StrEnum):
    TAKE = "take"
    FINISH = "finish"
    ACCEPT = "accept"
    NEXT_ROUND = "next_round"


class Duty(NamedTuple):
    """An agent has to act."""

    act: Act
    agents: Sequence[str]  # any one of them. Empty if it names none, or none that we know
    mark: str  # changes when the task moves on


class Behind(NamedTuple):
    """Other tasks or reviews have to end first."""

    others: Sequence[TaskRow | str]  # a name, if no one task has it


def duty_for(ctx: Context, task: TaskRow) -> Duty | Behind | None:
    """None if it is over, or is in the person's hands or in ours."""
    if (
        task.questions
        or task.held_back
        or task.obstacle
        or task.need in (Need.PROJECT, Need.LAND, Need.UNBLOCK, Need.DELIVER)
    ):
        return None
    if task.stage:
        reviews = list(filter(is_pending, standing_reviews(ctx, task.id)))
        return Behind(reviews) if reviews and task.status is Status.SUBMITTED else None
    match task.status:
        case Status.CLAIMED:
            return _duty(ctx, Act.FINISH, [task.holder], f"{task.lease} {task.active_at:.0f}")
        case Status.OPEN:
            return _of_an_open_task(ctx, task)
        case Status.SUBMITTED if not task.is_review:
            return _of_a_submission(ctx, task)
        case Status.SUBMITTED | Status.STALE if not (task.need or task.meeting):
            return _of_a_failed_round(ctx, task)
    return None


def _duty(ctx: Context, act: Act, names: Sequence[str], mark: str) -> Duty:
    return Duty(act, [name for name in names if name in ctx.config.agents], f"{act} {mark}")


def _of_an_open_task(ctx: Context, task: TaskRow) -> Duty | Behind:
    if task.is_a_meeting:
        cards = [card for card in current_tasks(ctx).in_open_rounds() if card.meeting == task.id]
        return Behind(cards) if cards else _duty(ctx, Act.NEXT_ROUND, [task.sender], str(task.round))
    if names := blockers(ctx, task.after):
        return Behind([task_named(ctx, name) or name for name in names])
    if reviews := list(filter(is_pending, standing_reviews(ctx, task.id))):
        return Behind(reviews)
    if other := waits_its_turn(ctx, task):
        return Behind([other])
    is_for_anyone = not task.to and set(ctx.config.agents).issubset(task.takers)
    takers = ctx.config.hearing_everything if is_for_anyone else task.takers
    return _duty(ctx, Act.TAKE, takers, f"{task.active_at:.0f} {' '.join(task.to)}")


def _of_a_submission(ctx: Context, task: TaskRow) -> Duty | Behind | None:
    unsettled = [
        review
        for review in standing_reviews(ctx, task.id)
        if is_pending(review) or isinstance(duty_for(ctx, review), Duty)
    ]
    if unsettled:
        return Behind(unsettled)
    if task.need is Need.ACCEPT:
        return None
    judges = [] if task.sender == task.holder else [task.sender]  # nobody accepts their own work
    return _duty(ctx, Act.ACCEPT, judges, task.ended_by)


def _of_a_failed_round(ctx: Context, review: TaskRow) -> Duty | Behind | None:
    """While its task is being worked on, or was handed in regardless, that task is what has to move."""
    task = task_named(ctx, review.about)
    if is_moot(ctx, review) or (task and review not in standing_reviews(ctx, task.id)):
        return None
    if task and task.status in (Status.OPEN, Status.CLAIMED):
        return Behind([task])
    if task and (task.stage or task.need is Need.UNBLOCK):
        return None
    if task and (task.status is not Status.SUBMITTED or task.ended_at > review.set_back_at):
        return None
    return _duty(ctx, Act.NEXT_ROUND, [review.sender], review.ended_by)
