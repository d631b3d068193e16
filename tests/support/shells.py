"""Running a line as a host does. Away from Windows, bash stands for Git Bash."""

import os
import subprocess

import pytest

from tests.support.needs import UNDER_WINE, WINDOWS, program

_QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


def run_line(line, shell, env=os.environ, **options):
    if shell == "cmd" and not WINDOWS:
        pytest.skip("cmd is part of Windows")
    if shell != "cmd" and UNDER_WINE:
        pytest.skip("Wine has neither Git Bash nor PowerShell")
    if shell == "PowerShell":
        line = [program("powershell" if WINDOWS else "pwsh"), "-NoProfile", "-Command", line]
    elif shell != "cmd":
        line = [program("bash" if shell == "Git Bash" else shell), "-c", line]
    return subprocess.run(line, shell=shell == "cmd", capture_output=True, env={**env, **_QUIET}, **options)


def run_hook(hook, shell, **options):
    if "args" in hook:
        return subprocess.run([hook["command"], *hook["args"]], capture_output=True, **options)
    return run_line(hook["command"], shell, **options)
