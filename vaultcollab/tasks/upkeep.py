"""What the watcher notices about tasks: leases that ran out, silent holders and double claims."""

from vaultcollab.context import Context
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import Task, all_tasks
from vaultcollab.tasks.state import Lease

SILENCE = 30 * 60


def tend(ctx: Context) -> float | None:
    """Returns when to call again, if any task is held."""
    log.follow_renames(ctx)
    due = []
    for task in all_tasks(ctx, only_logged=True):
        lease, now = task.state.held, ctx.clock()
        if _unlogged_expiry(task):
            _log_expiry(ctx, task)
        for rival in task.state.rivals:
            _tell_once(ctx, task, "claimed_twice", rival.token_hash, rival.holder)
        if lease:
            silent_at = task.state.active_at + SILENCE
            due += [lease.expires, *([silent_at] if silent_at > now else [])]
            if silent_at <= now:
                _tell_once(ctx, task, "silent", f"{lease.token_hash}:{task.state.active_at}", lease.holder)
    return min(due, default=None)


def _unlogged_expiry(task: Task) -> Lease | None:
    lapsed = task.state.lapsed[-1] if task.status == "open" and task.state.lapsed else None
    return lapsed if lapsed and lapsed.token_hash not in task.state.expiries_logged else None


def _log_expiry(ctx: Context, seen: Task) -> None:
    with log.changing(ctx, seen.card.path) as task:
        if lease := _unlogged_expiry(task):
            log.append(ctx, task, "expired", "vaultcollab", lease=lease.token_hash, holder=lease.holder)


def _tell_once(ctx: Context, task: Task, code: str, occasion: str, agent: str) -> None:
    with ctx.journal.transaction():
        if ctx.journal.events.first_time(f"{code}:{occasion}", ctx.clock()):
            ctx.alert(code, task.card.path, trace=task.trace, agent=agent, task=task.card.title)
