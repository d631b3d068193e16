"""The commands for agents' hosts."""

import sys
from pathlib import Path
from typing import Any

import click

from vaultcollab.errors import VaultcollabError
from vaultcollab.extras import command_to_add
from vaultcollab.interface import hook as hook_program
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import Space


def _host_names(_ctx: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    return [host.name for host in Space.hosts() if host.name.startswith(typed)]


_host = click.argument("host", shell_complete=_host_names)


@options.command()
@_host
@options.agent()
@click.option("--project", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", default=".")
@click.option("--wake/--no-wake", default=None)
@click.option("--ask-phone/--no-ask-phone", default=None)
@click.option("--pass-env", multiple=True, metavar="NAME")
@click.option("--dry-run", is_flag=True)
@click.option("--remove", is_flag=True)
def connect(terminal: Terminal, host: str, agent: str, dry_run: bool, **choices: Any) -> None:
    def offer(names: list[str]) -> bool:
        can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not (terminal.as_json or dry_run)
        return can_ask and click.confirm(terminal.say("connect.offer", names=", ".join(names)), default=True)

    result = terminal.space.connect(host, agent, dry_run=dry_run, offer=offer, **choices)
    changes = [terminal.say(f"connect.{change.action}", file=change.file) for change in result.changes]
    note = terminal.say("dry_run") if dry_run else ""
    unchanged = "" if changes or result.adds_project else terminal.say("connect.unchanged")
    terminal.answer(result, note, *changes, unchanged, *result.steps)


@options.command()
@_host
@options.agent()
@click.option("--signals", metavar="DIR")
@click.option("--listen", is_flag=True)
def hook(terminal: Terminal, **_: str) -> int:
    # Declared for `--help` and completion. `__main__` takes the same way without loading click.
    return hook_program.run(sys.argv[1:])


@options.command()
@options.agent()
def mcp(terminal: Terminal, agent: str) -> None:
    try:
        from vaultcollab.interface.mcp import serve
    except ModuleNotFoundError as error:
        raise VaultcollabError("mcp_missing", command=command_to_add("mcp")) from error
    serve(terminal.open_space, agent)
