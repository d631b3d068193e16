"""The command line. Each command's module loads only when that command runs."""

import os
import re
from importlib import import_module
from pathlib import Path

import click

from vaultcollab.doors.cli.terminal import Terminal, prepare_streams
from vaultcollab.errors import UsageError, VaultcollabError, explain
from vaultcollab.words import did_you_mean

SECTIONS = {
    "Getting started": {
        "demo": "setup",
        "init": "setup",
        "watch": "watcher",
        "pair": "pairing",
        "channel": "channels",
        "connect": "hosts",
        "snippet": "setup",
        "completion": "setup",
    },
    "For the person": {
        "check": "checking",
        **dict.fromkeys(("todo", "answer", "pause", "resume"), "decisions"),
    },
    "Mail": dict.fromkeys(("inbox", "read", "ack", "post", "wait"), "mail"),
    "Work": {"task": "tasks", "review": "reviews", "ask": "decisions"},
    "Running": dict.fromkeys(("status", "doctor", "history", "start", "stop", "service"), "watcher"),
    "For agent hosts": {"hook": "hosts", "mcp": "hosts"},
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}
_ALIASES = {"看看任务": "check", "协作空间": "check", "待办": "todo"}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = _ALIASES.get(cmd_name, cmd_name)
        if name not in _MODULES:
            if ctx.resilient_parsing:
                return None
            raise UsageError("usage.command", name=name, nearest=did_you_mean(name, list(_MODULES)))
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{command.name:10}", command.get_short_help_str(66)) for command in commands]
                )


@click.group("vaultcollab", cls=_Root)
@click.option(
    "--config",
    type=Path,
    metavar="FILE",
    help="The configuration. Default: VAULTCOLLAB_CONFIG, else your configuration folder.",
)
@click.option(
    "--state-dir",
    type=Path,
    metavar="DIR",
    help="The journal and locks. Default: VAULTCOLLAB_STATE_DIR, else your state folder.",
)
@click.version_option(package_name="vaultcollab")
@click.pass_context
def root(ctx: click.Context, config: Path | None, state_dir: Path | None) -> None:
    """Inboxes, receipts, tasks and phone pushes for AI agents that share an Obsidian vault."""
    terminal = ctx.ensure_object(Terminal)
    terminal.config, terminal.state_dir = config, state_dir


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
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "vaultcollab"
        reason = re.sub(r"\w+://\S+", "URL", error.format_message())  # it may be a channel's
        reason = re.sub(r"\w+:[\w-]{16,}|tk_\w+", "TOKEN", reason)
        return terminal.fail(UsageError("usage", reason=reason, command=command))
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
