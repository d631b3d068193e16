"""What commands have in common: `--json`, `--as`, `--token`, and three ways to give text."""

import functools
import os
import re
import sys
from collections.abc import Callable
from typing import Any

import click

from vaultcollab import locations
from vaultcollab.config.load import load_config
from vaultcollab.doors.cli.terminal import Terminal
from vaultcollab.errors import RefusedError, UsageError, VaultcollabError
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.names import match_name

Handler = Callable[..., Any]
_LONGEST_INPUT = 2 * 1024 * 1024 + 2  # a mebibyte of text, in UTF-16 with its mark


def command(group: click.Group | None = None, name: str | None = None) -> Callable[[Handler], click.Command]:
    """A command that takes `--json`, and whose function is given the `Terminal`."""

    def decorate(handler: Handler) -> click.Command:
        @functools.wraps(handler)
        def invoke(as_json: bool, **arguments: Any) -> Any:
            terminal = click.get_current_context().ensure_object(Terminal)
            terminal.as_json = as_json
            return handler(terminal, **arguments)

        # Markdown often begins with a dash.
        settings = {"ignore_unknown_options": getattr(handler, "takes_text", False)}
        made = (group.command if group else click.command)(name, context_settings=settings)(invoke)
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
        return made

    return decorate


def _agent_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        agents = load_config(locations.config_file(ctx.find_root().params.get("config"))).agents
    except VaultcollabError:
        return []  # the command itself will say what is wrong
    return [name for name in (*agents, "user") if name.lower().startswith(typed.lower())]


def _only_oneself(_ctx: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    """A recipe lets a run use our commands unasked, but not as the person or as another agent."""
    woken = os.environ.get("VAULTCOLLAB_AGENT", "")
    if name and "VAULTCOLLAB_HOST" in os.environ and match_name(name, [woken]) != woken:
        raise RefusedError("only_oneself", agent=woken)
    return name


def agent(help: str = "Who you are; the person is `user`.", **settings: Any) -> Callable[[Handler], Handler]:
    settings.setdefault("required", "default" not in settings)
    return click.option(
        *("--as", "agent"),
        envvar="VAULTCOLLAB_AGENT",
        metavar="AGENT",
        help=f"{help} Default: VAULTCOLLAB_AGENT.",
        shell_complete=_agent_names,
        callback=_only_oneself,
        **settings,
    )


def to(help: str, **settings: Any) -> Callable[[Handler], Handler]:
    return click.option("--to", metavar="AGENT", help=help, shell_complete=_agent_names, **settings)


proxy = click.option(
    "--proxy", metavar="URL", help="An HTTP or SOCKS5 proxy for this channel, or none. Default: the system's."
)
task_id = click.argument("name", metavar="ID")
token = click.option(
    "--token",
    envvar="VAULTCOLLAB_TOKEN",
    required=True,
    metavar="TOKEN",
    help="From `task claim`. Default: VAULTCOLLAB_TOKEN.",
)


def read_text(source: str) -> str:
    """From a file, or from standard input for `-`, in whatever encoding it comes."""
    try:
        with open(
            sys.stdin.fileno() if source == "-" else locations.expanded(source), "rb", closefd=source != "-"
        ) as stream:
            data = stream.read(_LONGEST_INPUT + 1)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError("not_found.file", file=source) from None
    if len(data) > _LONGEST_INPUT:
        raise UsageError("too_large", what=source, limit="1 MiB")
    return decode(data).text


def _joined(_ctx: click.Context, _parameter: click.Parameter, words: tuple[str, ...]) -> str | None:
    return " ".join(words) if words else None


def text(
    metavar: str = "TEXT", *, option: str = "", several_words: bool = False
) -> Callable[[Handler], Handler]:
    """The handler's `text` comes from an argument (or that option), from `--file`, or from `-`."""

    def decorate(handler: Handler) -> Handler:
        @functools.wraps(handler)
        def with_text(terminal: Terminal, text: str | None, file: str | None, **arguments: Any) -> Any:
            if text is not None and not option and re.fullmatch(r"--[a-z][\w-]*(=.*)?", text):
                raise click.NoSuchOption(text.partition("=")[0])
            if text is not None and file:
                raise UsageError("usage.text_twice")
            source = file or ("-" if text == "-" else None)
            return handler(terminal, text=read_text(source) if source else text or "", **arguments)

        with_text.takes_text = not option  # type: ignore[attr-defined]
        from_file = click.option(
            "--file",
            type=click.Path(allow_dash=True),
            metavar="FILE",
            help=f"Take {metavar} from a file, or from standard input with -.",
        )
        unquoted: dict[str, Any] = {"nargs": -1, "callback": _joined} if several_words else {}
        given = (
            click.option(
                option, "text", metavar=metavar, help="More text for the card; - reads standard input."
            )
            if option
            else click.argument("text", metavar=f"[{metavar}]", required=False, **unquoted)
        )
        return given(from_file(with_text))

    return decorate
