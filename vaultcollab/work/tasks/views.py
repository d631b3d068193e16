"""What callers are told of a task."""

from dataclasses import dataclass, replace

from vaultcollab.errors import UsageError
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.entries.steps import Step
from vaultcollab.format.times import utc
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.words import did_you_mean
from vaultcollab.work.reviews.cards import reviewers_cards
from vaultcollab.work.reviews.status import failed_reviews
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.catalog import Task
from vaultcollab.work.tasks.table import blockers, current_tasks, row_of, task_named

_LONG_LOG = 80 * 1024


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


@dataclass(frozen=True)
class TaskList:
    tasks: list[TaskInfo]


@dataclass(frozen=True)
class TaskDetail(TaskInfo):
    card: str
    log: str
    omitted_lines: int
    steps: list[Step]
    reviews: list[TaskInfo]  # of a task
    cards: list[TaskInfo]  # of a meeting's latest round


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


def list_tasks(ctx: Context, status: str | None) -> TaskList:
    wanted = status.strip().lower() if status else None
    if wanted and wanted not in tuple(Status):
        raise UsageError("usage.status", known=", ".join(Status), nearest=did_you_mean(wanted, tuple(Status)))
    table = current_tasks(ctx)
    statuses = [Status(wanted)] if wanted else list(Status)
    return TaskList([describe(ctx, task) for status in statuses for task in table.with_status(status)])


def show_task(ctx: Context, task: Task, reader: str | None = None) -> TaskDetail:
    """What it shows in full leaves the reader's inbox."""
    logs = [load_note(ctx, log) for log in task.logs if not log.facts.blank]
    # A conflict copy adds the lines that the log itself lacks.
    lines: list[str] = []
    for log in sorted(logs, key=lambda log: -len(log.lines)):
        known = set(lines)
        lines += [line for line in log.lines if line not in known]
    kept = 200 if sum(len(log.data) for log in logs) > _LONG_LOG else 100
    omitted = max(len(lines) - kept, 0)
    notice = [ctx.say("cli.task.omitted", count=omitted, size=_kib(lines[:omitted]))] if omitted else []
    card = load_note(ctx, task.card).content
    if reader:
        for row in (task.card,) if omitted else (task.card, *task.logs):
            ack_shown(ctx, row, reader)
    return TaskDetail(
        **vars(summarise(ctx, task)),
        card=card,
        log=without_markers("\n".join(notice + lines[omitted:])),
        omitted_lines=omitted,
        steps=list(task.state.steps),
        reviews=[describe(ctx, review) for review in _reviews_of_every_try(ctx, task)],
        cards=[summarise(ctx, card) for card in reviewers_cards(ctx, task)],
    )


def _reviews_of_every_try(ctx: Context, task: Task) -> list[TaskRow]:
    """A review that went on for its retry is still this task's too."""
    table, tries = current_tasks(ctx), [task.id]
    while (row := task_named(ctx, tries[-1])) and row.retry and row.retry not in tries:
        tries.append(row.retry)
    return [review for name in tries for review in table.reviews_of(name)]


def _kib(lines: list[str]) -> int:
    return -(-sum(len(line.encode("utf-8", "replace")) + 1 for line in lines) // 1024)
