"""Stand-ins for agents: short scripts that the watcher really starts."""

import threading

from tests.support.home import B, python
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


def run_once(home, agent=B):
    """Returns whether the agent was woken."""
    home.told()
    before = len(home.events("run"))
    wake_once(home.ctx, agent, threading.Event())
    return len(home.events("run")) > before
