"""What callers are told of a task."""

from dataclasses import dataclass, replace

from vaultcollab.format.times import utc, with_offset
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.projects.places import Workplace, branch_of, own_workplace, workplace_in
from vaultcollab.work.reviews.status import failed_reviews
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.table import blockers, row_of, task_named
from vaultcollab.work.tasks.task import Task, find_task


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
    held_back: str | None  # why it is not handed out: a `HeldBack`
    project: str | None
    worktree: str | None  # the folder in which it is done, while it has one of its own
    branch: str | None
    landed: str | None  # a commit
    obstacle: str | None  # what holds it up, with the remedy
    not_before: str | None
    due: str | None
    from_schedule: str | None  # the id of the one that has opened it


def summarise(ctx: Context, task: Task) -> TaskInfo:
    info = describe(ctx, row_of(task, ctx.config.agents, ctx.clock()))
    failed = [review.id for review in failed_reviews(ctx, task.id)]
    return replace(info, unread_edit=has_unread_edit(ctx, task), failed_reviews=failed)


def place_of(ctx: Context, task: TaskRow, agent: str) -> Workplace:
    """Where the agent is woken for it. A review is done where its task is."""
    about = task_named(ctx, task.about) if task.is_review else task
    place = workplace_in(ctx.config, about.project, about.key) if about and about.has_begun else None
    is_there = place and (place.folder.is_dir() or not task.is_review)
    return place if place and is_there else own_workplace(ctx, agent)


def obstacle_of(ctx: Context, row: TaskRow) -> str:
    """In words. Empty if there is none."""
    task = find_task(ctx, row.path) if row.obstacle else None
    entry = task.state.delivery.obstacle if task else None
    return log.words_of(ctx, task, entry) if task and entry else ""


def describe(ctx: Context, task: TaskRow) -> TaskInfo:
    place = workplace_in(ctx.config, task.project, task.key) if task.key else None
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
        project=task.project or None,
        worktree=str(place.folder) if place and place.folder.is_dir() else None,
        branch=branch_of(task.key) if task.key else None,
        landed=task.landed or None,
        obstacle=obstacle_of(ctx, task) or None,
        not_before=with_offset(task.not_before) if task.not_before else None,
        due=with_offset(task.due) if task.due else None,
        from_schedule=task.from_schedule or None,
    )
