"""What callers are told of a task."""

from dataclasses import dataclass, replace

from vaultcollab.format.times import utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.reviews.status import failed_reviews
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.table import blockers, row_of
from vaultcollab.work.tasks.task import Task


@dataclass(frozen=True)
class TaskInfo:
    id: str
    status: str
    title: str
    path: str
    kind: str  # `task` or `review`
    sender: str | None
    to: list[str]
    holder: str | None
    expires: str | None
    priority: str
    blocked_by: list[str]
    verdict: str | None
    trace: str
    updated: str
    waiting_for: list[int]  # the numbers of its open questions to the person
    unread_edit: bool  # its card was edited while it was held, and its holder has not read that
    task: str | None  # that a review belongs to
    review: str | None  # of one reviewer's card in a meeting: the id of the whole review
    is_meeting: bool  # its reviewers have cards of their own
    round: int | None  # of a review
    failed_reviews: list[str]  # the ids of those of a task's reviews that stand against it
    status_word: str | None  # its card's own, if that decides
    status_from: str  # log, frontmatter, line, heading, file_name, folder, footer or default
    held_back: str | None  # why `claim` without an id passes it over: started, waiting, unclear or addressee


def summarise(ctx: Context, task: Task) -> TaskInfo:
    info = describe(ctx, row_of(task, ctx.config.agents, ctx.clock()))
    failed = [review.id for review in failed_reviews(ctx, task.id)]
    return replace(info, unread_edit=has_unread_edit(ctx, task), failed_reviews=failed)


def describe(ctx: Context, task: TaskRow) -> TaskInfo:
    return TaskInfo(
        id=task.id,
        status=task.status.value,
        title=task.title,
        path=task.path,
        kind="review" if task.is_review else "task",
        sender=task.sender or None,
        to=list(task.to),
        holder=task.holder or None,
        expires=utc(task.expires) if task.expires else None,
        priority=f"P{task.priority}",
        blocked_by=blockers(ctx, task.after) if task.status is Status.OPEN else [],
        verdict=task.verdict or None,
        trace=task.trace,
        updated=utc(max(task.queued_at, task.last_at)),
        waiting_for=list(task.questions),
        unread_edit=False,
        task=task.about or None,
        review=task.meeting or None,
        is_meeting=task.is_a_meeting,
        round=max(task.round, 1) if task.is_review else None,
        failed_reviews=[],
        status_word=task.status_word or None,
        status_from=str(task.status_from),
        held_back=task.held_back.value if task.held_back else None,
    )
