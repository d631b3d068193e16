"""Listing the tasks, and showing one in full."""

from dataclasses import dataclass

from vaultcollab.errors import UsageError
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.entries.steps import Step
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.attachments import files_to_open
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Status, TaskRow
from vaultcollab.words import did_you_mean
from vaultcollab.work.reviews.cards import reviewers_cards
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.views import TaskInfo, describe, summarise

_LONG_LOG = 80 * 1024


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
    files: list[str]  # the whole paths of those that its card and its log show


def list_tasks(ctx: Context, status: str | None) -> TaskList:
    wanted = status.strip().lower() if status else None
    if wanted and wanted not in tuple(Status):
        raise UsageError("usage.status", known=", ".join(Status), nearest=did_you_mean(wanted, tuple(Status)))
    table = current_tasks(ctx)
    statuses = [Status(wanted)] if wanted else [each for each in Status if each is not Status.SCHEDULE]
    return TaskList([_listed(ctx, task) for status in statuses for task in table.with_status(status)])


def _listed(ctx: Context, task: TaskRow) -> TaskInfo:
    """Only work that is under way is worth reading its log and its reviews for."""
    is_under_way = task.status in UNFINISHED and (task.last_at or ctx.journal.tasks.reviews_of(task.id))
    return summarise(ctx, find_task(ctx, task.path)) if is_under_way else describe(ctx, task)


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
        files=files_to_open(ctx, "\n".join([card, *lines[omitted:]]), task.card.path),
    )


def _reviews_of_every_try(ctx: Context, task: Task) -> list[TaskRow]:
    """A review that went on for its retry is still this task's too."""
    table, tries = current_tasks(ctx), [task.id]
    while (row := task_named(ctx, tries[-1])) and row.retry and row.retry not in tries:
        tries.append(row.retry)
    return [review for name in tries for review in table.reviews_of(name)]


def _kib(lines: list[str]) -> int:
    return -(-sum(len(line.encode("utf-8", "replace")) + 1 for line in lines) // 1024)
