"""Windows: a scheduled task."""

import os
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

from vaultcollab.context import Context
from vaultcollab.startup.definition import Definition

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


def scheduled_task(ctx: Context, name: str) -> Definition:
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
