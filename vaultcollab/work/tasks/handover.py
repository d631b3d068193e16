"""Handing a task to another agent, which gets its log, its plan and its worktree."""

from collections.abc import Sequence

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Assigned
from vaultcollab.format.names import USER
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import LIVE, Status
from vaultcollab.work.projects.setbacks import go_on
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.plan import next_agents
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise


def assign(ctx: Context, name: str, to: str, agent: str, *, for_the_person: bool = False) -> TaskInfo:
    """For the person, work that was stuck goes on."""
    assignee, seen = ctx.agent(to, allow_user=False), find_task(ctx, name)
    if seen.is_review:
        raise RefusedError("is_review.assign", id=seen.review_id)
    with log.changing_latest_try(ctx, seen) as task:
        cards.require_a_say(task, USER if for_the_person else agent)
        if task.is_rejected_for_good and agent == USER:
            cards.reopen(ctx, task.card.path, USER, "")
            task = log.reload(ctx, task)
        log.require_status(task, *LIVE)
        if list(task.card.facts.to) != [assignee] or _who_has_it(task) != {assignee}:
            task = _record(ctx, task, [assignee], _who_has_it(task), agent)
        if task.state.delivery.is_halted and agent == USER:
            go_on(ctx, task.card.path, "")
        return summarise(ctx, log.reload(ctx, task))


def in_words(ctx: Context, task: TaskInfo) -> str:
    """What has come of handing it over."""
    key = "note.handed_over.submitted" if task.status == Status.SUBMITTED else "note.handed_over"
    return ctx.say(key, agent=", ".join(task.to), title=task.title)


def record_new_addressees(ctx: Context, task: Task) -> None:
    """Call inside `changing`, for an edit of its card. Whoever it never named keeps their step."""
    if task.is_readdressed:
        handover = task.state.handover
        before = set(handover.assignees or handover.card.split(", "))
        has_no_step = _who_has_it(task) - set(next_agents(task.state.steps))
        _record(ctx, task, task.card.facts.to, before | has_no_step, "vaultcollab")


def _who_has_it(task: Task) -> set[str]:
    """Those whose turn it is. In a plan, the agents of later steps keep theirs."""
    if lease := task.state.lease:
        return {lease.holder}
    last_holders = [lease.holder for lease in task.state.claims[-1:]]
    return set(
        next_agents(task.state.steps) or {*task.card.facts.to, *last_holders} - task.state.handover.formers
    )


def _record(ctx: Context, task: Task, assignees: Sequence[str], before: set[str], by: str) -> Task:
    formers = sorted(before.intersection(ctx.config.agents).difference(assignees))
    data = Assigned(", ".join(assignees), ", ".join(formers), task.named_on_card)
    return log.append(ctx, task, EntryKind.ASSIGNED, by, data=data)
