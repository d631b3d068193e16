import json
import os
import sys
import tomllib

import pytest

from tests.support.agents import put_on_path
from tests.support.home import A, B
from tests.support.needs import posix_only
from vaultcollab import UsageError
from vaultcollab.format.config.model import WakeHost
from vaultcollab.install.login_service import define


@pytest.fixture
def project(home, monkeypatch):
    for host in WakeHost:
        put_on_path(home, monkeypatch, host)
    (folder := home.folder / "项目 one").mkdir()
    return folder


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def add_to_config(home, text):
    home.config.write_bytes(home.config.read_bytes() + text.encode())
    home.reopen()


def problems(home):
    return {problem.code: problem for problem in home.space.doctor().problems}


@pytest.mark.parametrize("host", WakeHost)
def test_it_sets_waking_up_once_and_takes_it_out_again(home, project, host):
    before = home.ctx.config
    assert home.space.connect(host, B, project=project, wake=True, dry_run=True).changes
    assert (home.ctx.config, files_in(project)) == (before, {})
    home.space.connect(host, B, project=project, wake=True)
    wake = home.ctx.config.wake[B]
    assert (wake.host, wake.command, wake.cwd) == (host, (host,), str(project))
    again = home.space.connect(host, B, project=project)
    assert (again.changes, again.wake) == ([], True)
    home.space.connect(host, B, project=project, remove=True)
    assert (home.ctx.config._replace(projects={}), files_in(project)) == (before, {})


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_each_choice_can_be_taken_back_alone(home, project, host):
    home.space.connect(host, B, project=project)
    plain = files_in(project)
    home.space.connect(host, B, project=project, wake=True, ask_phone=True)
    assert home.space.connect(host, B, project=project, wake=False).ask_phone
    home.space.connect(host, B, project=project, ask_phone=False)
    assert files_in(project) == plain


def test_the_start_up_time_that_the_person_gave_codex_stays(home, project):
    file = project / ".codex/config.toml"
    file.parent.mkdir()
    file.write_text("[mcp_servers.vaultcollab]\nstartup_timeout_sec = 300\n")
    home.space.connect("codex", B, project=project, wake=True)
    assert (
        tomllib.loads(file.read_bytes().decode())["mcp_servers"]["vaultcollab"]["startup_timeout_sec"] == 300
    )


def test_it_says_what_the_agent_may_do_and_gives_no_trust(home, project):
    said = home.call("connect", "codex", "--as", B, "--project", project, "--wake")
    assert f"it may edit {project} and use vaultcollab" in said
    assert "trust the project when it asks" in said
    assert not os.path.exists(os.path.expanduser("~/.codex"))


def test_a_command_written_by_hand_comes_back(home, project):
    add_to_config(home, "# mine\nwake:\n  agent b:\n    command: [my-script, -x]  # tuned\n    timeout: 5m\n")
    before = home.ctx.config.wake
    home.space.connect("claude", B, project=project)
    home.space.connect("claude", B, project=project, remove=True)
    assert home.ctx.config.wake == before
    assert "your own command (my-script" in "".join(
        home.space.connect("claude", B, project=project, wake=True).steps
    )
    assert home.ctx.config.wake[B].timeout == 300
    home.space.connect("codex", B, project=project, wake=True)
    home.space.connect("codex", B, project=project, remove=True)
    assert home.ctx.config.wake == before
    assert b"# tuned" in home.config.read_bytes()


@pytest.mark.parametrize("command", ["[mine, -x]", "\n      - mine\n      - -x"], ids=["in a line", "listed"])
def test_a_comment_below_the_entry_stays_above_the_next(home, project, command):
    add_to_config(
        home, f"wake:\n  {B}:\n    command: {command}\n  # the other\n  {A}:\n    command: [other]\n"
    )
    for choice in ("wake", "remove"):
        home.space.connect("claude", B, project=project, **{choice: True})
    assert f"# the other\n  {A}:" in home.config.read_text("utf-8")


def test_a_dry_run_names_the_agent_that_would_lose_its_host(home, project):
    home.space.connect("claude", A, project=project, wake=True)
    steps = home.space.connect("claude", B, project=project, remove=True, dry_run=True).steps
    assert steps[0] == f"This host was connected as {A} here."
    assert steps[1].startswith(f"{A} would no longer be woken")


def test_another_agent_in_the_same_folder_takes_the_host_over(home, project):
    home.space.connect("claude", A, project=project, wake=True)
    home.space.connect("claude", B, project=project, wake=True)
    assert list(home.ctx.config.wake) == [B]


