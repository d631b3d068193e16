"""Upkeep: moves, wrong clocks, leases that ran out, silent holders, double claims."""

from vaultcollab.context import Context
from vaultcollab.journal.tasks import TaskRow
from vaultcollab.notes.entry import EntryData
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.scan.ledger import write_pending
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import find_task
from vaultcollab.tasks.renames import follow_renames
from vaultcollab.tasks.skew import correction, from_the_future
from vaultcollab.tasks.table import current_tasks

SILENCE = 30 * 60
_DAY = 86400


def put_in_order(ctx: Context) -> None:
    """What must be done before anyone is told how tasks stand. The watcher and every task command do it."""
    follow_renames(ctx)
    tasks = current_tasks(ctx)
    if not ctx.writable:
        return
    if ctx.journal.departures.for_ledger():
        write_pending(ctx)
    if ctx.config.primary:
        for task in tasks.with_leases_to_check():
            if task.clock_ahead:
                _correct_skew(ctx, task)


def _correct_skew(ctx: Context, seen: TaskRow) -> None:
    task, now = find_task(ctx, seen.path), ctx.clock()
    state = task.state
    if entry := from_the_future(state, now):
        with ctx.journal.transaction():
            if ctx.journal.events.first_time(f"clock_ahead:{entry.machine}:{now // _DAY}", now):
                minutes = round((entry.written_at - now) / 60)
                ahead = f"{minutes // 60}:{minutes % 60:02}"
                ctx.alert("clock_ahead", seen.path, trace=seen.trace, machine=entry.machine, ahead=ahead)
    if correction(state, now, ctx.machine):
        with ctx.writing():
            log.corrected(ctx, log.reload(ctx, task))


def check_leases(ctx: Context) -> float | None:
    """Returns when to call again, if any task is held."""
    due = []
    for task in current_tasks(ctx).with_leases_to_check():
        if task.lapse_unlogged:
            _log_expiry(ctx, task)
        if task.contested:
            for rival in find_task(ctx, task.path).state.rivals:
                _tell_once(ctx, task, "claimed_twice", rival.token_hash, rival.holder)
        if task.expires:
            due.append(task.expires)
        if task.expires and not task.questions:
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
