import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.support.home import A, B, eventually, python
from tests.support.needs import PROJECT, WINDOWS
from tests.support.shells import run_hook
from vaultcollab import VaultcollabError
from vaultcollab.agents.hosts import HOSTS

WITH_HOOKS = ["claude", "codex", "gemini", "qwen", "cursor"]


@pytest.fixture
def home(make_home):
    made = make_home("我的 it's home").settle_in()
    made.project = made.folder / "项目 one"
    made.project.mkdir()
    return made


def files_in(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def commands(home, host):
    hooks = json.loads((home.project / HOSTS[host].hooks_file).read_bytes())["hooks"]
    return {
        HOSTS[host].events[event]: (event, entries[0].get("hooks", entries)[0])
        for event, entries in hooks.items()
    }


def fire(home, host, moment, **fields):
    """As the host does: through its shell, with next to no environment."""
    event, hook = commands(home, host)[moment]
    shell = (HOSTS[host].windows_shell or "cmd") if WINDOWS else "sh"
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "PYTHONPATH" or (WINDOWS and "VAULT" not in name)
    }
    given = json.dumps(
        {"hook_event_name": event, "conversation_id" if host == "cursor" else "session_id": "one", **fields}
    )
    done = run_hook(hook, shell, input=given.encode(), env=kept, cwd=home.project)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "null")


@pytest.mark.parametrize("host", WITH_HOOKS)
@pytest.mark.slow
def test_the_commands_that_connect_wrote(home, host):
    home.space.connect(host, B, project=home.project)
    assert fire(home, host, "start") is None
    path = home.space.post("the body", A, to=B, title="标题").path
    answer = fire(home, host, "tool")
    text = (
        answer["additional_context"]
        if host == "cursor"
        else answer["hookSpecificOutput"]["additionalContext"]
    )
    assert path in text and "标题" in text and "the body" not in text
    assert fire(home, host, "stop") is None
    second = home.space.post("more", A, to=B).path
    assert (
        fire(home, host, "stop", **{"loop_count": 1} if host == "cursor" else {"stop_hook_active": True})
        is None
    )
    answer = fire(home, host, "stop")
    text = answer.pop("followup_message" if host == "cursor" else "reason")
    assert answer == {"cursor": {}, "gemini": {"decision": "deny"}}.get(host, {"decision": "block"})
    assert second in text and path not in text


def test_news_is_told_once_for_each_version_and_conversation(home):
    note = home.write("Exchange Log/n.md", "x")
    assert [bool(home.space.hook(B, name, "tool")) for name in ("one", "one", "two")] == [True, False, True]
    home.append(note, "y")
    assert note in home.space.hook(B, "one", "prompt") and home.unread(B) == [note]


@pytest.mark.parametrize("wrong_reader", [{"cursor_version": "2"}, {"agent_id": "sub"}])
def test_mail_is_not_told_to_the_wrong_reader(wrong_reader):
    assert HOSTS["claude"].moment({"hook_event_name": "PostToolUse", **wrong_reader}) is None


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["claude", "--az", B], b"{}"),
        (["nohost", "--as", B], b"{}"),
        ([], b""),
        (["claude", "--as", B], b"\xff["),
    ],
    ids=range(4),
)
def test_it_always_exits_0(home, arguments, stdin):
    assert home.run("hook", *arguments, stdin=stdin).startswith("vaultcollab hook:")


def test_it_exits_0_with_a_broken_configuration(home):
    home.config.write_bytes(b"vault: [")
    assert "not YAML" in home.run("hook", "claude", "--as", B, stdin=b'{"hook_event_name": "Stop"}')


