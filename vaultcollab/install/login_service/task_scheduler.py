"""Windows: a scheduled task."""

import os
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from vaultcollab.install.login_service.definition import Definition, ManagerCommand
from vaultcollab.store.context import Context

# Task Scheduler restarts only what failed to launch, so a trigger repeats, and is ignored while it runs.
# That trigger knows nothing of `stop`, so the watcher looks for itself.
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
    <Priority>5</Priority>
    <RestartOnFailure><Interval>PT1M</Interval><Count>3</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""
_WITHOUT_A_WINDOW = (
    "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], creationflags=0x08000000))"
)


def windowless_command(ctx: Context, *arguments: str) -> list[str]:
    """An environment's `pythonw.exe` only starts another Python, and uv's starts one with a console."""
    windowless = Path(sys.base_prefix, "pythonw.exe")
    if _is_made_by_uv(Path(sys.prefix)) and windowless.exists():
        return [str(windowless), "-I", "-c", _WITHOUT_A_WINDOW, *ctx.own_command(*arguments)]
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return ctx.own_command(*arguments, python=str(windowless) if windowless.exists() else sys.executable)


def _is_made_by_uv(environment: Path) -> bool:
    settings = environment / "pyvenv.cfg"
    return settings.exists() and any(line.startswith(b"uv ") for line in settings.read_bytes().splitlines())


def scheduled_task(ctx: Context, name: str) -> Definition:
    program, *arguments = windowless_command(ctx, "watch", "--unless-stopped")
    user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), os.environ.get("USERNAME"))))
    # The Store's Python sees other paths than schtasks.
    file = Path(os.path.realpath(ctx.state), f"{name}.xml")
    return Definition(
        "Task Scheduler",
        file,
        _TASK.format(
            user=escape(user), program=escape(program), arguments=escape(subprocess.list2cmdline(arguments))
        ),
        install=[
            ManagerCommand(("schtasks", "/Create", "/F", "/TN", name, "/XML", str(file))),
            ManagerCommand(("schtasks", "/Run", "/TN", name)),
        ],
        uninstall=[ManagerCommand(("schtasks", "/Delete", "/F", "/TN", name))],
        encoding="utf-16",
    )
