"""macOS: a launch agent."""

import os
import plistlib
import sys
from pathlib import Path

import psutil

from vaultcollab.install.login_service.definition import Definition, ManagerCommand
from vaultcollab.store.context import Context
from vaultcollab.words import Phrase

# macOS guards these for each program, and a launch agent does not inherit the terminal's permission.
_GUARDED = (
    "Desktop",
    "Documents",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "/Volumes",
)


def launch_agent(ctx: Context, name: str) -> Definition:
    agent = {
        "Label": name,
        "ProgramArguments": ctx.own_command("watch"),
        "EnvironmentVariables": {"PATH": os.environ.get("PATH", os.defpath)},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ProcessType": "Interactive",  # any other is throttled, and so are the agents that it starts
    }
    file = Path.home() / "Library" / "LaunchAgents" / f"{name}.plist"
    domain = f"gui/{os.getuid() if sys.platform != 'win32' else 0}"
    # It fails if the job is not loaded.
    boot_out = ManagerCommand(("launchctl", "bootout", f"{domain}/{name}"), may_fail=True)
    # `unload -w` may have disabled it for good.
    enable = ManagerCommand(("launchctl", "enable", f"{domain}/{name}"))
    # It fails until the old job has gone.
    bootstrap = ManagerCommand(("launchctl", "bootstrap", domain, str(file)), tries=5)
    return Definition(
        "launchd",
        file,
        plistlib.dumps(agent).decode(),
        install=[boot_out, enable, bootstrap],
        uninstall=[boot_out],
        halt=[boot_out],
        path_pattern=r"<key>PATH</key>\s*<string>(.*)</string>",
        warnings=_lack_of_permission(ctx.config.vault),
    )


def _lack_of_permission(vault: Path) -> list[Phrase]:
    home = Path(os.path.realpath(Path.home()))
    guarded = (home / name for name in _GUARDED if vault.is_relative_to(home / name))
    # A framework build runs another file than `sys.executable`.
    return [Phrase("cli.service.permission", folder=each, python=psutil.Process().exe()) for each in guarded]
