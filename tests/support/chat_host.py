"""A stand-in for a host's open chat: a process of that name, which runs the hook when the test says."""

import json
import subprocess
import sys
from contextlib import contextmanager

from tests.support.home import B

_SCRIPT = """
import json, subprocess, sys
for line in sys.stdin:
    command, given = json.loads(line)
    done = subprocess.run(command, input=json.dumps(given).encode(), capture_output=True)
    print(json.dumps([done.returncode, (done.stdout + done.stderr).decode()]), flush=True)
"""


class ChatHost:
    def __init__(self, home, process):
        self._process = process
        self._hook = home.command("hook", "claude", "--as", B, "--signals", home.ctx.state)

    def begin(self, event, *flags):
        given = {"hook_event_name": event, "session_id": "chat-one"}
        print(json.dumps([[*self._hook, *flags], given]), file=self._process.stdin, flush=True)

    def result(self):
        """The hook's exit status, and what it printed."""
        return json.loads(self._process.stdout.readline())

    def fire(self, event):
        self.begin(event)
        return self.result()[1]

    def close(self):
        self._process.stdin.close()
        self._process.wait()


@contextmanager
def chat_host(home, *arguments):
    (script := home.folder / "claude.py").write_text(_SCRIPT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, script, *arguments], text=True, **pipes) as process:
        try:
            yield ChatHost(home, process)
        finally:
            process.kill()