def test_a_conversation_revives_the_watcher_and_then_the_hook_loads_next_to_nothing(home):
    home.configure(autostart=True)
    arguments = ("hook", "codex", "--as", B, "--signals", home.ctx.state)

    def modules(command, event="PostToolUse"):
        given = json.dumps({"hook_event_name": event, "session_id": "s"}).encode()
        done = subprocess.run(
            [sys.executable, "-X", "importtime", *command], input=given, capture_output=True
        )
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}, done.stdout

    try:
        modules(home.command(*arguments)[1:], "SessionStart")
        assert home.space.status().watcher.running
        eventually((home.ctx.state / "heartbeat").exists)
        modules(home.command(*arguments)[1:])
        loaded, printed = modules(home.command(*arguments)[1:])
        baseline, _ = modules(["-c", "import json, runpy"])
        assert loaded - baseline == {
            "vaultcollab",
            "vaultcollab.interface",
            "vaultcollab.interface.hook",
            "vaultcollab.store",
            "vaultcollab.store.signals",
        }
        assert printed == b""
        home.write("Exchange Log/fresh.md", "x")
        eventually(lambda: b"fresh.md" in modules(home.command(*arguments)[1:])[1])
    finally:
        home.space.stop()


@pytest.mark.parametrize("host", HOSTS)
def test_connect_merges_changes_nothing_twice_and_removes_cleanly(home, host):
    theirs = {
        "theme": "暗",
        "mcpServers": {"other": {"command": "x"}},
        "hooks": {e: [{"command": "mine"}] for e in HOSTS[host].events},
    }
    for name in filter(None, (HOSTS[host].hooks_file, HOSTS[host].mcp_file)):
        (home.project / name).parent.mkdir(exist_ok=True)
        text = (
            '# mine\nmodel = "m"\n'
            if name.endswith("toml")
            else json.dumps({"version": 1, **theirs}, indent=2, ensure_ascii=False) + "\n"
        )
        (home.project / name).write_bytes(text.encode())
    before = files_in(home.project)
    assert (
        home.space.connect(host, B, project=home.project, dry_run=True).changes
        and files_in(home.project) == before
    )
    home.space.connect(host, A, project=home.project)
    home.space.connect(host, B, project=home.project)
    connected = b"".join(files_in(home.project).values()).decode()
    assert A not in connected and connected.count("mine") == b"".join(before.values()).count(b"mine")
    assert home.space.connect(host, B, project=home.project).changes == []
    if host == "codex":
        assert (
            tomllib.loads(files_in(home.project)[".codex/config.toml"].decode())["mcp_servers"][
                "vaultcollab"
            ]["args"][-1]
            == B
        )
    home.space.connect(host, B, project=home.project, remove=True)
    assert files_in(home.project) == before


def test_a_skill_that_another_host_shares_stays(home):
    for host in ("codex", "cursor"):
        home.space.connect(host, B, project=home.project)
    home.space.connect("codex", B, project=home.project, remove=True)
    assert ".agents/skills/vaultcollab/SKILL.md" in files_in(home.project)
    home.space.connect("cursor", B, project=home.project, remove=True)
    assert list(home.project.iterdir()) == []


@pytest.mark.parametrize("content", [b"{ // comment }", b"[]", b'{"mcpServers": 1}'], ids=range(3))
def test_a_file_that_cannot_be_parsed_is_left_alone(home, content):
    (home.project / ".mcp.json").write_bytes(content)
    with pytest.raises(VaultcollabError, match="nothing was changed"):
        home.space.connect("claude", B, project=home.project)
    assert files_in(home.project) == {".mcp.json": content}


def test_the_skills_are_valid(home):
    home.space.connect("claude", B, project=home.project)
    folders = (PROJECT / "templates/en", PROJECT / "templates/zh", home.project / ".claude/skills")
    script = (
        "import sys, skills_ref as s, pathlib; print([s.validate(pathlib.Path(f)) for f in sys.argv[1:]])"
    )
    command = python(script, *(folder / "vaultcollab" for folder in folders))
    assert subprocess.check_output(command, env={**os.environ, "PYTHONUTF8": "1"}).strip() == b"[[], [], []]"
