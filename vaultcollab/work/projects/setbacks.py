"""Giving a submission back to its author, in the same worktree."""

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Setback
from vaultcollab.format.names import USER
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.projects.workplace import US, for_a_log
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.delivery import MOST_SETBACKS
from vaultcollab.work.tasks.task import Task


def send_back(
    ctx: Context, seen: Task, cause: str, details: str = "", by: str = US, **values: object
) -> None:
    """`cause` names a sentence. The third time in a row, the person is asked instead."""
    why = f"{ctx.say(f'project.back.{cause}', **values)}\n\n{details}".strip()
    with log.changing(ctx, seen.card.path) as task:
        if task.status is not Status.SUBMITTED or task.state.ending_id != seen.state.ending_id:
            return
        delivery = task.state.delivery
        is_the_last = delivery.setbacks + 1 >= MOST_SETBACKS
        kind = (
            EntryKind.OVERTAKEN
            if delivery.is_signed
            else EntryKind.HALTED
            if is_the_last
            else EntryKind.RETURNED
        )
        log.append(ctx, task, kind, by, for_a_log(ctx, why), Setback(task.state.ending_id, task.author))


def go_on(ctx: Context, name: str, remark: str) -> None:
    """The person lets one that was halted have more tries."""
    with log.changing(ctx, name) as task:
        if task.state.delivery.is_halted:
            why = "\n\n".join(filter(None, (remark, why_it_came_back(ctx, task))))
            log.append(ctx, task, EntryKind.RETURNED, USER, why, Setback(task.state.ending_id, task.author))


def why_it_came_back(ctx: Context, task: Task) -> str:
    """Empty if it has not."""
    return log.words_of(ctx, task, setback) if (setback := task.state.delivery.setback) else ""
