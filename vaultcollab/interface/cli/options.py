"""What commands have in common: `--help`, `--json`, `--as`, `--token`, and three ways to give text."""

import functools
import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError
from vaultcollab.format.encoding import decode
from vaultcollab.format.names import match_name
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.cli.usage_errors import without_secrets
from vaultcollab.words import LANGUAGES, did_you_mean

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Handler = Callable[..., Any]
_LONGEST_INPUT = 2 * 1024 * 1024 + 2  # a mebibyte of text, in UTF-16 with its mark


class Command(click.Command):
    """Its sentences are in `words.help`, and are looked up only to be shown."""

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from vaultcollab.interface.cli.help import describe

        describe(ctx, "en")  # not every shell can show Chinese
        return super().shell_complete(ctx, incomplete)


class Group(Command, click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (found := super().get_command(ctx, cmd_name)) or ctx.resilient_parsing:
            return found
        raise no_such_command(ctx, cmd_name, list(self.commands))


def no_such_command(ctx: click.Context, name: str, known: list[str]) -> UsageError:
    nearest = did_you_mean(name, known)
    return UsageError("usage.command", name=without_secrets(name), nearest=nearest, command=ctx.command_path)


def help_text(ctx: click.Context) -> str:
    from vaultcollab.interface.cli.help import help_of

    return help_of(ctx, ctx.ensure_object(Terminal).language)


def _show_help(ctx: click.Context, _: click.Parameter, is_wanted: bool) -> None:
    if is_wanted and not ctx.resilient_parsing:
        ctx.ensure_object(Terminal).show(help_text(ctx))
        ctx.exit()


help_option = click.help_option(callback=_show_help)


def group(name: str) -> click.Group:
    return help_option(Group(name, add_help_option=False))


def command(group: click.Group | None = None, name: str | None = None) -> Callable[[Handler], click.Command]:
    """A command that takes `--json`, and whose function is given the `Terminal`."""

    def decorate(handler: Handler) -> click.Command:
        @functools.wraps(handler)
        def invoke(as_json: bool, **arguments: Any) -> Any:
            ctx = click.get_current_context()
            if ctx.args:
                raise UsageError(
                    "usage.extra", words=without_secrets(" ".join(ctx.args)), command=ctx.command_path
                )
            terminal = ctx.ensure_object(Terminal)
            terminal.as_json = as_json
            return handler(terminal, **arguments)

        # Markdown often begins with a dash.
        settings = {"ignore_unknown_options": getattr(handler, "takes_text", False), "allow_extra_args": True}
        made = (group.command if group else click.command)(
            name, cls=Command, context_settings=settings, add_help_option=False
        )(invoke)
        made.params.append(click.Option(["--json", "as_json"], is_flag=True))
        return help_option(made)

    return decorate


def _agent_names(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        agents = ctx.ensure_object(Terminal).space.agents
    except VaultcollabError:
        return []  # the command itself will say what is wrong
    return [name for name in (*agents, "user") if name.lower().startswith(typed.lower())]


def _only_oneself(_ctx: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    """A recipe lets a run use our commands unasked, but not as the person or as another agent."""
    woken = os.environ.get("VAULTCOLLAB_AGENT", "")
    if name and "VAULTCOLLAB_HOST" in os.environ and match_name(name, [woken]) != woken:
        raise RefusedError("only_oneself", agent=woken)
    return name


def _speak(ctx: click.Context, _: click.Parameter, language: str | None) -> str | None:
    if language:
        ctx.ensure_object(Terminal).language = language
    return language


def agent(**settings: Any) -> Callable[[Handler], Handler]:
    settings.setdefault("required", "default" not in settings)
    return click.option(
        *("--as", "agent"),
        envvar="VAULTCOLLAB_AGENT",
        metavar="AGENT",
        shell_complete=_agent_names,
        callback=_only_oneself,
        **settings,
    )


def to(**settings: Any) -> Callable[[Handler], Handler]:
    return click.option("--to", metavar="AGENT", shell_complete=_agent_names, **settings)


attach = click.option("--attach", type=click.Path(readable=False), metavar="FILE", multiple=True)
proxy = click.option("--proxy", metavar="URL")
server = click.option("--server", metavar="URL")
language = click.option(
    "--language", type=click.Choice(LANGUAGES, case_sensitive=False), is_eager=True, callback=_speak
)
task_id = click.argument("name", metavar="ID")
token = click.option("--token", envvar="VAULTCOLLAB_TOKEN", required=True, metavar="TOKEN")


def read_text(source: str) -> str:
    """From a file, or from standard input for `-`, in whatever encoding it comes."""
    try:
        with open(
            sys.stdin.fileno() if source == "-" else os.path.expanduser(source), "rb", closefd=source != "-"
        ) as stream:
            data = stream.read(_LONGEST_INPUT + 1)
    except (FileNotFoundError, IsADirectoryError):
        raise UsageError("not_found.file", file=source) from None
    if len(data) > _LONGEST_INPUT:
        raise UsageError("too_large", what=source, limit="1 MiB")
    text = decode(data).text
    if source == "-" and _is_mostly_question_marks(text):
        raise UsageError("usage.question_marks")
    return text


def _is_mostly_question_marks(text: str) -> bool:
    return text.isascii() and text.count("?") > max(len("".join(text.split())) / 2, 1)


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
                raise click.NoSuchOption(text.partition("=")[0], ctx=click.get_current_context())
            if text is not None and file:
                raise UsageError("usage.text_twice")
            source = file or ("-" if text == "-" else None)
            return handler(terminal, text=read_text(source) if source else text or "", **arguments)

        with_text.takes_text = not option  # type: ignore[attr-defined]
        from_file = click.option("--file", type=click.Path(allow_dash=True), metavar="FILE")
        unquoted: dict[str, Any] = {"nargs": -1, "callback": _joined} if several_words else {}
        given = (
            click.option(option, "text", metavar=metavar)
            if option
            else click.argument("text", metavar=f"[{metavar}]", required=False, **unquoted)
        )
        return given(from_file(with_text))

    return decorate
