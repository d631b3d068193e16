"""A person's machine with real hosts on it. Everything is set up through the installed command."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

from tests.support.git import Repository
from tests.support.home import eventually
from tests.support.hosts.isolation import is_isolated
from tests.support.hosts.programs import PROGRAMS
from vaultcollab import Space
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.processes import is_alive
from vaultcollab.store import signals


def installed_copy(name):
    folder = os.environ.get("VAULTCOLLAB_TEST_HOSTS")
    file = Path(folder or "", name, "node_modules/.bin", name)
    return file if folder and file.exists() else None


class Desk:
    def __init__(self, folder, monkeypatch):
        assert is_isolated()
        self.folder, self.set_variable = folder, monkeypatch.setenv
        self.home, self.programs = Path.home(), folder / "bin"
        self.project = self.home / "项目 one"
        for each in (self.project, self.programs, folder / "tmp"):
            each.mkdir(parents=True)
        for tool in (
            "sh",
            "bash",
            "env",
            "tmux",
            "touch",
            "git",
            "ps",
            "pgrep",
            "uname",
            "dirname",
            "sed",
            "cat",
        ):
            (self.programs / tool).symlink_to(f"/usr/bin/{tool}")  # and no agent program of this machine
        node = Path(os.environ["VAULTCOLLAB_TEST_HOSTS"], "node/bin")
        (self.programs / "vaultcollab").symlink_to(Path(sys.executable).with_name("vaultcollab"))
        variables = {"PATH": f"{self.programs}:{node}", "TMPDIR": folder / "tmp", "SHELL": "/bin/bash"}
        for name, value in {**variables, "TERM": "xterm-256color"}.items():
            self.set_variable(name, str(value))
        self.run("init", self.home / "笔记 (mine)", "--language", "en")

    def run(self, *arguments, status=0):
        done = subprocess.run(
            ["vaultcollab", *arguments],
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        self.space = Space.open()  # with the configuration as it now is
        return done.stdout + done.stderr

    def make_repository(self, files, root=None):
        return Repository.made_at(root or self.project, {"README.md": "Books\n", **files})

    def worktree_of(self, task):
        return Path(self.space.task_show(task).worktree)

    def hook_calls_naming(self, agent, note):
        """How often a hook has told of a tool call with that name in it."""
        return len(signals.tool_calls_naming(str(self.space._ctx.state), agent, note))

    def install(self, name, subscription=False):
        (self.programs / name).symlink_to(installed_copy(name))
        program = PROGRAMS[name](self.home, self.project)
        program.variables = program.subscribe() if subscription else program.log_in()
        for variable, value in program.variables.items():
            self.set_variable(variable, value)
        return program

    def connect(self, name, agent, *flags, server_delay=0, project=None, subscription=False):
        """Takes the variables that are offered, and gives the trust that is asked for."""
        program = self.install(name, subscription)
        command = ("connect", name, "--as", agent, "--project", project or self.project)
        said = self.run(*command, "--wake", *flags)
        if offered := re.search(r"(?m)^  (--pass-env .*)", said):
            said = self.run(*command, *shlex.split(offered[1]))
        if server_delay:
            self.delay_server(name, server_delay)
        if elsewhere := re.search("“This folder” below is (.*)", said):
            program.project = Path(elsewhere[1])
        program.trust(said)
        return program

    def delay_server(self, name, seconds):
        """Our MCP server then starts as late as on a busy machine."""
        file = self.project / HOSTS[name].mcp_file
        late = f"import runpy, time; time.sleep({seconds}); runpy.run_module('vaultcollab', None, '__main__')"
        text, count = re.subn(r'"-m",\s*"vaultcollab"', f'"-c", "{late}"', file.read_text())
        assert count == 1
        file.write_text(text)

    def start_watcher(self):
        self.run("start")
        eventually((self.space._ctx.state / "heartbeat").exists)

    def post(self, title, to):
        return self.space.post("Please look.", "user", to=to, title=title).path

    def runs(self):
        return [event for event in self.space.history(limit=1000).events if event.kind == "run_ended"]

    def decisions_about(self, task):
        return [decision for decision in self.space.todo().decisions if decision.task == task]

    def problems(self):
        done = subprocess.run(["vaultcollab", "doctor", "--json"], capture_output=True)
        return {problem["code"] for problem in json.loads(done.stdout)["problems"]}

    def tmux(self, *arguments):
        command = ["tmux", "-f", "/dev/null", "-S", "tmux.socket", *arguments]
        return subprocess.run(command, cwd=self.project, capture_output=True, text=True).stdout

    def open_chat(self, program):
        self.tmux("new-session", "-d", "-x", "150", "-y", "50", program.chat_command)
        self.await_screen(program.when_ready)
        self.type("hello")
        program.prompted()
        program.await_our_tools()  # a chat takes a prompt before its servers have started
        program.say("Hello to you.")
        self.await_screen("Hello to you.")

    def chat_is_open(self, agent):
        return any(is_alive(chat.pid, chat.started) for chat in self.space._ctx.journal.open_chats.of(agent))

    def await_screen(self, words):
        eventually(lambda: words in self.tmux("capture-pane", "-p"), 90)

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.await_screen(text)
        time.sleep(1)  # or the next key is taken for part of a paste
        self.tmux("send-keys", "Enter")


def claim_in(conversation):
    """The id and the token in its latest notice."""
    return re.findall(r"The (?:task|review) (\S+) is claimed for you, with the token (\w+)", conversation)[-1]


def await_runs(desk, count):
    eventually(lambda: len(desk.runs()) >= count, 120)