def test_keys_and_proxies_are_offered_by_name_alone(home, project, monkeypatch):
    for name in ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("ANTHROPIC_API_KEY", "HTTPS_PROXY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "the-value")
    offered = home.space.connect("claude", B, project=project, wake=True)
    assert offered.offered_env == ["ANTHROPIC_API_KEY", "HTTPS_PROXY"]
    assert home.ctx.config.wake[B].pass_env == ()
    taken = home.space.connect("claude", B, project=project, wake=True, offer=lambda names: True)
    assert taken.offered_env == []
    assert home.ctx.config.wake[B].pass_env == ("ANTHROPIC_API_KEY", "HTTPS_PROXY")
    assert "the-value" not in f"{offered} {home.config.read_bytes()}"


@pytest.mark.parametrize(
    ("host", "choices", "words"),
    [
        ("cursor", {"wake": True}, "No way of waking Cursor"),
        ("gemini", {"ask_phone": True}, "is for claude and codex"),
        ("claude", {"pass_env": ["KEY"]}, "Add --wake"),
        ("claude", {"wake": True, "pass_env": ["KEY=value"]}, "without its value"),
    ],
    ids=range(4),
)
def test_what_cannot_work_is_refused_and_nothing_is_written(home, project, host, choices, words):
    with pytest.raises(UsageError, match=words):
        home.space.connect(host, B, project=project, **choices)
    assert (home.ctx.config.wake, files_in(project)) == ({}, {})


def test_a_missing_host_is_named(home):
    with pytest.raises(UsageError, match="`claude` is not on the PATH"):
        home.space.connect("claude", B, project=home.folder, wake=True)


@pytest.mark.parametrize(
    ("version", "words", "fault"),
    [
        ("1.0.3", "is version 1.0.3", "host_version"),
        ("9.0.0", "is version 9.0.0", None),
        ("no", "says: no", "host_broken"),
    ],
)
def test_an_unknown_version_is_named(home, project, monkeypatch, version, words, fault):
    put_on_path(home, monkeypatch, "claude", version)
    assert words in home.space.connect("claude", B, project=project, wake=True).steps[-1]
    assert [code for code in problems(home) if code.startswith("host_")] == ([fault] if fault else [])


@pytest.mark.parametrize(
    ("rules", "is_trusted"),
    [
        ({".": "TRUST_FOLDER"}, True),
        ({"../other": "TRUST_PARENT"}, True),
        ({"..": "TRUST_FOLDER", ".": "DO_NOT_TRUST"}, False),
        ({}, False),
    ],
)
def test_doctor_reads_the_trust_that_gemini_has(home, project, tmp_path, rules, is_trusted):
    home.space.connect("gemini", B, project=project)
    (file := tmp_path / "user/.gemini/trustedFolders.json").parent.mkdir(parents=True)
    file.write_text(json.dumps({os.path.normpath(project / folder): rule for folder, rule in rules.items()}))
    assert ("untrusted" not in problems(home)) == is_trusted


@pytest.mark.parametrize(("wake", "code"), [(True, "project_missing"), (False, "hooks_outdated")])
def test_a_project_that_is_gone_is_named_and_can_be_removed(home, project, wake, code):
    home.space.connect("claude", B, project=project, wake=wake)
    project.rename(project.with_name("moved"))
    assert [each.code for each in home.space.doctor().problems if each.path == str(project)] == [code]
    home.space.connect("claude", B, project=project, remove=True)
    assert code not in problems(home)
    assert not project.exists()


def test_connecting_in_its_new_place_forgets_a_project_that_has_moved(home, project):
    home.space.connect("claude", B, project=project, wake=True)
    moved = project.rename(project.with_name("moved"))
    home.space.connect("claude", B, project=moved, wake=True)
    assert [each.project for each in home.space.connections()] == [str(moved)]


def test_doctor_finds_a_hook_line_from_another_python(home, project):
    home.space.connect("claude", B, project=project)
    file = project / ".claude/settings.json"
    file.write_bytes(file.read_bytes().replace(os.path.basename(sys.executable).encode(), b"older"))
    assert "another Python" in problems(home)["hooks_outdated"].message


@posix_only
def test_doctor_finds_a_host_that_the_service_cannot_find(home, project, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("PATH", str(project))
        service = define(home.ctx)
    service.file.parent.mkdir(parents=True)
    service.file.write_text(service.text)
    home.space.connect("claude", B, project=project, wake=True)
    assert "not on that of the watcher or its service" in problems(home)["wake_command"].message


@posix_only
def test_doctor_finds_a_variable_that_the_running_watcher_lacks(home, project, monkeypatch):
    with home.watching():
        monkeypatch.setenv("ANTHROPIC_API_KEY", "set later")
        home.space.connect("claude", B, project=project, wake=True, pass_env=["ANTHROPIC_API_KEY"])
        assert "ANTHROPIC_API_KEY" in problems(home)["wake_variables"].message
