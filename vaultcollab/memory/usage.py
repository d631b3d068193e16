"""The account of what runs have cost, by agent, project and task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from vaultcollab.errors import skipping
from vaultcollab.format.ledger import Fact, Ran
from vaultcollab.format.times import utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.usage import Spending, UsageSum
from vaultcollab.store.journal.waking import RunProgress, RunRow
from vaultcollab.store.ledger import write_queued
from vaultcollab.work.tasks.table import task_named

_UNITS = {"en": ((10**6, "M"), (10**3, "k")), "zh": ((10**8, " 亿"), (10**4, " 万"))}


@dataclass(frozen=True)
class Figures:
    runs: int
    seconds: float
    input_tokens: int | None  # these three are None if no run has said, and else the sum of those that have
    output_tokens: int | None
    cost_usd: float | None
    runs_without_tokens: int
    runs_without_cost: int

    @property
    def tokens(self) -> int | None:
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)


@dataclass(frozen=True)
class TaskFigures(Figures):
    title: str  # its id, if its card is gone


@dataclass(frozen=True)
class Usage:
    since: str | None
    total: Figures
    by_agent: dict[str, Figures]  # these three have the costliest first
    by_project: dict[str, Figures]
    by_task: dict[str, TaskFigures]  # with its retries and its reviews


def close_run(ctx: Context, run: RunRow, spending: Spending, lasted_until: float = 0) -> None:
    """`lasted_until` is for a run that no watcher has seen end."""
    now, journal = ctx.clock(), ctx.journal
    seconds = round(max((lasted_until or now) - run.started, 0), 1)
    read, written, cost = spending
    ran = Ran(run.id, run.project, run.task, seconds, read, written, cost and round(cost, 6))
    with journal.transaction():
        journal.waking.put_run(run._replace(ended=now, reply="", token="", progress=RunProgress()))
        if ran.is_sound:
            journal.usage.put(ran, run.agent, now)
            journal.ledger_queue.add(Fact(ran, now, run.agent))
    with skipping(ctx.layout.ledger_folder):  # the next pass tries again
        write_queued(ctx)


def usage_since(ctx: Context, since: float) -> Usage:
    sums = ctx.journal.usage.sums(since)
    by_task = {
        name: TaskFigures(**vars(figures), title=task.title if (task := task_named(ctx, name)) else name)
        for name, figures in _grouped(sums, lambda each: each.task).items()
    }
    by_agent, by_project = _grouped(sums, lambda each: each.agent), _grouped(sums, lambda each: each.project)
    return Usage(utc(since) if since > 0 else None, added_up(sums), by_agent, by_project, by_task)


def _grouped(sums: Sequence[UsageSum], key: Callable[[UsageSum], str]) -> dict[str, Figures]:
    groups: dict[str, list[UsageSum]] = {}
    for each in filter(key, sums):
        groups.setdefault(key(each), []).append(each)
    added = {name: added_up(group) for name, group in groups.items()}
    return dict(sorted(added.items(), key=lambda pair: (-(pair[1].tokens or 0), -pair[1].seconds, pair[0])))


def added_up(sums: Sequence[UsageSum]) -> Figures:
    spendings = (Spending(each.input_tokens, each.output_tokens, each.cost_usd) for each in sums)
    read, written, cost = reduce(Spending.plus, spendings, Spending() if sums else Spending(0, 0, 0))
    return Figures(
        runs=sum(each.runs for each in sums),
        seconds=round(sum(each.seconds for each in sums), 1),
        input_tokens=read,
        output_tokens=written,
        cost_usd=cost and round(cost, 6),
        runs_without_tokens=sum(each.runs_without_tokens for each in sums),
        runs_without_cost=sum(each.runs_without_cost for each in sums),
    )


def in_words(ctx: Context, figures: Figures) -> str:
    if not figures.runs:
        return ctx.say("chat.usage.none")
    tokens, cost = ctx.say("chat.usage.tokens.unknown"), ""
    if figures.tokens is not None:
        count = "≥" * bool(figures.runs_without_tokens) + _rounded(figures.tokens, ctx.config.language)
        tokens = ctx.say("chat.usage.tokens", count=count)
    if figures.cost_usd is not None:
        cost = ctx.say(
            "chat.usage.cost", amount=f"{'≥' * bool(figures.runs_without_cost)}${figures.cost_usd:.2f}"
        )
    minutes = round(figures.seconds / 60) or "<1"
    runs = ctx.say("chat.usage.runs" + ".one" * (figures.runs == 1), count=figures.runs)
    return ctx.say("chat.usage.figures", runs=runs, minutes=minutes, tokens=tokens, cost=cost)


def _rounded(count: int, language: str) -> str:
    size, unit = next(((size, unit) for size, unit in _UNITS[language] if count >= size), (1, ""))
    return f"{round(count / size, 1):g}{unit}"
