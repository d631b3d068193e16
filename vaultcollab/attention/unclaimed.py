"""A task that is addressed to an agent, and that nobody picks up."""

from vaultcollab.context import Context
from vaultcollab.journal.tasks import Status, TaskRow
from vaultcollab.tasks.in_review import is_in_review
from vaultcollab.tasks.table import blockers, current_tasks, task_named

PATIENCE = 30 * 60


def overdue_at(ctx: Context, task: TaskRow) -> float | None:
    """None while something else holds it up, or while one of its agents is at other work."""
    agents = [agent for agent in task.takers if agent in ctx.config.agents]
    if not (task.to and agents) or blockers(ctx, task.after) or is_in_review(ctx, task.id):
        return None
    if any(held.holder in agents for held in current_tasks(ctx).with_status(Status.CLAIMED)):
        return None
    earlier = [
        *filter(None, (task_named(ctx, name) for name in task.after)),
        *current_tasks(ctx).reviews_of(task.id),
    ]
    due = max(task.queued_at, task.last_at, *(each.last_at for each in earlier)) + PATIENCE
    if due > ctx.clock():
        return due
    return max(due, *(ctx.journal.tasks.last_busy(agent) + PATIENCE for agent in agents))


def tell_of_unclaimed(ctx: Context) -> float | None:
    """Once for each task, and not for the backlog that a first scan finds. Returns when to call again."""
    journal, now, moments = ctx.journal, ctx.clock(), []
    paused = set(journal.waking.paused_agents())
    for task in current_tasks(ctx).addressed_and_open(since=journal.standing.get().began_at):
        key = f"unclaimed:{task.path}:{task.trace}"
        if journal.events.has_come_up(key) or paused.issuperset(task.to):
            continue
        if any(row.ending is None for row in journal.decisions.about_task(task.id)):
            continue  # the person knows
        if (due := overdue_at(ctx, task)) and due > now:
            moments.append(due)
        elif due:
            with journal.transaction():
                if journal.events.first_time(key, now):
                    agents = ", ".join(agent for agent in task.takers if agent in ctx.config.agents)
                    ctx.alert("unclaimed", task.path, trace=task.trace, agent=agents, task=task.title)
    return min(moments, default=None)
