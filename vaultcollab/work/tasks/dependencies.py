"""Dependencies that can never finish."""

from typing import NamedTuple

from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Need, Status, TaskRow
from vaultcollab.work.tasks.table import blockers, latest_try


class DeadEnd(NamedTuple):
    name: str  # as the waiting card has it
    task: TaskRow | None  # None if no one task has that name; an unfinished one waits in a circle


def dead_end_of(ctx: Context, waiting: TaskRow) -> DeadEnd | None:
    for name in blockers(ctx, waiting.after):
        task = latest_try(ctx, name)
        if task is None or _waits_for(ctx, task, waiting):
            return DeadEnd(name, task)
        was_reopened = task.status is Status.STALE and not task.ended_by  # and waits for its next round
        is_asked_about = task.need is Need.DECIDE  # in a decision of its own
        if not (task.status in UNFINISHED or was_reopened or is_asked_about):
            return DeadEnd(name, task)
    return None


def _waits_for(ctx: Context, task: TaskRow, other: TaskRow) -> bool:
    """Directly or not. A circle is reported once, for its first task."""
    seen, left = set(), [task]
    while left:
        current = left.pop()
        if current.path == other.path:
            return True
        if current.status is Status.OPEN and current.path not in seen and current.rank > other.rank:
            seen.add(current.path)
            left += filter(None, (latest_try(ctx, name) for name in current.after))
    return False
