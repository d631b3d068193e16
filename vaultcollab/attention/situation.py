"""The person's three questions: what needs me, who is doing what, and what is stuck and why."""

from dataclasses import dataclass

from vaultcollab.attention import rests
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.problems import of_task
from vaultcollab.attention.todo import Decision, describe, open_decisions
from vaultcollab.attention.turns import ABANDONED, Party, Why, turn_of, why_it_waits
from vaultcollab.attention.unclear import not_understood
from vaultcollab.format.text import one_line
from vaultcollab.format.times import local_time
from vaultcollab.mail.check import Check, check_targets
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import HeldBack, Need, Status, TaskRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of, name_of
from vaultcollab.words import knows, say
from vaultcollab.work.gate.problems import gate_problems
from vaultcollab.work.tasks.duties import Act, Behind, Duty, duty_for
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.views import obstacle_of

MOST_LISTED = 30
_MOST_UPCOMING = 5
_WORDS_REPLIED_TO = 20  # characters


@dataclass(frozen=True)
class Work:
    id: str  # empty for a run that has no task
    title: str
    path: str
    agent: str  # its holder, or those who may take it
    state: str  # in words; of one that is stuck, why
    waits_for: str  # a `Party`
    project: str | None = None


@dataclass(frozen=True)
class Situation:
    decisions: list[Decision]
    work: list[Work]
    stuck: list[Work]
    paused: list[str]  # agents
    idle_paused: list[str]  # those of them that no stuck task names
    rests: list[str]  # a sentence for each agent that is resting, unless a decision says so
    more_decisions: int  # these two count what is past the lists' limit
    more_work: int
    upcoming: list[Work]  # what starts next, and the schedules that run next

    @property
    def under_way(self) -> list[Work]:
        """Its work, less what `upcoming` shows."""
        coming = {each.path for each in self.upcoming}
        return [each for each in self.work if each.path not in coming]

    @property
    def waiting_for_the_person(self) -> int:
        return sum(task.waits_for == Party.PERSON for task in (*self.work, *self.stuck))

    def without_decisions(self, language: str) -> str:
        """What to say in the place of an empty list of them."""
        count = self.waiting_for_the_person
        return say(language, "note.status.only_tasks" if count else "note.status.nothing_needed", count=count)


@dataclass(frozen=True)
class Report(Check, Situation):
    """What `check` answers."""


def report(ctx: Context, agents: list[str]) -> Report:
    check = check_targets(ctx, agents)
    check.problems.extend([*not_understood(ctx), *gate_problems(ctx)])
    return Report(**vars(situation(ctx)), **vars(check))


def situation(ctx: Context, *, in_detail: bool = True) -> Situation:
    """Only `in_detail` does it name the files and commands of runs."""
    decisions, paused = open_decisions(ctx, MOST_LISTED), ctx.journal.waking.paused_agents()
    tasks, table = current_tasks(ctx), ctx.journal.decisions
    ended = (*tasks.with_status(Status.SUBMITTED), *tasks.latest(Status.STALE, MOST_LISTED))
    under_way = [
        *tasks.with_status(Status.CLAIMED),
        *(each for each in ended if not is_a_past_round(ctx, each)),
    ]
    waiting = sorted(tasks.latest(Status.OPEN, MOST_LISTED), key=lambda task: task.rank)
    left_out = tasks.count(Status.OPEN) - len(waiting)
    runs = ctx.journal.waking.runs_under_way() if ctx.is_watched else []
    doing = {run.claimed: _doing(ctx, run, in_detail=in_detail) for run in runs}
    held = {task.id for task in under_way if task.status is Status.CLAIMED}
    work = [_as_work(ctx, run, in_detail=in_detail) for run in runs if run.claimed not in held]
    stuck: list[Work] = []
    for task in (*under_way, *waiting):
        duty = duty_for(ctx, task)
        if task.is_a_meeting and task.status is Status.OPEN and isinstance(duty, Behind):
            continue  # its cards are listed
        own = [describe(ctx, row) for row in table.open_about(task.id) if row.title]
        party, state = _standing(ctx, task, duty, own)
        if party is Party.AGENT and task.id in held:
            state = doing.get(task.id, state)
        if task.due:
            state = ctx.say("note.doing.due", what=state, time=ctx.spoken(task.due))
        reason = _why_stuck(ctx, task, own)
        entry = Work(
            task.id,
            task.title,
            task.path,
            _agent_of(ctx, task),
            reason or state,
            party.value,
            task.project or None,
        )
        (stuck if reason else work).append(entry)
    left_out += max(len(work) - MOST_LISTED, 0)
    held_up = {agent for task in waiting if set(task.to).issubset(paused) for agent in task.to}
    idle_paused = [agent for agent in paused if agent not in held_up]
    more_decisions = table.open_count() - len(decisions)
    asked = {row.id for row in table.open()}
    resting = [
        rests.in_words(ctx, rest) for rest in rests.current_rests(ctx) if rests.id_of(rest) not in asked
    ]
    return Situation(
        decisions,
        work[:MOST_LISTED],
        stuck,
        paused,
        idle_paused,
        resting,
        more_decisions,
        left_out,
        _upcoming(ctx),
    )


def _upcoming(ctx: Context) -> list[Work]:
    def as_work(task: TaskRow) -> Work:
        time = ctx.spoken(task.acts_at or 0)
        state = ctx.say(
            "note.doing.repeats" if task.rule else "note.held_back.later", time=time, rule=task.rule
        )
        return Work(
            task.id,
            task.title,
            task.path,
            _agent_of(ctx, task),
            state,
            Party.TIME.value,
            task.project or None,
        )

    return list(map(as_work, current_tasks(ctx).timed_after(ctx.clock(), _MOST_UPCOMING)))


