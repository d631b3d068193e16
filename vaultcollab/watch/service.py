"""Starting the watcher at login and after a crash, through the system's own service manager."""

import os
import plistlib
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from vaultcollab.config.model import VARIABLE
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.markup import one_line
from vaultcollab.watch import process

_UNIT = """\
[Unit]
Description=vaultcollab watcher

[Service]
ExecStart={command}
Environment={path}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
"""
# Task Scheduler restarts only what failed to launch, so a trigger repeats, and is ignored while it runs.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT5M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


class Definition(NamedTuple):
    manager: str
    file: Path
    text: str
    install: Sequence[Sequence[str]]
    uninstall: Sequence[Sequence[str]]
    encoding: str = "utf-8"


@dataclass(frozen=True)
class ServiceChange:
    manager: str
    file: str
    definition: str
    warnings: list[str]


def define(ctx: Context, platform: str = sys.platform) -> Definition:
    name = f"vaultcollab-{ctx.state.name}"
    return {"win32": _scheduled_task, "darwin": _launch_agent}.get(platform, _user_unit)(ctx, name)


def _user_unit(ctx: Context, name: str) -> Definition:
    def quoted(word: str) -> str:
        return (
            '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
        )

    command = " ".join(quoted(word).replace("$", "$$") for word in ctx.own_command("watch"))
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    systemctl, unit = ("systemctl", "--user"), f"{name}.service"
    return Definition(
        "systemd",
        folder / unit,
        _UNIT.format(command=command, path=quoted(f"PATH={os.environ.get('PATH', os.defpath)}")),
        install=[(*systemctl, "daemon-reload"), (*systemctl, "enable", "--now", unit)],
        uninstall=[(*systemctl, "disable", "--now", unit)],
    )


def _launch_agent(ctx: Context, name: str) -> Definition:
    agent = {
        "Label": name,
        "ProgramArguments": ctx.own_command("watch"),
        "EnvironmentVariables": {"PATH": os.environ.get("PATH", os.defpath)},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
    }
    file = Path.home() / "Library" / "LaunchAgents" / f"{name}.plist"
    load, unload = ([("launchctl", verb, "-w", str(file))] for verb in ("load", "unload"))
    return Definition("launchd", file, plistlib.dumps(agent).decode(), load, unload)


def _scheduled_task(ctx: Context, name: str) -> Definition:
    windowless = Path(sys.executable).with_name("pythonw.exe")
    program, *arguments = ctx.own_command(
        "watch", python=str(windowless) if windowless.exists() else sys.executable
    )
    user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), os.environ.get("USERNAME"))))
    file = ctx.state / f"{name}.xml"
    return Definition(
        "Task Scheduler",
        file,
        _TASK.format(
            user=escape(user), program=escape(program), arguments=escape(subprocess.list2cmdline(arguments))
        ),
        install=[
            ("schtasks", "/Create", "/F", "/TN", name, "/XML", str(file)),
            ("schtasks", "/Run", "/TN", name),
        ],
        uninstall=[("schtasks", "/Delete", "/F", "/TN", name)],
        encoding="utf-16",
    )


def _warnings(ctx: Context, manager: str) -> list[str]:
    names = [name for channel in ctx.config.channels.values() for name in VARIABLE.findall(channel.url)]
    names += [name for wake in ctx.config.wake.values() for name in wake.pass_env]
    key = f"cli.service.variable.{manager.split()[0].lower()}"
    return [ctx.say(key, name=name) for name in dict.fromkeys(names)]


def _run(commands: Sequence[Sequence[str]], definition: Definition, warnings: list[str]) -> None:
    for command in commands:
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=False
            )
            failure = (
                f"{done.returncode} {decode(done.stderr or done.stdout).text}" if done.returncode else ""
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            failure = str(error)
        if failure:
            reason = one_line(failure, 300)
            raise VaultcollabError(
                "service", command=" ".join(command), reason=reason, file=definition.file, notes=warnings
            )


def install(ctx: Context, *, dry_run: bool) -> ServiceChange:
    definition = define(ctx)
    warnings = _warnings(ctx, definition.manager)
    if not dry_run:
        definition.file.parent.mkdir(parents=True, exist_ok=True)
        definition.file.write_text(definition.text, definition.encoding)
        was_running = process.watcher_status(ctx).running
        process.stop(ctx)  # so that the service's own watcher gets the lock
        try:
            _run(definition.install, definition, warnings)
        except VaultcollabError:
            if was_running:
                process.start(ctx)
            raise
    return ServiceChange(definition.manager, str(definition.file), definition.text, warnings)


def uninstall(ctx: Context) -> ServiceChange:
    definition = define(ctx)
    if definition.file.exists():
        try:
            _run(definition.uninstall, definition, [])
        finally:
            definition.file.unlink()
        process.stop(ctx)
    return ServiceChange(definition.manager, str(definition.file), "", [])
