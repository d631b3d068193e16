"""The commands for a first look and a first set-up."""

from dataclasses import dataclass, replace
from pathlib import Path

import click

from vaultcollab import locations
from vaultcollab.doors.cli import options
from vaultcollab.doors.cli.terminal import Terminal
from vaultcollab.space import Space
from vaultcollab.words import LANGUAGES

_language = click.option(
    "--language",
    type=click.Choice(LANGUAGES, case_sensitive=False),
    help="Default: the space's own, else the system's.",
)


@dataclass(frozen=True)
class _Text:
    text: str


def set_up(
    terminal: Terminal, vault: Path, language: str | None = None, agents: tuple[str, ...] = ()
) -> tuple[object, str]:
    is_new = not locations.expanded(vault).exists()
    result = Space.init(
        vault, terminal.config, language=language, agents=agents, state_dir=terminal.state_dir
    )
    terminal.language = result.language
    values = {"space": result.space, "agents": ", ".join(result.agents), "config": result.config}
    lines = (
        terminal.say("init.new_vault", vault=vault, config=result.config) if is_new else "",
        terminal.say("init.adopted" if result.adopted else "init.created", **values),
        terminal.say("init.added", paths=result.created) if result.adopted and result.created else "",
        terminal.say("init.status_note", note=result.status_note, embed=result.embed) if result.embed else "",
    )
    summary = "\n".join(filter(None, lines))
    if not result.adopted:
        return result, summary
    from vaultcollab.doors.cli.account import backlog_advice, in_words

    with terminal.progress() as progress:
        account = terminal.space.account(progress=progress)
    parts = (summary, in_words(terminal, account), backlog_advice(terminal, account))
    return replace(result, account=account), "\n\n".join(filter(None, parts)) + "\n"


@options.command()
@click.argument("vault", type=click.Path(path_type=Path))
@_language
@click.option("--agent", "agents", metavar="NAME", multiple=True, help="An agent's name; may be repeated.")
def init(terminal: Terminal, vault: Path, language: str | None, agents: tuple[str, ...]) -> None:
    """Create a space in a vault, or adopt the one that is there.

    It overwrites nothing. Run it again to add an agent, or to restore a missing folder.
    """
    result, summary = set_up(terminal, vault, language, agents)
    terminal.answer(result, summary, terminal.say("init.next"))


@options.command()
@click.option("--remove", is_flag=True, help="Delete the snippet again.")
def snippet(terminal: Terminal, remove: bool) -> None:
    """Give Obsidian a CSS snippet that hides machine text in logs, letters and the board."""
    result = terminal.space.snippet(remove=remove)
    terminal.answer(result, terminal.say("style.removed" if remove else "style.written", file=result.file))


@options.command()
@_language
def demo(terminal: Terminal, language: str | None) -> None:
    """Play a task, a review and a sign-off in a temporary vault."""
    from vaultcollab.doors.demo import play

    lines: list[str] = []
    play(language or terminal.language, lines.append if terminal.as_json else terminal.tell)
    if terminal.as_json:
        terminal.answer(_Text("\n".join(lines)))


@options.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish", "powershell"]))
def completion(terminal: Terminal, shell: str) -> None:
    """Print the script that completes commands in your shell.

    \b
    bash, zsh:   eval "$(vaultcollab completion bash)"
    fish:        vaultcollab completion fish | source
    PowerShell:  vaultcollab completion powershell | Out-String | Invoke-Expression
    """
    from click.shell_completion import get_completion_class

    root, completer = click.get_current_context().find_root().command, get_completion_class(shell)
    assert completer is not None
    script = completer(root, {}, "vaultcollab", "_VAULTCOLLAB_COMPLETE").source()
    terminal.answer(_Text(script), script)
