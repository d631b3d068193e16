"""The commands for a first look and a first set-up."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import click

from vaultcollab.errors import UsageError
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import Space


@dataclass(frozen=True)
class _Text:
    text: str


def set_up(
    terminal: Terminal, vault: Path, language: str | None = None, agents: tuple[str, ...] = ()
) -> tuple[object, str]:
    was_missing = not (folder := Path(os.path.expanduser(vault))).exists()
    result = Space.init(
        vault, terminal.config, language=language, agents=agents, state_dir=terminal.state_dir
    )
    terminal.language = result.language
    values = {"space": result.space, "agents": ", ".join(result.agents), "config": result.config}
    lines = (
        terminal.say("init.new_vault", vault=vault, config=result.config)
        if was_missing and folder.exists()
        else "",
        terminal.say("init.adopted" if result.adopted else "init.created", **values),
        terminal.say("init.added", paths=result.created) if result.adopted and result.created else "",
        terminal.say("init.status_note", note=result.status_note, embed=result.embed) if result.embed else "",
    )
    summary = "\n".join(filter(None, lines))
    if not result.adopted:
        return result, summary
    from vaultcollab.interface.cli.account import backlog_advice, in_words

    with terminal.progress() as progress:
        account = terminal.space.account(progress=progress)
    parts = (summary, in_words(terminal, account), backlog_advice(terminal, account))
    return replace(result, account=account), "\n\n".join(filter(None, parts)) + "\n"


@options.command()
@options.language
@options.server
@options.proxy
def setup(terminal: Terminal, language: str | None, server: str | None, proxy: str | None) -> None:
    if terminal.as_json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("usage.no_terminal", commands=_by_hand(terminal, server, proxy))
    from vaultcollab.interface.cli.wizard import guide
    from vaultcollab.interface.cli.wizard.phone import ServiceFlags

    guide(terminal, language, ServiceFlags(server, proxy))


def _by_hand(terminal: Terminal, server: str | None, proxy: str | None) -> list[str]:
    places = _as_flags({"--config": terminal.config, "--state-dir": terminal.state_dir})
    route = _as_flags({"--server": server, "--proxy": proxy})
    existing = terminal.space if terminal.is_set_up else None
    return Space.equivalent_commands(terminal.language, existing=existing, places=places, route=route)


def _as_flags(values: dict[str, object]) -> list[str]:
    return [word for flag, value in values.items() if value for word in (flag, str(value))]


@options.command()
@click.argument("vault", type=click.Path(path_type=Path))
@options.language
@click.option("--agent", "agents", metavar="NAME", multiple=True)
def init(terminal: Terminal, vault: Path, language: str | None, agents: tuple[str, ...]) -> None:
    result, summary = set_up(terminal, vault, language, agents)
    terminal.answer(result, summary, terminal.say("init.next"))


@options.command()
@click.option("--remove", is_flag=True)
def snippet(terminal: Terminal, remove: bool) -> None:
    result = terminal.space.snippet(remove=remove)
    terminal.answer(result, terminal.say("style.removed" if remove else "style.written", file=result.file))


@options.command()
@options.language
def demo(terminal: Terminal, language: str | None) -> None:
    from vaultcollab.interface.demo import play

    lines: list[str] = []
    play(language or terminal.language, lines.append if terminal.as_json else terminal.tell)
    if terminal.as_json:
        terminal.answer(_Text("\n".join(lines)))


@options.command()
@click.argument("page", required=False)
@options.language
def manual(terminal: Terminal, page: str | None, language: str | None) -> None:
    if page:
        text = Space.manual_page(page, terminal.language).text
    else:
        rows = [(each.name, each.title) for each in Space.manual(terminal.language)]
        text = f"{terminal.table((), rows)}\n\n{terminal.say('manual.how')}"
    terminal.answer(_Text(text), text)


@options.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
def completion(terminal: Terminal, shell: str) -> None:
    from click.shell_completion import get_completion_class

    root, completer = click.get_current_context().find_root().command, get_completion_class(shell)
    assert completer is not None
    script = completer(root, {}, "vaultcollab", "_VAULTCOLLAB_COMPLETE").source()
    terminal.answer(_Text(script), script)
