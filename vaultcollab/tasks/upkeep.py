"""What the watcher notices about tasks: leases that ran out, silent holders and double claims."""

from vaultcollab.context import Context
from vaultcollab.journal.tasks import TaskRow
from vaultcollab.notes.entry import EntryData
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import find_task
from vaultcollab.tasks.renames import follow_renames
from vaultcollab.tasks.table import current_tasks

SILENCE = 30 * 60


def check_leases(ctx: Context) -> float | None:
    """Returns when to call again, if any task is held."""
    follow_renames(ctx)
    due = []
    for task in current_tasks(ctx).with_leases_to_check():
        if task.lapse_unlogged:
            _log_expiry(ctx, task)
        if task.contested:
            for rival in find_task(ctx, task.path).state.rivals:
                _tell_once(ctx, task, "claimed_twice", rival.token_hash, rival.holder)
        if task.expires:
            due.append(task.expires)
            if (silent_at := task.active_at + SILENCE) > ctx.clock():
                due.append(silent_at)
            else:
                _tell_once(ctx, task, "silent", f"{task.lease}:{task.active_at}", task.holder)
    return min(due, default=None)


def _log_expiry(ctx: Context, seen: TaskRow) -> None:
    with log.changing(ctx, seen.path) as task:
        if lease := task.state.unlogged_lapse:
            data = EntryData(lease=lease.token_hash, holder=lease.holder)
            log.append(ctx, task, EntryKind.EXPIRED, "vaultcollab", data=data)


def _tell_once(ctx: Context, task: TaskRow, code: str, occasion: str, agent: str) -> None:
    with ctx.journal.transaction():
        if ctx.journal.events.first_time(f"{code}:{occasion}", ctx.clock()):
            ctx.alert(code, task.path, trace=task.trace, agent=agent, task=task.title)
