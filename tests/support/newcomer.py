"""A new machine with Obsidian, two hosts and a service manager, and a person at its terminal."""

import json
import os
import signal
import sys
from contextlib import ExitStack, closing, contextmanager

import platformdirs

from tests.support.agents import put_on_path
from tests.support.managers import put_manager_on_path
from vaultcollab import Space
from vaultcollab.store import locations

UP, DOWN, ENTER, CTRL_C, CTRL_D = "\x1b[A", "\x1b[B", "\r", "\x03", "\x04"


class Person:
    def __init__(self, process):
        self.process = process
        self.answers = 0

    def sees(self, words):
        self.process.expect_exact(words)

    def answers_to(self, question, keys=""):
        self.sees(question)
        self.process.send(keys + ENTER)
        self.answers += 1

    def is_done(self):
        """Returns the exit status."""
        self.process.read()
        return self.process.wait()


class Machine:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.vault, self.project = folder / "user" / "我的 笔记", folder / "user" / "code"
        (self.vault / ".obsidian").mkdir(parents=True)
        self.project.mkdir()
        self.listing = platformdirs.user_config_path() / "obsidian" / "obsidian.json"
        self.listing.parent.mkdir(parents=True)
        gone = {"path": str(folder / "deleted"), "open": True}
        vaults = {"a1": gone, "b2": {"path": str(self.vault), "ts": 1}, "c3": {"ts": None}}
        self.listing.write_text(json.dumps({"vaults": vaults}))

    def run_setup(self, *flags, cwd=None):
        import pexpect

        environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        process = pexpect.spawn(
            sys.executable,
            ["-m", "vaultcollab", "setup", *flags],
            env=environment,
            cwd=cwd or self.folder / "user",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
            dimensions=(60, 250),
            encoding="utf-8",
            timeout=60,
        )
        self._stack.callback(process.close, force=True)
        return Person(process)

    def space(self):
        return self._stack.enter_context(closing(Space.open()))

    def files(self):
        """All but the state, the logs and what the watcher keeps up to date."""
        state = locations.state_root()
        found = (
            file for file in (self.folder / "user").rglob("*") if file.is_file() and state not in file.parents
        )
        kept_current = (
            "watchdog.log",
            ".watchdog_state.json",
            ".scan_trigger",
            "协作状态.md",
            "Status.md",
            "active.json",
        )
        return {file: file.read_bytes() for file in found if file.name not in kept_current}


@contextmanager
def new_machine(folder, monkeypatch):
    for name in ("VAULTCOLLAB_CONFIG", "VAULTCOLLAB_STATE_DIR"):
        monkeypatch.delenv(name)  # on Linux the usual places follow the home, which is a scratch one
    for name in ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"):  # which `setup` would ask about
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as stack:
        made = Machine(folder, stack)
        for host in ("claude", "codex"):
            put_on_path(made, monkeypatch, host)
        put_manager_on_path(folder / "programs", monkeypatch, "systemctl")
        try:
            yield made
        finally:
            Space.stop_watchers_of()
