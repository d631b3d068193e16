import os
import plistlib
import shlex
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from vaultcollab.startup.service import define


def test_each_definition_carries_the_whole_command(make_home):
    home = make_home("100% 我的 & $HOME")
    command = home.command("watch")
    start = next(line for line in define(home.ctx, "linux").text.split("\n") if line.startswith("ExecStart="))
    assert shlex.split(start.partition("=")[2].replace("%%", "%").replace("$$", "$")) == command
    assert plistlib.loads(define(home.ctx, "darwin").text.encode())["ProgramArguments"] == command
    task = ElementTree.fromstring(define(home.ctx, "win32").text.encode("utf-16"))
    assert (
        f'"{home.config}"' in task.findtext(".//{*}Arguments")
        and task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for systemctl")
def test_install_and_uninstall_drive_the_manager_and_warn_of_variables(home):
    home.configure(channels={"phone": "${WECOM_URL}"})
    stand_in = home.folder / "systemctl"
    stand_in.write_text(f'#!/bin/sh\necho "$2" >> "{home.folder}/calls"\n')
    stand_in.chmod(0o755)
    env = {"PATH": f"{home.folder}{os.pathsep}{os.environ['PATH']}"}
    installed = home.run("service", "install", "--json", env=env)
    assert (
        "WECOM_URL" in installed["warnings"][0]
        and "Restart=on-failure" in Path(installed["file"]).read_text()
    )
    home.run("service", "uninstall", env=env)
    assert (home.folder / "calls").read_text().split() == ["daemon-reload", "enable", "disable"]
    assert not Path(installed["file"]).exists()
