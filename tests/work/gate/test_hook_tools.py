"""The gate beside the real husky, lefthook and pre-commit, and after one of them has displaced it."""

import json
import os
import sys
from importlib.util import find_spec

import pytest

from tests.support import released
from tests.support.home import eventually
from tests.support.needs import absent, node_program, posix_only, program
from tests.support.reviews import signed
from vaultcollab.work.pins import git

pytestmark = [posix_only, pytest.mark.slow]

HOOKS = ("pre-commit", "pre-push")


def husky():
    files = {f".husky/{name}": f"echo {name} >>.git/ran\n" for name in HOOKS}
    files["package.json"] = json.dumps({"scripts": {"prepare": node_program("husky")}})
    return files, (program("npm"), "install", "--offline", "--no-audit", "--no-package-lock")


def lefthook():
    settings = {name: {"jobs": [{"run": f"echo {name} >>.git/ran"}]} for name in HOOKS}
    return {"lefthook.yml": json.dumps(settings)}, (node_program("lefthook"), "install")


def pre_commit():
    find_spec("pre_commit") or absent("pre-commit")
    hooks = [
        {"id": name, "name": name, "stages": [name], "entry": f"sh -c 'echo {name} >>.git/ran'"}
        | {"language": "system", "always_run": True}
        for name in HOOKS
    ]
    settings = {"default_install_hook_types": HOOKS, "repos": [{"repo": "local", "hooks": hooks}]}
    return {".pre-commit-config.yaml": json.dumps(settings)}, (sys.executable, "-m", "pre_commit", "install")


def has_configured_hooks():
    return git.version() >= (2, 54)


def codes(report):
    return [problem.code for problem in report.problems if problem.code.startswith("gate")]


def assert_both_run_once(home, repository):
    repository.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in repository.commit(fails=True)
    repository.commit_unchecked({})
    assert "a.py: changed without a signature" in repository.git("push", fails=True)
    repository.git("reset", "--soft", "HEAD~")
    signed(home)
    repository.write({".git/ran": ""})
    assert repository.commit().count("is approved and signed") == 1
    assert repository.git("push").count("is approved and signed") == 1
    assert (repository.root / ".git/ran").read_text().split() == list(HOOKS)


@pytest.mark.parametrize("is_first", [False, True], ids=["after the gate", "before and after"])
@pytest.mark.parametrize("tool", [husky, lefthook, pre_commit])
def test_it_lives_beside_another_tool(each_git, home, repository, tool, is_first):
    files, install = tool()
    repository.commit_unchecked(files)
    repository.publish(home.folder)
    if is_first:
        repository.run(*install)
    home.space.review_gate()
    for _ in range(2):
        repository.run(*install)
        is_displaced = tool is lefthook and not has_configured_hooks()
        assert codes(home.space.doctor()) == ["gate_missing"] * is_displaced
        if is_displaced:
            assert "is back" in str(home.told())
    assert_both_run_once(home, repository)
    home.space.review_gate(remove=True)
    repository.write({"a.py": "a = 3\n", ".git/ran": ""})
    repository.commit()
    assert (repository.root / ".git/ran").read_text() == "pre-commit\n"


@pytest.mark.parametrize(
    "displace",
    [
        lambda repository: repository.write({".git/hooks/pre-commit": "#!/bin/sh\n"}),
        lambda repository: (repository.root / ".git/hooks/pre-commit").chmod(0o644),
        lambda repository: repository.run(node_program("husky")),
        lambda repository: repository.git("config", "core.hooksPath", os.devnull),
    ],
    ids=["overwritten", "not executable", "husky is new", "core.hooksPath"],
)
def test_a_displaced_gate_holds_or_is_put_back_and_told_of(each_git, home, repository, displace):
    home.space.review_gate()
    displace(repository)
    if not has_configured_hooks():
        assert codes(home.space.doctor()) == codes(home.space.check()) == ["gate_missing"]
        (told,) = home.told()
        assert "The gate was displaced, and is back" in told and str(repository.root) in told
    assert (home.told(), codes(home.space.check())) == ([], [])
    repository.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in repository.commit(fails=True)


def test_the_phone_hears_once_each_time_of_one_that_stays_displaced(home, repository, phone, monkeypatch):
    home.configure(channels={"phone": {"url": phone.url}}, scan_every="1s")
    home.space.review_gate()
    monkeypatch.chdir(home.folder)
    with home.watching():
        repository.git("config", "--unset", "vaultcollab.gate")
        eventually(lambda: "The gate no longer holds" in str(phone.messages))
    home.told()
    assert home.alerts() == codes(home.space.check()) == codes(home.space.doctor()) == ["gate_missing"]
    home.space.review_gate(project=repository.root)
    repository.git("config", "--unset", "vaultcollab.gate")
    home.told()
    assert home.alerts() == ["gate_missing"] * 2
    home.space.review_gate(project=repository.root, remove=True)
    assert codes(home.space.check()) == []


def test_git_lfs_sends_its_files_though_it_came_after_the_gate(home, repository, monkeypatch):
    program("git-lfs")
    monkeypatch.setenv("HOME", str(home.folder))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home.folder / ".gitconfig"))
    repository.publish(home.folder)
    home.space.review_gate()
    repository.git("lfs", "install", "--skip-repo")
    repository.git("lfs", "track", "*.bin")
    repository.write({"big.bin": "large"})
    signed(home)
    repository.commit()
    repository.git("push")
    assert [file.read_text() for file in home.folder.glob("origin.git/lfs/objects/*/*/*")] == ["large"]


def test_a_hook_that_is_written_into_the_gates_folder_is_not_lost(home, repository):
    files, install = lefthook()
    repository.commit_unchecked(files)
    repository.publish(home.folder)
    repository.git("config", "core.hooksPath", ".git/mine")
    home.space.review_gate()
    repository.run(*install, "--force")
    home.space.review_gate()
    assert_both_run_once(home, repository)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    if not released.is_in_history(released.JOURNAL_2):
        pytest.skip("the released commit needs git and its history")
    return released.check_out(released.JOURNAL_2, tmp_path_factory.mktemp("release"))


@pytest.mark.parametrize("tool", [husky, pre_commit])
def test_the_gate_of_the_release_works_is_reported_and_is_upgraded(make_home, repository, release, tool):
    home = make_home("old", agents=("Agent A", "Agent B"))
    files, install = tool()
    repository.commit_unchecked(files)
    repository.publish(home.folder)
    repository.run(*install)
    home.lose_journal()
    home.run("review", "gate", "--project", repository.root, env={"PYTHONPATH": str(release)})
    repository.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in repository.commit(fails=True)
    assert "The gate no longer holds" in str(home.told())
    repository.run(*install)  # after which pre-commit called itself, and every commit failed
    home.space.review_gate()
    assert_both_run_once(home, repository)