def _doing(ctx: Context, run: RunRow, *, in_detail: bool) -> str:
    activity, subject, _, seen_at = run.progress
    what = ctx.say(f"note.activity.{activity}", subject=subject if in_detail else "").strip()
    minutes = int(max(seen_at - run.started, 0) // 60)
    return ctx.say("note.doing.run" if minutes else "note.doing.run.new", minutes=minutes, what=what)


def _as_work(ctx: Context, run: RunRow, *, in_detail: bool) -> Work:
    """A run for mail, or one that goes on after handing its task in."""
    note = ctx.journal.index.get(card_of(run.path) if run.path.endswith(LOG_FILE) else run.path)
    title, path = (note.title, note.path) if note else (name_of(run.path), run.path)
    if note and note.role is Role.NOTE and ctx.journal.talk.get(path, run.agent):
        title = ctx.say("note.doing.replying", words=one_line(title, _WORDS_REPLIED_TO))
    doing = _doing(ctx, run, in_detail=in_detail)
    return Work("", title, path, run.agent, doing, Party.AGENT.value, run.project or None)


def is_a_past_round(ctx: Context, task: TaskRow) -> bool:
    """A review stays `submitted` or `stale` when it was superseded, though nobody waits for it."""
    if not task.is_review or ctx.journal.decisions.open_about(task.id):
        return False
    return task.set_back_at < ctx.clock() - ABANDONED or not isinstance(duty_for(ctx, task), Duty)


def _agent_of(ctx: Context, task: TaskRow) -> str:
    if task.is_review and task.status in (Status.SUBMITTED, Status.STALE) and not task.need:
        return task.sender
    if task.held_back is HeldBack.ADDRESSEE:
        return ctx.say("note.doing.stranger")
    agents = task.holder or ", ".join(task.takers if task.has_ready_steps else task.to)
    return agents or ctx.say("note.doing.anyone")


def _why_stuck(ctx: Context, task: TaskRow, decisions: list[Decision]) -> str:
    for decision in decisions:
        if decision.kind == DecisionKind.STUCK:
            return ctx.say(
                "note.why.decision", reason=decision.text.partition("\n")[0], number=decision.number
            )
        if decision.number in task.questions:
            return ctx.say("note.why.question", agent=decision.agent, number=decision.number)
    if task.obstacle:
        return " ".join(obstacle_of(ctx, task).split("\n"))
    shown = (
        each for each in of_task(ctx, task) if each.due <= ctx.clock() and knows(f"note.why.{each.code}")
    )
    return next((ctx.say(f"note.why.{each.code}", **each.values) for each in shown), "")


def _standing(
    ctx: Context, task: TaskRow, duty: Duty | Behind | None, decisions: list[Decision]
) -> tuple[Party, str]:
    """What it waits for, and that in words."""
    if decisions:
        return Party.PERSON, ctx.say("note.doing.yours", number=decisions[0].number)
    if task.need is Need.PROJECT:
        return Party.PERSON, ctx.say("note.held_back.project")
    if task.held_back is HeldBack.LATER:
        time = ctx.spoken(task.not_before or 0)
        return Party.TIME, ctx.say("note.held_back.later", time=time)
    if task.held_back:
        return Party.PERSON, ctx.say(f"note.held_back.{task.held_back}", word=task.status_word)
    if duty is None and task.stage and not task.obstacle:
        if task.holder in ctx.journal.waking.paused_agents():
            return Party.PERSON, ctx.say("note.turn.paused", agent=task.holder)
        return Party.TIME, ctx.say(f"project.stage.{task.stage}")
    if duty is None:
        return Party.PERSON, ctx.say("note.doing.accept", agent=ctx.say("push.you"))
    if isinstance(duty, Behind):
        return Party.TASK, _behind(ctx, task, duty)
    turn = turn_of(ctx, task, duty)
    why, moment = why_it_waits(ctx, turn)
    act = duty.act if duty.act is not Act.FINISH else "reviewing" if task.is_review else "working"
    what = ctx.say(
        f"note.doing.{act}", agent=turn.agent or ctx.say("push.you"), time=local_time(task.active_at)
    )
    if duty.act is Act.FINISH and why not in (Why.PAUSED, Why.NOBODY):  # its holder is awake
        return Party.AGENT, what
    if why is Why.NOBODY and duty.act is not Act.TAKE:
        return Party.PERSON, what
    if why is Why.RESTING and (rest := ctx.journal.waking.rest(turn.agent)):
        how = rests.in_words(ctx, rest)
    else:
        how = ctx.say(f"note.turn.{why}", agent=turn.agent, time=local_time(moment) if moment else "")
    return why.party, ctx.say("note.doing.and_how", what=what, how=how)


def _behind(ctx: Context, task: TaskRow, behind: Behind) -> str:
    reviews = [each for each in behind.others if isinstance(each, TaskRow) and each.about == task.id]
    if reviews:
        is_approved = all(review.need is Need.SIGN for review in reviews)
        return ctx.say("note.doing.approved" if is_approved else "note.doing.in_review")
    titles = (other.title if isinstance(other, TaskRow) else other for other in behind.others)
    return ctx.say("note.doing.blocked", titles=one_line(", ".join(titles)))
