"""The `project` commands."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

import click

from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Projects

project = options.group("project")


def _listing(terminal: Terminal, result: Projects) -> str:
    lines = []
    for each in result.projects:
        settings = {
            "reviewers": ", ".join(each.reviewers),
            "prepare": shlex.join(each.prepare),
            "check": shlex.join(each.check),
        }
        said = [
            terminal.say("project.in_place" if each.in_place else "project.worktrees"),
            *(terminal.say(f"project.{key}", value=value) for key, value in settings.items() if value),
            terminal.say("project.push") if each.push and not each.in_place else "",
            f"! {each.problem}" if each.problem else "",
        ]
        lines += [f"{each.name}  {each.path}", *(f"  {line}" for text in said for line in text.splitlines())]
    return "\n".join(lines) or terminal.say("project.none")


def _command(_ctx: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> object:
    """A line, or a word for each flag."""
    return given[0] if len(given) == 1 else given or None


@options.command(project)
@click.argument("name")
@click.argument("path", type=click.Path())
@click.option("--reviewers", "--reviewer", metavar="AGENTS", multiple=True)
@click.option("--prepare", metavar="COMMAND", multiple=True, callback=_command)
@click.option("--check", metavar="COMMAND", multiple=True, callback=_command)
@click.option("--in-place/--no-in-place", default=None)
@click.option("--push/--no-push", default=None)
def add(
    terminal: Terminal,
    name: str,
    path: str,
    reviewers: tuple[str, ...],
    prepare: str | tuple[str, ...] | None,
    check: str | tuple[str, ...] | None,
    in_place: bool | None,
    push: bool | None,
) -> None:
    result = terminal.space.project_add(
        name, path, reviewers=reviewers or None, prepare=prepare, check=check, in_place=in_place, push=push
    )
    terminal.answer(
        result,
        _listing(terminal, result),
        terminal.say("project.runs_code") if prepare or check else "",
        *result.steps,
    )


@options.command(project, "list")
def list_(terminal: Terminal) -> None:
    result = terminal.space.project_list()
    terminal.answer(result, _listing(terminal, result))


@options.command(project)
@click.argument("name")
def remove(terminal: Terminal, name: str) -> None:
    terminal.answer(terminal.space.project_remove(name), terminal.say("project.removed", name=name))
