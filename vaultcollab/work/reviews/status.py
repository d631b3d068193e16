"""How a task stands with its reviews, and when a later request takes a review's place."""

from collections.abc import Sequence

from vaultcollab.format.entries.entry import CHANGES_REQUESTED
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Need, Status, TaskRow
from vaultcollab.work.reviews.cards import pins_if_sound
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import Task, find_task


def is_pending(review: TaskRow) -> bool:
    """It waits for a reviewer, or for the person."""
    return review.status in (Status.OPEN, Status.CLAIMED) or review.need in (Need.SIGN, Need.ARBITRATE)


def has_failed(review: TaskRow) -> bool:
    return review.verdict == CHANGES_REQUESTED or review.status is Status.FAILED


def standing_reviews(ctx: Context, task_id: str) -> list[TaskRow]:
    """Those that have a say. One that was withdrawn, or that a later one has taken over, has none."""
    table = current_tasks(ctx)
    reviews = [review for review in table.reviews_of(task_id) if review.status is not Status.CANCELLED]
    return [
        review
        for place, review in enumerate(reviews, 1)
        if not (review.verdict and is_superseded(ctx, review)) and not _was_made_good(review, reviews[place:])
    ]


def failed_reviews(ctx: Context, task_id: str) -> list[TaskRow]:
    """Those that stand against it. Withdrawing one answers none of its findings, but a later review does."""
    standing = standing_reviews(ctx, task_id)
    withdrawn = [] if standing else current_tasks(ctx).reviews_of(task_id)[-1:]
    return [review for review in (*standing, *withdrawn) if has_failed(review)]


def is_moot(ctx: Context, review: TaskRow) -> bool:
    about = task_named(ctx, review.about)
    is_given_up = about is not None and about.status in (Status.CANCELLED, Status.FAILED)
    return is_given_up or is_superseded(ctx, review)


def waits_for_review(ctx: Context, task: Task, agent: str) -> bool:
    """Whether a run for it would be idle. After an approval there is one, in which it can be handed in."""
    own = (
        review for review in standing_reviews(ctx, task.id) if review.sender == agent and is_pending(review)
    )
    last_claim = max((lease.claim.at for lease in task.state.claims), default=0)
    return any(review.need is not Need.SIGN or review.ended_at < last_claim for review in own)


def _was_made_good(review: TaskRow, later: Sequence[TaskRow]) -> bool:
    """It came to nothing, and its reviewers have been asked again."""
    came_to_nothing = not (is_pending(review) or review.has_succeeded)
    return came_to_nothing and any(set(review.to).issubset(other.to) for other in later)


def is_superseded(ctx: Context, review: TaskRow) -> bool:
    """By one with the same title, agents and task, which holds all its files."""
    later = [other for other in ctx.journal.tasks.asked_again(review) if other.about == review.about]
    files = _files_of(ctx, review) if later else set()
    return any(files <= _files_of(ctx, other) for other in later)


def _files_of(ctx: Context, review: TaskRow) -> set[str]:
    """Deleted ones too."""
    if (pins := pins_if_sound(ctx, find_task(ctx, review.path))) is None:
        return set()
    return {*pins.files, *(f"{each.root}/{path}" for each in pins.checkouts for path in each.changes)}
