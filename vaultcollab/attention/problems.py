"""One record for whatever needs attention. The pass tells each once, and the overview shows it."""

import math
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.attention import rests
from vaultcollab.attention.numbers import told_key
from vaultcollab.attention.todo import as_event, with_description
from vaultcollab.attention.turns import is_folder_taken
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.times import local_time
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import RECENT, DecisionRow
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.tasks.duties import Duty, duty_for
from vaultcollab.work.tasks.lease_expiry import from_the_future
from vaultcollab.work.tasks.table import current_tasks, first_try, task_named
from vaultcollab.work.tasks.task import find_task

SILENCE = 30 * 60  # of a task's holder
UNCLAIMED = 30 * 60
REMINDER = 4 * 3600
ASKED, ASKED_AGAIN = "asked", "asked_again"
_DAY = 86400
_TOLD_FAULTS = (Fault.CONFLICT, Fault.UNREADABLE, Fault.ENCODING)


class Attention(NamedTuple):
    code: str  # names its sentences: `push.alert.CODE` for the phone, `note.why.CODE` for the overview
    key: str  # under which it is told once; empty if it is only shown
    due: float = 0  # from when it is so
    path: str = ""
    values: Mapping[str, str | int] = MappingProxyType({})
    decision: DecisionRow | None = None  # if it is one
    rings: bool = True

    @property
    def is_a_fault_of_a_file(self) -> bool:
        return self.code in _TOLD_FAULTS


def tell(ctx: Context, matter: Attention) -> None:
    with ctx.journal.transaction():
        if not ctx.journal.events.first_time(matter.key, ctx.clock()):
            return
        if matter.decision:
            ctx.journal.events.put(as_event(ctx, matter.decision, again=matter.code == ASKED_AGAIN))
        else:
            task = task_named(ctx, matter.path) if "task" in matter.values else None
            trace = task.trace if task else ""
            ctx.alert(
                matter.code,
                matter.path,
                trace=trace,
                excerpt="",
                urgent=matter.rings,
                once="",
                **matter.values,
            )


def of_decision(row: DecisionRow, told_at: float | None) -> Iterator[Attention]:
    """A question is told once more, unless it was old when it was first told. Pure."""
    yield Attention(ASKED, told_key(row.id), 0, row.path, decision=row)
    if row.is_a_question and told_at is not None and told_at < (overdue := row.opened_at + REMINDER):
        yield Attention(ASKED_AGAIN, told_key(row.id, again=True), overdue, row.path, decision=row)


def of_the_space(ctx: Context) -> Iterator[Attention]:
    """All but the open decisions."""
    journal, now, tasks = ctx.journal, ctx.clock(), current_tasks(ctx)
    for path, fault, since in journal.problems.all():
        if fault in _TOLD_FAULTS:
            due = still_at(since, now, ctx.config.still_after)
            yield Attention(fault, f"{fault}:{path}:{int(since)}", due, path)
    for row in (with_description(ctx, row) for row in journal.decisions.disputed(since=now - RECENT)):
        yield Attention(
            "disputed", f"disputed:{row.id}", 0, row.path, {"number": row.number, "about": row.title}
        )
    for gate in journal.gates.displaced():
        yield Attention("gate_missing", f"gate:{gate.root}:{gate.displaced_at}", values={"folder": gate.root})
    for rest in rests.current_rests(ctx):  # under its decision's key, so that only one of the two is told
        values = {"rest": rests.in_words(ctx, rest), "advice": rests.advice_on(ctx, rest)}
        yield Attention("rest", told_key(rests.id_of(rest)), values=values, rings=False)
    for task in tasks.to_check():
        yield from _of_its_lease(ctx, task)
    for task in tasks.to_remind_of():
        time = ctx.spoken(task.due or 0)
        yield _about(task, "due", f"due:{first_try(ctx, task.id)}:{task.due}", task.remind_at or 0, time=time)
    # Not for the backlog that a first scan finds.
    waiting = tasks.addressed_and_open(since=journal.scan_state.get().began_at)
    told = journal.events.times_of([_unclaimed_key(task) for task in waiting])
    for task in (task for task in waiting if _unclaimed_key(task) not in told):
        yield from (matter for matter in _of_its_wait(ctx, task) if matter.key)


