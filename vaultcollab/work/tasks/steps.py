"""Planning a task, and acting on the control envelope in its holder's reply."""

from dataclasses import dataclass

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import EntryData, Planned, Reported, StepDone
from vaultcollab.format.entries.steps import Step
from vaultcollab.mail.compose import checked_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.tasks import log, plan
from vaultcollab.work.tasks.envelope import parse_control
from vaultcollab.work.tasks.leases import holding, without_token
from vaultcollab.work.tasks.task import Task
from vaultcollab.work.tasks.views import TaskInfo, summarise


@dataclass(frozen=True)
class PlannedTask(TaskInfo):
    steps: list[Step]


@dataclass(frozen=True)
class Controlled(PlannedTask):
    control: str | None  # None: the reply held no envelope, and was only logged
    step: str | None
    next: list[str]  # the assignees of the steps that are now ready


def plan_task(ctx: Context, name: str, agent: str, patch: object) -> PlannedTask:
    if isinstance(patch, str):
        patch = plan.parse_patch(checked_text(patch, "PATCH"))
    with log.changing(ctx, name) as task:
        log.require_status(task, Status.OPEN, Status.CLAIMED)
        steps = plan.apply_patch(task.state.steps, patch, ctx.agent)
        if steps != task.state.steps:
            data = Planned(steps=steps, next=", ".join(plan.next_agents(steps)))
            task = log.append(ctx, task, EntryKind.PLANNED, agent, plan.in_prose(steps), data)
    return PlannedTask(**vars(summarise(ctx, task)), steps=list(task.state.steps))


def control_task(ctx: Context, name: str, token: str, reply: str) -> Controlled:
    envelope = parse_control(checked_text(reply))
    with holding(ctx, name, token, reply) as (task, lease):
        kind, step = envelope.control if envelope else EntryKind.LOGGED, None
        data: EntryData = Reported(lease.token_hash)
        if kind is EntryKind.STEP_DONE:
            step = _holders_step(task, lease.holder).id
            data = StepDone(
                lease.token_hash, step, ", ".join(plan.next_agents(plan.finish(task.state.steps, step)))
            )
        task = log.append(ctx, task, kind, lease.holder, without_token(reply, token), data)
    return Controlled(
        **vars(summarise(ctx, task)),
        steps=list(task.state.steps),
        control=kind.value if envelope else None,
        step=step,
        next=plan.next_agents(task.state.steps),
    )


def _holders_step(task: Task, holder: str) -> Step:
    """Of steps that are ready side by side, the holder can only have done its own."""
    if not (ready := plan.ready_steps(task.state.steps)):
        raise RefusedError("no_step", id=task.id)
    return next((step for step in ready if step.assignee in (None, holder)), ready[0])
