"""An agent rests while tasks wait for it. They go on by themselves, unless the person hands them over."""

from collections.abc import Iterator

from vaultcollab.attention import rests
from vaultcollab.attention.kinds.base import AnsweredByNumber, Effect, Finding, Outstanding, Over
from vaultcollab.attention.meaning import DecisionKind, Meaning, Reading, is_a_retry, is_a_verdict
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.store.journal.waking import Rest, RestCause
from vaultcollab.work.tasks.table import current_tasks

_MOST_NAMED = 3


class Resting(AnsweredByNumber):
    causes, asks, outcomes = ("rest",), DecisionKind.QUESTION, ("waits", "waits")
    is_the_primarys, keeps_to_targets, rings = True, False, False

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        standing = set()
        for rest in rests.current_rests(ctx):
            draft = DecisionRow(self.causes[0], "", "", rest.agent, ctx.clock(), id=rests.id_of(rest))
            if _others(ctx, rest.agent) and self.tasks_to_hand_over(ctx, draft):
                standing.add(draft.id)
                yield draft._replace(title=rests.in_words(ctx, rest))
                yield rest.until
        yield from (Over(row, Ending.LAPSED) for row in outstanding.open if row.id not in standing)

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        """Its options never change, as a button names one by its place."""
        if (rest := _rest_of(ctx, row)) is None:
            return row
        tasks = self.tasks_to_hand_over(ctx, row)
        titles = [one_line(task.title, HEADLINE_TITLE) for task in tasks[:_MOST_NAMED]]
        more = ctx.say("push.more", count=len(tasks) - _MOST_NAMED) if tasks[_MOST_NAMED:] else ""
        waiting = ctx.say("note.rest.waiting", titles=ctx.say("push.comma").join(titles)) if tasks else ""
        others = (ctx.say("note.rest.option.hand_over", agent=agent) for agent in _others(ctx, row.agent))
        return row._replace(
            title=rests.in_words(ctx, rest),
            excerpt="\n".join(filter(None, (f"{waiting} {more}".strip(), rests.advice_on(ctx, rest)))),
            options=row.options or [ctx.say("note.rest.option.wait"), *others],
        )

    def tasks_to_hand_over(self, ctx: Context, row: DecisionRow) -> list[TaskRow]:
        if _rest_of(ctx, row) is None:
            return []
        table = current_tasks(ctx)
        tasks = filter(None, (table.get(reason.path) for reason in ctx.journal.waking.reasons(row.agent)))
        return [
            task
            for task in tasks
            if not task.is_review
            and (row.agent in task.takers or (task.status is Status.CLAIMED and task.holder == row.agent))
        ]

    def read(self, row: DecisionRow, words: str) -> Reading:
        """Other words may be a wish to hand over that we do not know, and must not pass for "wait"."""
        reading = super().read(row, words)
        is_free_text = reading.meaning is Meaning.ANSWER and reading.text not in row.options
        return Reading(Meaning.REMARK, reading.text) if is_free_text and not is_a_verdict(words) else reading

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        if is_a_retry(row.words) and rests.end_rest(ctx, row.agent):
            return Effect(news=ctx.say("note.rest.tried_now", agent=row.agent))
        rest = _rest_of(ctx, row)
        if rest and rest.cause is RestCause.BUDGET and is_a_retry(row.words):
            return Effect(news=rests.advice_on(ctx, rest))
        return Effect(news=rests.in_words(ctx, rest) if rest else row.title)


def _rest_of(ctx: Context, row: DecisionRow) -> Rest | None:
    rest = ctx.journal.waking.rest(row.agent)
    return rest if rest and rests.id_of(rest) == row.id else None


def _others(ctx: Context, agent: str) -> list[str]:
    """Those that could go on at once."""
    unable = {agent, *rests.paused_or_resting(ctx)}
    return [other for other in ctx.config.wake if other not in unable]
