"""The `task` commands."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING

import click

from vaultcollab.format.times import local_time, parse_utc, spoken_time, utc
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space.results import CHANGES_REQUESTED, FROM_NOWHERE, UNFINISHED, Status
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Step, TaskInfo

_LATELY = 7 * 86400
_MOST_FINISHED = 10


def _spoken(terminal: Terminal, moment: str | None) -> str:
    return spoken_time(parse_utc(moment) or 0, time.time(), terminal.language)


def _status(terminal: Terminal, info: TaskInfo) -> str:
    """A card that is not simply open keeps its own word, and nobody claims a meeting itself."""
    if info.held_back in ("later", "deferred") and info.status == Status.OPEN:
        return say(
            terminal.language, f"note.held_back.{info.held_back}", time=_spoken(terminal, info.not_before)
        )
    if info.held_back and info.status_word:
        return info.status_word
    if info.is_meeting and info.status == Status.OPEN:
        return terminal.say("task.under_way")
    is_sent_back = info.status == Status.SUBMITTED and info.verdict == CHANGES_REQUESTED
    return terminal.say("task.sent_back") if is_sent_back else terminal.status(info.status)


def standing(terminal: Terminal, info: TaskInfo) -> str:
    until = terminal.say("task.until", time=local_time(parse_utc(info.expires) or 0)) if info.expires else ""
    blocked = terminal.say("task.blocked", after=", ".join(info.blocked_by)) if info.blocked_by else ""
    numbers = ", ".join(f"#{number}" for number in info.waiting_for)
    waiting = terminal.say("task.waiting", numbers=numbers) if numbers else ""
    later_round = terminal.say("task.round", round=info.round) if info.round and info.round > 1 else ""
    whole = terminal.say("task.card_of", id=info.review) if info.review else ""
    state = f"{info.id} {_status(terminal, info)}"
    parts = (state, whole, later_round, info.verdict, info.holder, until, blocked, waiting)
    landed = terminal.say("task.landed", commit=info.landed[:7]) if info.landed else ""
    due = terminal.say("task.due", time=_spoken(terminal, info.due)) if info.due else ""
    line = " · ".join(filter(None, (*parts, landed, due, info.project, info.title)))
    if summary := getattr(info, "summary", ""):  # of a schedule
        line += f"\n  {summary}"
    if info.obstacle:
        line += f"\n! {info.obstacle}"
    if not info.unread_edit:
        return line
    warning = "task.unread_edit" if info.status == Status.CLAIMED else "task.submitted_unread"
    return f"{line}\n! {terminal.say(warning, id=info.id)}"


def _origin(terminal: Terminal, info: TaskInfo) -> str:
    where = terminal.say(f"source.{info.status_from}", word=info.status_word)
    origin = terminal.say(
        "task.no_status" if info.status_from == FROM_NOWHERE else "task.status_from", where=where
    )
    return f"{origin} {terminal.say(f'task.held_back.{info.held_back}')}" if info.held_back else origin


def _where(terminal: Terminal, info: TaskInfo) -> str:
    if info.worktree and info.status in UNFINISHED:
        return terminal.say("task.worktree", folder=info.worktree, branch=info.branch)
    return (
        terminal.say("task.branch", branch=info.branch) if info.branch and info.status != Status.DONE else ""
    )


def related(terminal: Terminal, heading: str, tasks: list[TaskInfo]) -> str:
    """A task's reviews, or a meeting's cards."""
    rows = [
        (
            "",
            each.id,
            _status(terminal, each),
            ", ".join(each.to),
            each.verdict or "",
            "" if each.review else each.title,
        )
        for each in tasks
    ]
    return f"{terminal.say(heading)}\n{terminal.table((), rows)}" if rows else ""


def _worth_listing(tasks: list[TaskInfo], now: float) -> list[TaskInfo]:
    """The unfinished ones, and then the last few that have ended, a meeting standing for its cards."""
    recent = (task for task in tasks if task.updated > utc(now - _LATELY) and not task.review)
    ended = [task for task in recent if task.status not in UNFINISHED]
    latest = sorted(ended, key=lambda task: task.updated, reverse=True)[:_MOST_FINISHED]
    return [task for task in tasks if task.status in UNFINISHED] + latest


def _steps(terminal: Terminal, steps: list[Step]) -> str:
    rows = [(s.id, s.status, s.assignee or "", ", ".join(s.dependencies), s.description) for s in steps]
    return terminal.table(terminal.say("task.step_columns").split("|"), rows) if rows else ""


task = options.group("task")


@options.command(task)
@click.argument("title")
@options.agent()
@options.to(multiple=True)
@options.text(option="--body")
@click.option("--after", metavar="ID", multiple=True)
@click.option("--priority", metavar="P")
@click.option("--project", metavar="NAME")
@click.option("--at", metavar="WHEN", default="")
@click.option("--every", metavar="RULE", default="")
@click.option("--due", metavar="WHEN", default="")
def new(
    terminal: Terminal,
    title: str,
    agent: str,
    to: tuple[str, ...],
    text: str,
    after: tuple[str, ...],
    priority: str | None,
    project: str | None,
    **times: str,
) -> None:
    result = terminal.space.task_new(
        title, agent, to=to, body=text, after=after, priority=priority, project=project, **times
    )
    terminal.answer(result, standing(terminal, result), f"  {result.path}")


@options.command(task)
@options.task_id
@click.argument("when", nargs=-1)
@click.option("--reason", metavar="TEXT", default="")
@options.agent(default="user")
def defer(terminal: Terminal, name: str, when: tuple[str, ...], reason: str, agent: str) -> None:
    result = terminal.space.task_defer(name, agent, " ".join(when), reason=reason)
    terminal.answer(result, standing(terminal, result))


@options.command(task, "list")
@click.option("--status", metavar="STATUS")
def list_(terminal: Terminal, status: str | None) -> None:
    result = terminal.space.task_list(status=status)
    listed = result.tasks if status else _worth_listing(result.tasks, time.time())
    rows = [
        (
            t.id,
            _status(terminal, t),
            t.priority,
            t.holder or ", ".join(t.to) or "–",
            " · ".join(filter(None, (t.project, t.title))),
        )
        for t in listed
    ]
    table = terminal.table(terminal.say("task.columns").split("|"), rows) if rows else ""
    older = Counter(t.status for t in result.tasks) - Counter(t.status for t in listed)
    counts = ", ".join(f"{terminal.status(name)} {count}" for name, count in older.items())
    counted = terminal.say("task.older", counts=counts) if older else ""
    terminal.answer(result, table, counted, "" if result.tasks else terminal.say("task.none"))


@options.command(task)
@options.task_id
@options.agent(required=False)
def show(terminal: Terminal, name: str, agent: str | None) -> None:
    result = terminal.space.task_show(name, agent=agent)
    parts = (
        f"{standing(terminal, result)}\n{result.path}\n{_origin(terminal, result)}",
        _where(terminal, result),
        result.card,
        _steps(terminal, result.steps),
        related(terminal, "task.reviews", result.reviews),
        related(terminal, "task.cards", result.cards),
        result.log,
        terminal.files(result.files),
    )
    terminal.answer(result, "\n\n".join(filter(None, parts)))


@options.command(task)
@click.argument("name", metavar="[ID]", required=False)
@options.agent()
@click.option("--ttl", metavar="DURATION")
def claim(terminal: Terminal, name: str | None, agent: str, ttl: str | None) -> None:
    result = terminal.space.task_claim(name, agent, ttl=ttl)
    terminal.answer(
        result,
        standing(terminal, result),
        f"  {result.path}",
        _where(terminal, result),
        say(terminal.language, "memory.related") if result.related else "",
        *(f"  {each.path} · {each.snippet}" for each in result.related),
        terminal.say("task.token", token=result.token),
    )


@options.command(task)
@options.task_id
@options.token
@click.option("--ttl", metavar="DURATION")
def renew(terminal: Terminal, name: str, token: str, ttl: str | None) -> None:
    result = terminal.space.task_renew(name, token, ttl=ttl)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.text()
@options.token
def release(terminal: Terminal, name: str, text: str, token: str) -> None:
    result = terminal.space.task_release(name, token, text)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.text()
@options.token
def log(terminal: Terminal, name: str, text: str, token: str) -> None:
    result = terminal.space.task_log(name, token, text)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.text()
@options.token
@options.attach
@click.option("--lesson", metavar="TEXT", default="")
def submit(
    terminal: Terminal, name: str, text: str, token: str, attach: tuple[str, ...], lesson: str
) -> None:
    result = terminal.space.task_submit(name, token, text, attach=attach, lesson=lesson)
    kept = terminal.say("task.lesson", path=result.lesson) if result.lesson else ""
    terminal.answer(result, standing(terminal, result), kept)


@options.command(task)
@options.task_id
@options.text()
@click.option("--title", default="", metavar="TITLE")
@click.option("--due", metavar="WHEN", default="")
@click.option("--every", metavar="RULE", default="")
@options.agent(default="user")
def amend(terminal: Terminal, name: str, text: str, agent: str, **changes: str) -> None:
    result = terminal.space.task_amend(name, agent, text, **changes)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.text()
@options.agent()
def accept(terminal: Terminal, name: str, text: str, agent: str) -> None:
    result = terminal.space.task_accept(name, agent, text)
    terminal.answer(result, standing(terminal, result), terminal.failed_reviews(result.failed_reviews))


@options.command(task)
@options.task_id
@options.text("REASON")
@options.agent()
def reject(terminal: Terminal, name: str, text: str, agent: str) -> None:
    result = terminal.space.task_reject(name, agent, text)
    terminal.answer(
        result,
        standing(terminal, result),
        terminal.say("task.retry" if result.retry else "task.last", id=result.retry),
    )


@options.command(task)
@options.task_id
@options.text("REASON")
@options.agent()
def cancel(terminal: Terminal, name: str, text: str, agent: str) -> None:
    result = terminal.space.task_cancel(name, agent, text)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.text("REASON")
@options.agent()
def reopen(terminal: Terminal, name: str, text: str, agent: str) -> None:
    result = terminal.space.task_reopen(name, agent, text)
    terminal.answer(result, standing(terminal, result))


@options.command(task)
@options.task_id
@options.to(required=True)
@options.agent(default="user")
def assign(terminal: Terminal, name: str, to: str, agent: str) -> None:
    result = terminal.space.task_assign(name, to, agent)
    key = "note.handed_over.submitted" if result.status == Status.SUBMITTED else "note.handed_over"
    terminal.answer(result, say(terminal.language, key, agent=result.to[0], title=result.title))


@options.command(task)
@options.task_id
@options.text("PATCH")
@options.agent()
def plan(terminal: Terminal, name: str, text: str, agent: str) -> None:
    result = terminal.space.task_plan(name, agent, text)
    terminal.answer(result, standing(terminal, result), _steps(terminal, result.steps))


@options.command(task)
@options.task_id
@options.text()
@options.token
def control(terminal: Terminal, name: str, text: str, token: str) -> None:
    result = terminal.space.task_control(name, token, text)
    others = [agent for agent in result.next if agent != result.holder]
    passing_on = (
        terminal.say("task.next", names=", ".join(others), id=result.id) if result.step and others else ""
    )
    terminal.answer(
        result, terminal.say(f"task.control.{result.control or 'none'}", step=result.step), passing_on
    )
