"""macOS: a launch agent."""

import os
import plistlib
from pathlib import Path

from vaultcollab.context import Context
from vaultcollab.startup.definition import Definition


def launch_agent(ctx: Context, name: str) -> Definition:
    agent = {
        "Label": name,
        "ProgramArguments": ctx.own_command("watch"),
        "EnvironmentVariables": {"PATH": os.environ.get("PATH", os.defpath)},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    file = Path.home() / "Library" / "LaunchAgents" / f"{name}.plist"
    load, unload = ([("launchctl", verb, "-w", str(file))] for verb in ("load", "unload"))
    return Definition(
        "launchd",
        file,
        plistlib.dumps(agent).decode(),
        load,
        unload,
        path_pattern=r"<key>PATH</key>\s*<string>(.*)</string>",
    )
