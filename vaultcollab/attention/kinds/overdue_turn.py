"""An agent has let its turn lie, even after a reminder."""

import math
from collections.abc import Iterator

from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.attention.kinds.base import AnsweredByNumber, Effect, Finding, Outstanding, Over
from vaultcollab.attention.numbers import id_for
from vaultcollab.attention.turns import Turn, remind
from vaultcollab.format.names import USER
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending, Verdict
from vaultcollab.store.journal.tasks import Need, TaskRow
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.duties import Act, Duty, duty_for
from vaultcollab.work.tasks.table import task_named


class LeftLying(AnsweredByNumber):
    """The answer is to remind the agent again, or to cancel the work."""

    causes: tuple[str, ...] = ("turn",)

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        yield from _still_open(ctx, outstanding)
        # An agent that leaves its whole queue lying is one matter.
        asked_about = {row.agent for row in outstanding.open if row.part.startswith(Act.TAKE)}
        for turn in outstanding.turns:
            if turn.duty.act is Act.ACCEPT or _falls_to_an_acceptance(ctx, turn):
                continue
            if turn.duty.act is not Act.TAKE or turn.agent not in asked_about:
                yield from _when_due(ctx, turn, self.causes[0], turn.duty.mark, turn.agent)
            if turn.duty.act is Act.TAKE and turn.ask_at <= ctx.clock():
                asked_about.add(turn.agent)

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        if (task := task_named(ctx, row.task)) is None:
            return row
        act, woken = row.part.partition(" ")[0], "woken" if row.agent in ctx.config.wake else "by_hand"
        agent = row.agent or ctx.say("push.someone")
        said = (ctx.say(f"push.left.{act}", agent=agent), ctx.say(f"push.left.{woken}", agent=agent))
        return row._replace(title=task.title, excerpt="\n".join(said))

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        if (task := _left_task(ctx, row)) and row.verdict is Verdict.NO:
            cards.cancel(ctx, task.path, USER, row.words)
        elif task:
            with log.changing(ctx, task.path) as whole:
                remind(ctx, whole)
        return Effect()


class LeftSubmission(AnsweredByNumber, Acceptance):
    """The person judges it in the place of the agent that gave the task."""

    causes = ("unjudged",)

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        yield from _still_open(ctx, outstanding)
        for turn in (turn for turn in outstanding.turns if turn.duty.act is Act.ACCEPT):
            yield from _when_due(ctx, turn, self.causes[0], turn.task.ended_by, turn.task.holder)

    def actor(self, ctx: Context, row: DecisionRow) -> str:
        return task.sender if (task := task_named(ctx, row.task)) else row.agent


def _when_due(ctx: Context, turn: Turn, cause: str, part: str, agent: str) -> Iterator[Finding]:
    task, due = turn.task, turn.ask_at
    if due <= ctx.clock():
        draft = DecisionRow(cause, task.log if task.last_at else task.path, part, agent, due, task.id)
        yield draft._replace(id=id_for(cause, task.id, part, int(turn.since)), title=task.title)
    elif due < math.inf:
        yield due


def _still_open(ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
    """By the notes alone, so that every machine agrees."""
    for row in outstanding.open:
        task = _left_task(ctx, row)
        yield row._replace(title=task.title) if task else Over(row, Ending.LAPSED)


def _left_task(ctx: Context, row: DecisionRow) -> TaskRow | None:
    """If it still stands as it did when the person was asked."""
    duty = duty_for(ctx, task) if (task := task_named(ctx, row.task)) else None
    marks = (row.part, f"{Act.ACCEPT} {row.part}")
    return task if isinstance(duty, Duty) and duty.mark in marks else None


def _falls_to_an_acceptance(ctx: Context, turn: Turn) -> bool:
    """The person is then asked to accept the task, and is told that its review failed."""
    task = task_named(ctx, turn.task.about) if turn.duty.act is Act.NEXT_ROUND else None
    return task is not None and task.need is Need.ACCEPT and bool(turn.task.ended_by)
