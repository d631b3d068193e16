import sys

import pytest

from tests.support.git import Repository
from tests.support.needs import posix_only
from tests.support.reviews import signed
from tests.work.tasks.test_leases import refused
from vaultcollab.work.pins import git

pytestmark = [posix_only, pytest.mark.slow]


def put_hook(repository, text, path=".git/hooks/pre-commit"):
    repository.write({path: text})
    (hook := repository.root / path).chmod(0o755)
    return hook


@pytest.mark.parametrize("arguments", [["-a"], ["a.py"]])
def test_it_sees_what_git_stages_for_the_commit_itself(each_git, home, repository, arguments):
    home.space.review_gate()
    repository.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in repository.git("commit", "-m", "work", *arguments, fails=True)
    signed(home)
    assert "is approved and signed" in repository.git("commit", "-m", "work", *arguments)


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/bash -e\n[[ $0 == */pre-commit ]] && echo "ran first"; test ! -e stop',
        f"#!{sys.executable}\nimport os; print('ran first'); exit(os.path.exists('stop'))",
    ],
    ids=["a shell script", "a program"],
)
def test_a_hook_that_was_there_runs_first_and_comes_back(home, repository, script):
    hook = put_hook(repository, script)
    for _ in range(2):
        assert "runs first" in home.call("review", "gate")
    assert repository.git("commit", "--allow-empty", "-m", "work").startswith("[main")
    repository.write({"stop": ""})
    assert repository.commit(fails=True) == "ran first\n"
    home.call("review", "gate", "--remove")
    assert [file.read_text() for file in hook.parent.glob("pre-commit*") if file.suffix != ".sample"] == [
        script
    ]
    assert "vaultcollab" not in repository.git("config", "--list")


def test_what_an_earlier_hook_stages_is_judged_too(home, repository):
    put_hook(repository, "#!/bin/sh\necho formatted >> a.py; git add a.py")
    home.space.review_gate()
    repository.write({"a.py": "a = 2\n"})
    signed(home)
    assert "not the version" in repository.commit(fails=True)


def test_a_relative_hooks_path_gets_it_in_every_worktree(each_git, home, repository):
    repository.git("config", "core.hooksPath", ".hooks")
    second = repository.add_worktree(home.folder / "second")
    home.space.review_gate(project=repository.root / "src")
    assert repository.git("status", "--porcelain", "--ignored") == ""
    for worktree in (second, repository.add_worktree(home.folder / "later")):
        put_hook(worktree, "#!/bin/sh\necho its own", ".hooks/pre-commit")
        said = worktree.commit(fails=True)
        assert said.startswith("its own\n") and ".hooks/pre-commit: not reviewed" in said


@pytest.mark.parametrize("folder", ["", ".hooks"], ids=["the usual folder", "its own"])
def test_it_holds_after_the_repository_is_renamed(each_git, home, repository, folder):
    if folder:
        repository.git("config", "core.hooksPath", folder)
    home.space.review_gate()
    moved = Repository(repository.root.rename(home.folder / "新名字"))
    moved.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in moved.commit(fails=True)
    assert [row.root for row in home.ctx.journal.gates.all()].count(str(moved.root)) == 1
    assert home.told() == []


@pytest.mark.parametrize("folder", [".git/hooks", ".hooks"])
def test_other_hooks_get_their_arguments_and_input(each_git, home, repository, folder):
    repository.publish(home.folder)
    if folder == ".hooks":
        repository.git("config", "core.hooksPath", folder)
    for name in ("pre-push", "commit-msg", "reference-transaction"):
        put_hook(repository, f'#!/bin/sh\necho "$1" $(cut -d" " -f3) >.git/{name}.saw', f"{folder}/{name}")
    settings = (repository.root / ".git/config").read_text()
    home.space.review_gate()
    repository.git("commit", "--allow-empty", "-m", "nothing")
    repository.git("push")
    saw = {file.stem: file.read_text() for file in repository.root.glob(".git/*.saw")}
    assert saw.pop("reference-transaction").startswith("committed")
    assert saw == {"pre-push": "origin refs/heads/main\n", "commit-msg": ".git/COMMIT_EDITMSG\n"}
    home.space.review_gate(remove=True)
    assert (repository.root / ".git/config").read_text() == settings
    assert list(repository.root.rglob("*vaultcollab*")) == []


def test_a_setting_that_outweighs_the_gate_is_named(each_git, home, repository):
    repository.git("config", "extensions.worktreeConfig", "true")
    repository.git("config", "--worktree", "core.hooksPath", ".hooks")
    if git.version() < (2, 54):
        assert ".hooks" in refused("gate_outweighed", home.space.review_gate)
    else:
        home.space.review_gate()
        repository.write({"a.py": "a = 2\n"})
        assert "a.py: not reviewed" in repository.commit(fails=True)


def test_a_shared_hooks_folder_gates_only_the_repositories_that_asked(home, repository):
    other, free = (Repository.made_at(home.folder / name, {"x": "1"}) for name in ("other", "free"))
    for each in (repository, other, free):
        each.git("config", "core.hooksPath", home.folder / "hooks")
        each.write({"new.py": "n"})
    for each in (repository, other):
        home.space.review_gate(project=each.root)
    free.commit()
    home.space.review_gate(remove=True)
    repository.commit()
    other.commit(fails=True)
    home.space.review_gate(project=other.root, remove=True)
    assert not (home.folder / "hooks").exists()


@pytest.mark.parametrize("missing", ["the configuration", "Python"])
def test_it_fails_closed_with_a_message(home, repository, missing):
    home.space.review_gate()
    if missing == "Python":
        repository.git("config", "vaultcollab.gate", home.folder / "no python")
    else:
        home.config.unlink()
    repository.write({"a.py": "a = 2\n"})
    assert "could not check this commit" in repository.commit(fails=True)


def test_it_overwrites_neither_of_two_other_hooks(home, repository):
    put_hook(repository, "#!/bin/sh\n# first")
    home.space.review_gate()
    put_hook(repository, "#!/bin/sh\n# written over the gate")
    refused("two_hooks", home.space.review_gate)


def test_outside_a_repository_it_is_refused(home):
    assert "not in a git repository" in home.call("review", "gate", "--project", home.folder, status=2)


def test_a_worktree_that_is_added_after_a_rename_has_the_gate(each_git, home, repository, monkeypatch):
    repository.git("config", "core.hooksPath", ".githooks")
    home.space.review_gate()
    monkeypatch.chdir(home.folder)
    renamed = Repository(repository.root.rename(home.folder / "renamed"))
    other = renamed.add_worktree(home.folder / "other")
    other.write({"a.py": "unsigned\n"})
    assert "a.py: not reviewed" in other.commit(fails=True)
