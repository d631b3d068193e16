"""The `review` commands."""

import click

from vaultcollab.doors.cli import options
from vaultcollab.doors.cli.tasks import standing
from vaultcollab.doors.cli.terminal import Terminal

Answers = tuple[tuple[str, str], ...]


@click.group()
def review() -> None:
    """Reviews that hold only while their files are unchanged."""


@options.command(review)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@options.agent()
@options.to("The reviewer.", required=True)
@click.option("--title", required=True, help="What is to be reviewed.")
@click.option("--check", "checks", multiple=True, help="A checkpoint that must be answered; may be repeated.")
@options.text(option="--body")
@click.option("--task", metavar="ID", help="The task that it belongs to, whose trace it joins.")
def request(
    terminal: Terminal,
    files: tuple[str, ...],
    agent: str,
    to: str,
    title: str,
    checks: tuple[str, ...],
    text: str,
    task: str | None,
) -> None:
    """Pin files or folders, and ask for their review."""
    result = terminal.space.review_request(
        files, agent, to=to, title=title, checks=checks, body=text, task=task
    )
    left_out = terminal.say("review.left_out", files=result.left_out) if result.left_out else ""
    terminal.answer(
        result,
        standing(terminal, result),
        f"  {result.path}",
        terminal.say("review.pinned", count=result.files),
        left_out,
    )


@options.command(review, "verdict")
@options.task_id
@click.argument("verdict")
@options.text()
@options.token
@click.option(
    "--pass",
    "passed",
    nargs=2,
    multiple=True,
    metavar="N EVIDENCE",
    help="Checkpoint N holds; may be repeated.",
)
@click.option("--fail", "failed", nargs=2, multiple=True, metavar="N EVIDENCE", help="Checkpoint N does not.")
def give_verdict(
    terminal: Terminal, name: str, verdict: str, text: str, token: str, passed: Answers, failed: Answers
) -> None:
    """Give APPROVED or CHANGES_REQUESTED, after `task claim`."""
    result = terminal.space.review_verdict(
        name, token, verdict, text, passed=dict(passed), failed=dict(failed)
    )
    terminal.answer(result, standing(terminal, result))


@options.command(review)
@options.task_id
@options.text()
@click.option("--reject", is_flag=True, help="Decide against.")
@options.agent("Refused for anyone but `user`.", default="user")
def signoff(terminal: Terminal, name: str, text: str, reject: bool, agent: str) -> None:
    """The person's decision on a verdict."""
    result = terminal.space.review_signoff(name, agent, text, reject=reject)
    terminal.answer(
        result,
        standing(terminal, result),
        terminal.say("review.changed", files=result.changed) if result.changed else "",
    )


@options.command(review)
@options.task_id
def verify(terminal: Terminal, name: str) -> None:
    """Exit 0 only if approved, signed and unchanged; else 3."""
    result = terminal.space.review_verify(name)
    terminal.answer(result, terminal.say("review.verified", id=result.id))
