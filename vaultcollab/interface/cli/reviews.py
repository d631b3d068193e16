"""The `review` commands."""

from __future__ import annotations

import sys
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from vaultcollab.errors import UsageError
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.tasks import related, standing
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Passage, ReviewRequest

Answers = tuple[tuple[str, str], ...]


review = options.group("review")


_project = click.option("--project", type=click.Path(), metavar="DIR", default=".")


def _tell_of_request(terminal: Terminal, result: ReviewRequest) -> None:
    terminal.answer(
        result,
        standing(terminal, result),
        f"  {result.path}",
        terminal.say("review.pinned", count=result.files),
        related(terminal, "task.cards", result.cards),
        terminal.say("review.left_out", files=result.left_out) if result.left_out else "",
    )


def _tell_of_passage(terminal: Terminal, passage: Passage, what: str) -> None:
    key = f"gate.{'passed' if passage.files else 'nothing'}.{what}"
    terminal.answer(
        passage, say(terminal.language, key, count=len(passage.files), ids=", ".join(passage.reviews))
    )


@options.command(review)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@options.agent()
@options.to(required=True, multiple=True)
@click.option("--title", required=True)
@click.option("--changed", is_flag=True)
@_project
@click.option("--check", "checks", multiple=True)
@options.text(option="--body")
@click.option("--task", metavar="ID")
def request(terminal: Terminal, files: tuple[str, ...], agent: str, text: str, **particulars: Any) -> None:
    if not (files or particulars["changed"]):
        raise UsageError("usage.either", one="FILE", other="--changed", command="vaultcollab review request")
    _tell_of_request(terminal, terminal.space.review_request(files, agent, body=text, **particulars))


@options.command(review)
@options.task_id
@options.text()
@options.agent()
def again(terminal: Terminal, name: str, text: str, agent: str) -> None:
    _tell_of_request(terminal, terminal.space.review_again(name, agent, text))


@options.command(review, "verdict")
@options.task_id
@click.argument("verdict")
@options.text()
@options.token
@click.option("--pass", "passed", nargs=2, multiple=True, metavar="N EVIDENCE")
@click.option("--fail", "failed", nargs=2, multiple=True, metavar="N EVIDENCE")
def give_verdict(
    terminal: Terminal, name: str, verdict: str, text: str, token: str, passed: Answers, failed: Answers
) -> None:
    result = terminal.space.review_verdict(
        name, token, verdict, text, passed=dict(passed), failed=dict(failed)
    )
    terminal.answer(result, standing(terminal, result))


@options.command(review)
@options.task_id
@options.text()
@click.option("--reject", is_flag=True)
@options.agent(default="user")
def signoff(terminal: Terminal, name: str, text: str, reject: bool, agent: str) -> None:
    result = terminal.space.review_signoff(name, agent, text, reject=reject)
    terminal.answer(
        result,
        standing(terminal, result),
        terminal.say("review.changed", files=result.changed) if result.changed else "",
    )


@options.command(review)
@click.argument("name", metavar="[ID]", required=False)
@click.option("--staged", is_flag=True)
@click.option("--pushed", is_flag=True)
@_project
def verify(terminal: Terminal, name: str | None, staged: bool, pushed: bool, project: str) -> None:
    if staged and pushed:
        raise UsageError(
            "usage.either", one="--staged", other="--pushed", command="vaultcollab review verify"
        )
    if staged:
        _tell_of_passage(terminal, terminal.space.review_verify_staged(name, project=project), "staged")
    elif pushed:
        updates = None if sys.stdin.isatty() else sys.stdin.buffer.read().decode(errors="replace")
        passage = terminal.space.review_verify_pushed(name, project=project, updates=updates)
        _tell_of_passage(terminal, passage, "pushed")
    elif name is None:
        raise UsageError("usage.either", one="ID", other="--staged", command="vaultcollab review verify")
    else:
        result = terminal.space.review_verify(name, project=project)
        terminal.answer(result, terminal.say("review.verified", id=result.id))


@options.command(review)
@_project
@click.option("--remove", is_flag=True)
def gate(terminal: Terminal, project: str, remove: bool) -> None:
    result = terminal.space.review_gate(project=project, remove=remove)
    if remove:
        said = [say(terminal.language, "gate.removed" if result.hooks else "gate.absent")]
        said += [say(terminal.language, "gate.restored", file=file) for file in result.kept]
    else:
        said = [say(terminal.language, "gate.installed", hooks=result.hooks)]
        for file in result.kept:
            key = "gate.kept.push" if PurePath(file).name.startswith("pre-push") else "gate.kept"
            said.append(say(terminal.language, key, file=file))
    terminal.answer(result, *said)
