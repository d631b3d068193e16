"""Whether the end of a task or review leaves an agent anything to do. If not, it is worth no run."""

from vaultcollab.format.entries.entry import APPROVED
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.store.vault.layout import Role, card_of
from vaultcollab.work.reviews.cards import pins_if_sound
from vaultcollab.work.tasks.table import latest_try, task_named
from vaultcollab.work.tasks.task import find_task

_AT_WORK = (Status.OPEN, Status.CLAIMED)


def leaves_nothing_to_do(ctx: Context, note: NoteRow, agent: str) -> bool:
    """False for any note but a log."""
    task = task_named(ctx, card_of(note.path)) if note.role is Role.LOG else None
    if task is None or task.status in _AT_WORK:
        return False
    if task.is_review:
        return not _follows_from_a_review(ctx, task, agent)
    if task.status is Status.SUBMITTED:
        return agent not in (task.sender, *ctx.config.hearing_everything)
    return not (task.landed and agent == task.sender)  # which has not heard of the result before


def _follows_from_a_review(ctx: Context, review: TaskRow, agent: str) -> bool:
    about = latest_try(ctx, review.about)
    if about and about.status is Status.SUBMITTED and agent == about.sender:
        return review.status is not Status.SUBMITTED or review.verdict != APPROVED  # it is the one to judge
    if agent != review.sender or (about and about.status is Status.CANCELLED):
        return False
    if about and about.status in _AT_WORK:
        return True
    if review.verdict == APPROVED and review.status is not Status.FAILED:
        return review.status is Status.DONE and _is_to_be_committed(ctx, review)
    return review.status is not Status.CANCELLED


def _is_to_be_committed(ctx: Context, review: TaskRow) -> bool:
    """Work in a task's worktree lands without its author."""
    pins = None if review.project else pins_if_sound(ctx, find_task(ctx, review.path))
    return pins is not None and bool(pins.checkouts)