def of_task(ctx: Context, task: TaskRow) -> Iterator[Attention]:
    yield from _of_its_lease(ctx, task)
    if task.status is Status.OPEN and task.to and not task.held_back:
        yield from _of_its_wait(ctx, task)


def _about(task: TaskRow, code: str, key: str, due: float = 0, **values: str) -> Attention:
    return Attention(code, key, due, task.path, {"task": task.title, **values})


def _of_its_lease(ctx: Context, task: TaskRow) -> Iterator[Attention]:
    now = ctx.clock()
    for rival in find_task(ctx, task.path).state.rivals if task.contested else ():
        yield _about(task, "claimed_twice", f"claimed_twice:{rival.token_hash}", agent=rival.holder)
    if task.status is Status.CLAIMED and not task.questions:
        runs = (run for run in ctx.journal.waking.runs_under_way() if run.claimed == task.id)
        heard_at = max([task.active_at, *(run.progress.active_at for run in runs)])
        key = f"silent:{task.lease}:{heard_at}"
        yield _about(task, "silent", key, heard_at + SILENCE, agent=task.holder, time=local_time(heard_at))
    if task.clock_ahead and (entry := from_the_future(find_task(ctx, task.path).state, now)):
        minutes = round((entry.written_at - now) / 60)
        key, ahead = f"clock_ahead:{entry.machine}:{now // _DAY}", f"{minutes // 60}:{minutes % 60:02}"
        yield _about(task, "clock_ahead", key, machine=entry.machine, ahead=ahead)


def _unclaimed_key(task: TaskRow) -> str:
    return f"unclaimed:{task.path}:{task.trace}"


def _of_its_wait(ctx: Context, task: TaskRow) -> Iterator[Attention]:
    agents = [agent for agent in task.takers if agent in ctx.config.agents]
    since = max(task.queued_at, task.last_at)
    if set(task.to).issubset(ctx.journal.waking.paused_agents()):
        yield _about(task, "paused", "", agent=", ".join(task.to))
    elif agents and (due := _overdue_at(ctx, task, agents, since + UNCLAIMED)) < math.inf:
        key, time = _unclaimed_key(task), local_time(since)
        yield _about(task, "unclaimed", key, due, agent=", ".join(agents), time=time)


def _overdue_at(ctx: Context, task: TaskRow, agents: list[str], earliest: float) -> float:
    """Never while something else holds it up, the person knows, or one of its agents is at other work."""
    if earliest > ctx.clock():
        return earliest  # which is soon enough for a closer look
    tasks = current_tasks(ctx)
    if (
        not isinstance(duty_for(ctx, task), Duty)
        or any(map(ctx.journal.waking.rest, agents))
        or any(is_folder_taken(ctx, task, agent) for agent in agents)
        or ctx.journal.decisions.open_about(task.id)
        or any(held.holder in agents for held in tasks.with_status(Status.CLAIMED))
    ):
        return math.inf
    earlier = [*filter(None, (task_named(ctx, name) for name in task.after)), *tasks.reviews_of(task.id)]
    moments = [*(each.last_at for each in earlier), *map(tasks.last_busy, agents)]
    moments += (_last_capped_until(ctx, agent) for agent in agents)
    return max(earliest, max(moments) + UNCLAIMED)


def _last_capped_until(ctx: Context, agent: str) -> float:
    if (wake := ctx.config.wake.get(agent)) is None:
        return 0
    moments = (ctx.clock() - UNCLAIMED, ctx.clock())
    return max(ctx.journal.waking.capped_until(agent, wake.runs_per_hour, moment) for moment in moments)
