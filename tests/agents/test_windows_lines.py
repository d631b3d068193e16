"""What is written for Windows, run in real shells. cmd takes its turn where the tests run on Windows."""

import json
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.agents import put_on_path
from tests.support.home import A, B
from tests.support.needs import WINDOWS
from tests.support.shells import run_hook, run_line
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Installation, Launch
from vaultcollab.agents.hosts.settings import is_our_hook
from vaultcollab.extras import command_to_add
from vaultcollab.format import shells
from vaultcollab.format.shells import Shell, command_line
from vaultcollab.store.context import Context

SHELLS = [Shell.CMD, Shell.POWERSHELL, Shell.GIT_BASH]  # Wine runs a test's first case, and has only cmd
EVERY_SIGN = "张 三 it's $HOME $(x) & [1] (x86) `n ^;,#!‘“"
ECHO = "import json, sys; print(json.dumps([sys.stdin.read(), *sys.argv[1:]])); sys.exit(int(sys.argv[1]))"


@pytest.fixture(autouse=True)
def on_windows(monkeypatch):
    monkeypatch.setattr(shells, "sys", type("sys", (), {"platform": "win32"}))


def python_in(folder):
    """This Python with its packages, by another path. On Windows that would take a whole copy."""
    if WINDOWS:
        return sys.executable
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "env").symlink_to(sys.prefix)
    return str(folder / "env" / Path(sys.executable).relative_to(sys.prefix))


@pytest.fixture
def home(make_home, monkeypatch):
    made = make_home(EVERY_SIGN).settle_in()
    python = python_in(made.folder)
    monkeypatch.setattr(sys, "executable", python)
    monkeypatch.setitem(Context.own_command.__kwdefaults__, "python", python)
    made.project = made.folder / "项目 one"
    made.project.mkdir()
    return made


def hooks_of(home, host):
    hooks = json.loads((home.project / HOSTS[host].hooks_file).read_bytes())["hooks"]
    return {
        event: [hook for entry in entries for hook in entry.get("hooks", [entry])]
        for event, entries in hooks.items()
    }


def problems(home):
    return [each.message for each in home.space.doctor().problems if each.code == "hooks_outdated"]


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("folder", ["张三", "Program Files", EVERY_SIGN], ids=range(3))
def test_one_line_keeps_its_words_its_input_and_its_failure_in_every_shell(tmp_path, shell, folder):
    (script := tmp_path / "echo.py").write_text(ECHO)
    python = python_in(tmp_path / folder)
    for status, words in enumerate((["Agent A", "7d", "a>=1,<2", "it's"], [folder, "$bot", "R&D's$x"])):
        line = command_line([python, str(script), str(status), *words])
        done = run_line(line, shell, input=b"given")
        assert (done.returncode, done.stderr) == (status, b""), line
        assert json.loads(done.stdout) == ["given", str(status), *words]


def test_a_line_is_plain_where_it_can_be():
    words = [r"C:\Users\张三\python.exe", "--config", r"C:\My Notes\c.yaml"]
    assert command_line(words) == 'C:/Users/张三/python.exe --config "C:/My Notes/c.yaml"'


