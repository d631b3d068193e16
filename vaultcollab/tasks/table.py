"""The table of tasks. A scan notes which cards and logs changed, and only those are folded again."""

from collections.abc import Sequence

from vaultcollab.context import Context
from vaultcollab.journal.tasks import UNFINISHED, Need, Status, TaskRow, TaskTable
from vaultcollab.notes.names import USER
from vaultcollab.tasks.catalog import Task, card_path, load_task, look_up, next_retry, retry_id
from vaultcollab.tasks.plan import ready_steps
from vaultcollab.vault.layout import Role, log_of


def current_tasks(ctx: Context) -> TaskTable:
    """As the index and the clock have them now."""
    table = ctx.journal.tasks
    if table.outdated(ctx.clock()):
        with ctx.journal.transaction():
            # A retry's card can decide the status of the task before it.
            retried = {name for path in table.outdated(ctx.clock()) for name in _fold_again(ctx, path)}
            for path in [path for name in retried for path in table.paths_with_id(name)]:
                _fold_again(ctx, path)
            table.mark_current()
    return table


def _fold_again(ctx: Context, path: str) -> list[str]:
    """Returns the ids of the tasks that it is, or was, a retry of."""
    table, card = ctx.journal.tasks, ctx.journal.index.get(path)
    before = table.get(path)
    after = row_of(load_task(ctx, card), ctx.config.agents) if card and card.role is Role.CARD else None
    if after:
        table.put(after)
    elif before:
        table.remove(path)
    return [row.retry_of for row in (before, after) if row and row.retry_of]


def row_of(task: Task, agents: Sequence[str]) -> TaskRow:
    """Pure."""
    state, facts = task.state, task.card.facts
    return TaskRow(
        path=task.card.path,
        log=log_of(task.card.path),
        id=task.id,
        is_review=task.is_review,
        title=task.card.title,
        sender=facts.sender,
        trace=task.trace,
        retry_of=task.fields.retry_of,
        priority=task.priority,
        queued_at=task.queued_at,
        holder=state.lease.holder if state.lease else "",
        lease=state.lease.token_hash if state.lease else "",
        expires=state.held.expires if state.held else None,
        verdict=state.verdict.data.verdict if state.verdict else "",
        active_at=state.active_at,
        last_at=state.last_at,
        contested=bool(state.rivals),
        lapse_unlogged=state.unlogged_lapse is not None,
        has_ready_steps=bool(ready_steps(state.steps)),
        valid_from=state.last_lapsed.expires if state.last_lapsed else None,
        status=task.status,
        need=_need_of(task),
        to=facts.to,
        takers=[agent for agent in (*agents, USER) if task.status is Status.OPEN and task.is_for(agent)],
        after=task.fields.after,
    )


def _need_of(task: Task) -> Need | None:
    if task.status is Status.SUBMITTED and task.is_review:
        return Need.SIGN
    if task.status is Status.SUBMITTED and task.card.facts.sender in ("", USER):
        return Need.ACCEPT
    if task.status is Status.FAILED and not task.is_review and not next_retry(task):
        return Need.DECIDE
    return Need.CLAIMED_TWICE if task.status in UNFINISHED and task.state.rivals else None


def blockers(ctx: Context, after: Sequence[str]) -> list[str]:
    """Those of the tasks that are not done, either themselves or through a retry."""
    return [name for name in after if not _is_done(ctx, name)]


def _is_done(ctx: Context, name: str) -> bool:
    table, cards = current_tasks(ctx), look_up(ctx, name)
    task = table.get(cards[0].path) if len(cards) == 1 else None
    while task and task.status is Status.FAILED:
        retry = retry_id(task.id, is_retry=bool(task.retry_of))
        successor = table.get(card_path(ctx, retry)) if retry else None
        task = successor if successor and successor.retry_of else None
    return task is not None and task.status is Status.DONE
