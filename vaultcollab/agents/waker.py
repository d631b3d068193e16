"""Deciding what an agent is woken for next, within its caps."""

import threading
from typing import NamedTuple

from vaultcollab.agents.child import end_run
from vaultcollab.agents.run import Run
from vaultcollab.config.model import Wake
from vaultcollab.context import Context
from vaultcollab.journal.waking import Call
from vaultcollab.tasks.catalog import Task, blockers, load_task
from vaultcollab.tasks.leases import is_for

_HOUR = 3600
_FIRST_RETRY = 5


class Work(NamedTuple):
    task: tuple[Call, Task] | None
    notes: list[Call]

    @property
    def calls(self) -> list[Call]:
        return [self.task[0], *self.notes] if self.task else self.notes


def end_leftovers(ctx: Context) -> None:
    """Runs that outlived a watcher which was killed."""
    for run in ctx.journal.waking.runs_since(ctx.clock()):
        if run.ended is None:
            end_run(run.id)
            ctx.journal.waking.put_run(run._replace(ended=ctx.clock()))


def wake_once(ctx: Context, agent: str, stopping: threading.Event) -> float | None:
    """At most one run. Returns when to call again; None if nothing waits."""
    wake, waking, now = ctx.config.wake[agent], ctx.journal.waking, ctx.clock()
    work = _choose(ctx, agent, wake)
    if not work.calls:
        return min((call.not_before for call in waking.calls(agent) if call.not_before > now), default=None)
    recent = [
        run
        for run in waking.runs_since(now - _HOUR)
        if run.agent == agent and now - _HOUR < run.started <= now
    ]
    if len(recent) >= wake.runs_per_hour:
        if ctx.journal.events.first_time(f"capped:{agent}:{now // (24 * _HOUR)}", now):
            ctx.alert("capped", agent=agent, count=wake.runs_per_hour)
        return recent[-wake.runs_per_hour].started + _HOUR
    for call in work.calls:  # beforehand, so that a run which takes the watcher down is counted
        waking.postpone(call._replace(tries=call.tries + 1, not_before=now + _FIRST_RETRY))
    run = Run(ctx, agent, work.calls[0].thread, [call.path for call in work.notes])
    ending = run.perform(work.task[1] if work.task else None, stopping)
    with ctx.journal.transaction():
        for call in work.calls:
            is_task = work.task is not None and call is work.task[0]
            if ending.reason in ("shutdown", "taken"):
                waking.postpone(call._replace(not_before=ctx.clock() + 1))
            elif is_task and ending.progressed:
                waking.postpone(call._replace(tries=0))
            elif ending.finished if is_task else ending.reason == "done":
                waking.remove_call(call)
            else:
                _try_later(ctx, call, wake, ending.summary)
    return now


def _try_later(ctx: Context, call: Call, wake: Wake, reason: str) -> None:
    """A call that has spent its tries stays, so that `resume` can give them back."""
    tries = call.tries + 1
    pause = min(_FIRST_RETRY * 3**call.tries, _HOUR)
    ctx.journal.waking.postpone(call._replace(tries=tries, not_before=ctx.clock() + pause))
    if tries >= wake.tries:
        ctx.alert("gave_up", call.path, trace=call.thread, agent=call.agent, count=tries, reason=reason)


def _choose(ctx: Context, agent: str, wake: Wake) -> Work:
    """One task with the notes of its thread, or else all notes. Drops the calls that are answered."""
    journal, now = ctx.journal, ctx.clock()
    paused = journal.waking.pauses()
    tasks, notes = [], []
    for call in journal.waking.calls(agent):
        row = journal.index.get(call.path)
        task = load_task(ctx, row) if row and row.role == "card" else None
        due = (
            call.thread not in paused and call.tries < wake.tries and not now < call.not_before <= now + _HOUR
        )
        if task and task.status in ("open", "claimed") and is_for(task, agent):
            if due and task.status == "open" and not blockers(ctx, task):
                tasks.append((call, task))
        elif not journal.reading.is_unread(call.path, agent) or (task and _is_anothers_turn(task, agent)):
            journal.waking.remove_call(call)
        elif due:
            notes.append(call)
    if not tasks:
        return Work(None, notes)
    first = min(tasks, key=lambda pair: pair[1].rank)
    return Work(first, [call for call in notes if call.thread == first[0].thread])


def _is_anothers_turn(task: Task, agent: str) -> bool:
    """As opposed to a card that only mentions the agent, which is mail like any other."""
    return task.status not in ("open", "claimed") or bool(task.state.steps) or agent == task.card.facts.sender