def test_cmd_gets_a_quoted_program_and_nothing_else_to_run():
    line = command_line([r"C:\Program Files\R&D's $x\python.exe", "a|b"])
    swallowed, command = re.fullmatch(r'((?:"[^"]*"|[^"&|<>^])*)& (.*)', line).groups()
    assert swallowed.startswith("set _=")
    assert command == r'''"C:\Program Files\R&D's $x\python.exe" "a|b"'''


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "shell"),
    [
        *(("codex", shell) for shell in SHELLS),
        *((host, Shell.POWERSHELL) for host in ("gemini", "qwen", "cursor")),
    ],
)
def test_a_hook_tells_of_mail_from_a_folder_with_every_sign(home, host, shell):
    home.space.connect(host, B, project=home.project)
    home.space.post("the body", A, to=B, title="标题")
    event = next(event for event, moment in HOSTS[host].events.items() if moment == "tool")
    done = run_hook(
        hooks_of(home, host)[event][0], shell, input=json.dumps({"hook_event_name": event}).encode()
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert "标题" in str(json.loads(done.stdout))


def test_claudes_hooks_pass_through_no_shell(home, monkeypatch, tmp_path):
    put_on_path(SimpleNamespace(folder=tmp_path), monkeypatch, "claude")  # a `;` would split Windows' PATH
    home.space.connect("claude", B, project=home.project, wake=True, ask_phone=True)
    words = home.command("hook", "claude", "--as", B, "--signals", home.ctx.state)
    stop = [[hook["command"], *hook["args"]] for hook in hooks_of(home, "claude")["Stop"]]
    assert stop == [words, [*words, "--listen"]]
    again = home.space.connect("claude", B, project=home.project)
    assert (again.changes, again.ask_phone, problems(home)) == ([], True, [])


def test_claudes_powershell_tool_is_allowed_what_bash_is():
    arguments = HOSTS["claude"].run_arguments(Launch("id", False, Path("notice"), 60))
    rules = arguments[arguments.index("--allowedTools") + 1].split(",")
    for_bash = [rule.replace("Bash", "PowerShell") for rule in rules if rule.startswith("Bash(")]
    assert "PowerShell(vaultcollab task:*)" in for_bash
    assert [rule for rule in rules if rule.startswith("PowerShell")] == for_bash


@pytest.mark.parametrize("renewed", [True, False])
@pytest.mark.parametrize(("host", "shell"), [("claude", Shell.GIT_BASH), ("codex", Shell.CMD)])
def test_a_line_for_one_shell_is_renewed_and_removed(home, host, shell, renewed):
    """As earlier releases wrote it."""
    home.space.connect(host, B, project=home.project)
    file, now = home.project / HOSTS[host].hooks_file, hooks_of(home, host)
    line = command_line(home.command("hook", host, "--as", B, "--signals", home.ctx.state), shell)
    entry = {"matcher": "*", "hooks": [{"type": "command", "command": line, "timeout": 30}]}
    file.write_text(json.dumps({"hooks": {event: [entry] for event in now}}))
    if renewed:
        (problem,) = problems(home)
        assert "out of date" in problem
        home.space.connect(host, B, project=home.project)
        assert (hooks_of(home, host), problems(home)) == (now, [])
    home.space.connect(host, B, project=home.project, remove=True)
    assert list(home.project.iterdir()) == []


@pytest.mark.parametrize(
    "line",
    [
        r'"C:\Program Files\python.exe" -P -m vaultcollab --config C:\c.yaml hook codex --as "Agent B"',
        "'C:/Users/张三/python.exe' -P -m vaultcollab --config C:/c.yaml hook claude --as '甲'",
        r"& 'C:\python.exe' '-P' '-m' 'vaultcollab' 'hook' 'gemini' '--as' 'B' '--signals' 'C:\s'",
    ],
    ids=range(3),
)
def test_the_lines_of_earlier_releases_are_known_as_ours(line):
    assert is_our_hook({"command": line})


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_the_skill_spells_the_command_for_each_shell(home, shell):
    home.space.connect("codex", B, project=home.project)
    skill = (home.project / ".agents/skills/vaultcollab/SKILL.md").read_text("utf-8")
    spellings = dict(re.findall(r"(?m)^  - (.*?): `(.*)`$", skill))
    done = run_line(f'{spellings[shell]} inbox --as "{B}" --json', shell)
    assert json.loads(done.stdout)["agent"] == B


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_openclaw_is_registered_by_a_line_with_nothing_for_a_shell_to_read(tmp_path, shell):
    server = [rf"C:\{EVERY_SIGN}\python.exe", "--as", "100% 😀"]
    (step,) = HOSTS["openclaw"].steps_to_connect(Installation([], server, tmp_path, tmp_path))
    (script := tmp_path / "echo.py").write_text(ECHO)
    line = step.values["register"].replace("openclaw", command_line([sys.executable, str(script), "0"]), 1)
    *_, key, value = json.loads(run_line(line, shell, input=b"").stdout)
    entry = json.loads(re.sub("(command|args):", r'"\1":', value).replace("'", '"'))
    assert key == "mcp.servers.vaultcollab"
    assert entry == {"command": server[0].replace("\\", "/"), "args": server[1:]}


@pytest.mark.slow
@pytest.mark.skipif(WINDOWS, reason="its stand-in for Python is a script of sh")
def test_the_command_that_adds_an_extra_runs_in_powershell(tmp_path, monkeypatch):
    (python := tmp_path / "Program Files/python").parent.mkdir()
    python.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", os.fspath(python))
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name)
    monkeypatch.setattr(sys, "prefix", os.fspath(tmp_path))
    printed = run_line(command_to_add("mcp"), Shell.POWERSHELL).stdout.decode().split()
    assert printed[:4] == ["-m", "pip", "install", "mcp<3,>=2.4"]
