"""The commands of decisions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from vaultcollab.format.text import numbered, one_line
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Decision


def _lines_of(decision: Decision) -> list[str]:
    is_a_list = decision.kind == "signoff"
    return [one_line(line, 200) for line in (decision.text.split("\n") if is_a_list else [decision.text])]


def needs_you(terminal: Terminal, decisions: Sequence[Decision]) -> list[str]:
    if not decisions:
        return [say(terminal.language, "note.status.nothing_needed")]
    lines = [say(terminal.language, "note.status.needs_you")]
    for decision in decisions:
        details = (*_lines_of(decision), numbered(decision.options), decision.path)
        lines += [f"  {decision.headline}", *(f"       {detail}" for detail in details if detail)]
    return [*lines, f"  {terminal.say('todo.how')}"]


@options.command()
@options.text()
@options.agent()
@click.option("--option", "offered", metavar="TEXT", multiple=True)
@click.option("--task", metavar="ID")
@click.option("--wait", metavar="DURATION")
@click.option("--close", metavar="NUMBER")
@options.attach
def ask(
    terminal: Terminal,
    text: str,
    agent: str,
    offered: tuple[str, ...],
    task: str | None,
    wait: str | None,
    close: str | None,
    attach: tuple[str, ...],
) -> None:
    if close:
        result = terminal.space.ask_close(close, agent)
        terminal.answer(result, terminal.say("asked.closed", number=result.number))
        return
    result = terminal.space.ask(text, agent, options=offered, task=task, wait=wait, attach=attach)
    if result.answer is not None:
        answered = terminal.say("asked.answered", number=result.number, answer=result.answer)
        terminal.answer(
            result, answered, *(terminal.say("asked.later", words=words) for words in result.later)
        )
    else:
        ending = "" if result.state == "open" else say(terminal.language, f"note.ended.{result.state}")
        terminal.answer(result, terminal.say("asked", number=result.number, path=result.path), ending)


@options.command()
def todo(terminal: Terminal) -> None:
    result = terminal.space.todo()
    terminal.answer(result, *needs_you(terminal, result.decisions))


@options.command()
@click.argument("number")
@options.text(several_words=True)
def answer(terminal: Terminal, number: str, text: str) -> None:
    result = terminal.space.answer(number, text)
    values = {"number": result.number, "title": result.title, "answer": one_line(result.answer)}
    news_says_it_all = result.outcome == "handed_over"
    done = (
        ""
        if news_says_it_all
        else terminal.say(f"outcome.{result.outcome}", options=numbered(result.options), **values)
    )
    changed = terminal.say("review.changed", files=result.changed) if result.changed else ""
    its_task = terminal.say(f"outcome.task.{result.task_status}") if result.task_status else ""
    terminal.answer(
        result, done, result.news or its_task, changed, terminal.failed_reviews(result.failed_reviews)
    )


@options.command()
@click.argument("agent", required=False)
def pause(terminal: Terminal, agent: str | None) -> None:
    result = terminal.space.pause(agent)
    aside = terminal.say("paused.not_woken", agents=", ".join(result.not_woken)) if result.not_woken else ""
    chats = terminal.say("paused.in_a_chat", agents=", ".join(result.in_a_chat)) if result.in_a_chat else ""
    terminal.answer(result, terminal.say("paused", agents=", ".join(result.agents)), chats, aside)


@options.command()
@click.argument("note", metavar="[AGENT|NOTE]", required=False)
def resume(terminal: Terminal, note: str | None) -> None:
    result = terminal.space.resume(note)
    agents = terminal.say("resumed.agents", agents=", ".join(result.agents)) if result.agents else ""
    threads = terminal.say("resumed", notes=result.notes) if result.notes else ""
    terminal.answer(result, agents, threads, "" if agents or threads else terminal.say("resumed.none"))
