"""The person's three questions: what needs me, who is doing what, and what is stuck and why."""

from dataclasses import dataclass

from vaultcollab.attention.problems import of_task
from vaultcollab.attention.views import Decision, open_decisions
from vaultcollab.context import Context
from vaultcollab.journal.decisions import DecisionKind
from vaultcollab.journal.tasks import Status, TaskRow
from vaultcollab.mail.check import Check, check_targets
from vaultcollab.notes.names import USER
from vaultcollab.notes.text import one_line
from vaultcollab.notes.times import local_time
from vaultcollab.reports.unclear import not_understood
from vaultcollab.tasks.in_review import is_in_review
from vaultcollab.tasks.table import blockers, current_tasks, task_named
from vaultcollab.words import knows

MOST_LISTED = 30


@dataclass(frozen=True)
class Work:
    id: str
    title: str
    path: str
    agent: str  # its holder, or those who may take it
    state: str  # in words; of one that is stuck, why


@dataclass(frozen=True)
class Situation:
    decisions: list[Decision]
    work: list[Work]
    stuck: list[Work]
    paused: list[str]  # agents
    idle_paused: list[str]  # those of them that no stuck task names
    more_decisions: int  # these two count what is past the lists' limit
    more_work: int


@dataclass(frozen=True)
class Report(Check, Situation):
    """What `check` answers."""


def report(ctx: Context, agents: list[str]) -> Report:
    check = check_targets(ctx, agents)
    check.problems.extend(not_understood(ctx))
    return Report(**vars(situation(ctx)), **vars(check))


def situation(ctx: Context) -> Situation:
    decisions, paused = open_decisions(ctx, MOST_LISTED), ctx.journal.waking.paused_agents()
    tasks, table = current_tasks(ctx), ctx.journal.decisions
    under_way = [
        *tasks.with_status(Status.CLAIMED),
        *(task for task in tasks.with_status(Status.SUBMITTED) if not is_a_past_round(ctx, task)),
    ]
    waiting = sorted(tasks.latest(Status.OPEN, MOST_LISTED), key=lambda task: task.rank)
    left_out = tasks.count(Status.OPEN) - len(waiting)
    work: list[Work] = []
    stuck: list[Work] = []
    for task in (*under_way, *(task for task in waiting if not task.is_a_meeting)):  # whose cards are listed
        own = [decision for decision in decisions if decision.task == task.id]
        agent = task.holder or ", ".join(task.takers if task.has_ready_steps else task.to)
        reason = _why_stuck(ctx, task, own)
        entry = Work(
            task.id,
            task.title,
            task.path,
            agent or ctx.say("note.doing.anyone"),
            reason or _state(ctx, task, own),
        )
        (stuck if reason else work).append(entry)
    left_out += max(len(work) - MOST_LISTED, 0)
    held_up = {agent for task in waiting if set(task.to).issubset(paused) for agent in task.to}
    idle_paused = [agent for agent in paused if agent not in held_up]
    more_decisions = table.open_count() - len(decisions)
    return Situation(decisions, work[:MOST_LISTED], stuck, paused, idle_paused, more_decisions, left_out)


def is_a_past_round(ctx: Context, task: TaskRow) -> bool:
    """A review stays `submitted` when it was sent back or superseded, though nobody waits for it."""
    return bool(task.verdict) and all(row.ending for row in ctx.journal.decisions.about_task(task.id))


def _why_stuck(ctx: Context, task: TaskRow, decisions: list[Decision]) -> str:
    for decision in decisions:
        if decision.kind == DecisionKind.STUCK:
            return ctx.say(
                "note.why.decision", reason=decision.text.partition("\n")[0], number=decision.number
            )
        if decision.number in task.questions:
            return ctx.say("note.why.question", agent=decision.agent, number=decision.number)
    shown = (
        each for each in of_task(ctx, task) if each.due <= ctx.clock() and knows(f"note.why.{each.code}")
    )
    return next((ctx.say(f"note.why.{each.code}", **each.values) for each in shown), "")


def _state(ctx: Context, task: TaskRow, decisions: list[Decision]) -> str:
    if decisions:
        return ctx.say("note.doing.yours", number=decisions[0].number)
    if task.status is not Status.CLAIMED and is_in_review(ctx, task.id):
        return ctx.say("note.doing.in_review")
    if task.status is Status.CLAIMED:
        doing = "reviewing" if task.is_review else "working"
        return ctx.say(f"note.doing.{doing}", time=local_time(task.active_at))
    if task.status is Status.SUBMITTED:
        giver = ctx.say("push.you") if task.sender in ("", USER) or task.is_review else task.sender
        return ctx.say("note.doing.submitted", agent=giver)
    if task.held_back:
        return ctx.say(f"note.held_back.{task.held_back}", word=task.status_word)
    if names := blockers(ctx, task.after):
        titles = (other.title if (other := task_named(ctx, name)) else name for name in names)
        return ctx.say("note.doing.blocked", titles=one_line(", ".join(titles)))
    return ctx.say("note.doing.open")
