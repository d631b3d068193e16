"""The command line. Each command's module loads only when that command runs.

A command is a function in the module that `SECTIONS` names for it. Its help is in `words.help`.
"""

import os
from functools import partial
from importlib import import_module
from pathlib import Path

import click

from vaultcollab.errors import UsageError, VaultcollabError, explain
from vaultcollab.interface.cli.options import Command, help_option, help_text, no_such_command
from vaultcollab.interface.cli.terminal import Terminal, prepare_streams
from vaultcollab.interface.cli.usage_errors import as_our_own

SECTIONS = {
    "Getting started": {
        "setup": "setup",
        "demo": "setup",
        "manual": "setup",
        "init": "setup",
        "watch": "watcher",
        "pair": "pairing",
        "channel": "channels",
        "connect": "hosts",
        "snippet": "setup",
        "completion": "setup",
    },
    "For the person": {
        "check": "check",
        **dict.fromkeys(("todo", "answer", "pause", "resume"), "decisions"),
        "usage": "costs",
    },
    "Mail": dict.fromkeys(("inbox", "read", "ack", "post", "wait"), "mail"),
    "Memory": dict.fromkeys(("search", "rules", "report"), "memory"),
    "Work": {
        "project": "projects",
        "task": "tasks",
        "schedule": "schedules",
        "review": "reviews",
        "ask": "decisions",
    },
    "Running": dict.fromkeys(("status", "doctor", "history", "start", "stop", "service"), "watcher"),
    "For agent hosts": {"hook": "hosts", "mcp": "hosts"},
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}
_ALIASES = {
    "看看任务": "check",
    "协作空间": "check",
    "待办": "todo",
    "用量": "usage",
    "找": "search",
    "规则": "rules",
}
_WORDS_FOR_HELP = ("help", "帮助")


class _Root(Command, click.Group):
    sections = SECTIONS

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in _MODULES:
            if ctx.resilient_parsing:
                return None
            raise no_such_command(ctx, name, list(_MODULES))
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _WORDS_FOR_HELP or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        if not args[1:]:
            ctx.ensure_object(Terminal).show(help_text(ctx))
            ctx.exit()
        return super().resolve_command(ctx, [*args[1:], "--help"])

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{command.name:10}", command.get_short_help_str(66)) for command in commands]
                )


def _remember(ctx: click.Context, parameter: click.Parameter, path: Path | None) -> None:
    """At once, since the configuration gives the language of `--help` and of usage errors."""
    setattr(ctx.ensure_object(Terminal), parameter.name or "", path)


_place = partial(click.option, type=Path, is_eager=True, expose_value=False, callback=_remember)


@click.group("vaultcollab", cls=_Root, add_help_option=False, invoke_without_command=True)
@_place("--config", metavar="FILE")
@_place("--state-dir", metavar="DIR")
@click.version_option(package_name="vaultcollab")
@help_option
@click.pass_context
def root(ctx: click.Context) -> None:
    if ctx.invoked_subcommand is None:
        from vaultcollab.interface.cli.welcome import welcome

        welcome(ctx)
        ctx.exit(UsageError.exit_status)


def run(arguments: list[str]) -> int:
    """People see what happened and what to do, never a traceback."""
    prepare_streams()
    terminal = Terminal(as_json="--json" in arguments)
    try:
        # Without expansion, as click would treat `*` and `%NAME%` in a note's text like a Windows shell.
        status = root.main(
            arguments, "vaultcollab", obj=terminal, standalone_mode=False, windows_expand_args=False
        )
    except click.exceptions.NoArgsIsHelpError as error:
        terminal.complain(help_text(error.ctx))
        return error.exit_code
    except click.UsageError as error:
        return terminal.fail(as_our_own(error))
    except (click.Abort, KeyboardInterrupt):
        return 130
    except Exception as error:
        if os.environ.get("VAULTCOLLAB_DEBUG"):
            raise
        return terminal.fail(
            error if isinstance(error, VaultcollabError) else explain(error, terminal.language)
        )
    finally:
        terminal.close()
    return status if isinstance(status, int) else 0
