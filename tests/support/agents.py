"""Stand-ins for agents: short scripts that the watcher really starts."""

import os
import threading

from tests.support.home import B, python
from tests.support.needs import WINDOWS
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.waker import wake_once

PRELUDE = """
import json, os, pathlib, subprocess, sys, time
from vaultcollab import Space
notice, env, folder = sys.stdin.buffer.read().decode(), os.environ, pathlib.Path(sys.argv[1])
me, task, token = env["VAULTCOLLAB_AGENT"], env.get("VAULTCOLLAB_TASK"), env.get("VAULTCOLLAB_TOKEN")
space = Space.open()
sys.stdout.reconfigure(encoding="utf-8")  # as real hosts write, on Windows too
"""


def stand_in(home, script, **settings):
    return {"command": python(PRELUDE + script, home.folder), "pass_env": ["PYTHONPATH", "WINE*"], **settings}


def by_recipe(home, host, script, **settings):
    """The recipe's arguments follow the script's own. It has opened no space, and so used no tool."""
    project = home.folder / "project"
    project.mkdir(exist_ok=True)
    home.space.connect(host, B, project=project)
    version = f"import sys\nif '--version' in sys.argv: sys.exit(print('{HOSTS[host].tried_version}'))\n"
    command = python(version + PRELUDE.replace("space = Space.open()", "") + script, home.folder)
    return {**stand_in(home, ""), "command": command, "host": host, "cwd": str(project), **settings}


def put_on_path(home, monkeypatch, host, version=None):
    """A program of that name, which only says its version."""
    folder, line = home.folder / "programs", f"echo {version or HOSTS[host].tried_version}\n"
    folder.mkdir(exist_ok=True)
    file = folder / (f"{host}.cmd" if WINDOWS else host)
    file.write_text(f"@{line}" if WINDOWS else f"#!/bin/sh\n{line}")
    file.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def run_once(home, agent=B):
    """Returns whether the agent was woken."""
    home.told()
    before = len(home.events("run"))
    wake_once(home.ctx, agent, threading.Event())
    return len(home.events("run")) > before
