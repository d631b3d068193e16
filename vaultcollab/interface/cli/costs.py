"""`usage`: what runs have cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vaultcollab.format.text import one_line
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Figures

_MOST_TASKS = 15


@options.command()
@click.option("--since", metavar="AGE")
def usage(terminal: Terminal, since: str | None) -> None:
    result = terminal.space.usage(since=since)
    total, *headings = terminal.say("cost.sections").split("|")
    tasks: list[tuple[str, Figures]] = [(one_line(task.title, 40), task) for task in result.by_task.values()]
    rows = [_row(total, result.total)]
    groups = [list(result.by_agent.items()), list(result.by_project.items()), tasks[:_MOST_TASKS]]
    for heading, group in zip(headings, groups, strict=True):
        rows += [(heading, *[""] * 5)] if group else []
        rows += [_row(f"  {name}", figures) for name, figures in group]
    left_out = len(tasks) - _MOST_TASKS
    lines = (
        terminal.table(terminal.say("cost.columns").split("|"), rows),
        f"  {say(terminal.language, 'push.more', count=left_out)}" if left_out > 0 else "",
        f"\n{terminal.say('cost.unknown')}" if result.total.runs_without_cost else "",
    )
    terminal.answer(result, *(lines if result.total.runs else [terminal.say("cost.none")]))


def _row(name: str, figures: Figures) -> tuple[str, ...]:
    return (
        name,
        str(figures.runs),
        f"{figures.seconds / 60:.1f}",
        _figure(figures.input_tokens, ",", figures.runs_without_tokens),
        _figure(figures.output_tokens, ",", figures.runs_without_tokens),
        _figure(figures.cost_usd, ",.2f", figures.runs_without_cost),
    )


def _figure(value: float | None, form: str, runs_without: int) -> str:
    return "?" if value is None else "≥" * bool(runs_without) + format(value, form)
