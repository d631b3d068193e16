import sys

import pytest

from tests.support.git import Repository
from tests.support.needs import posix_only
from tests.support.reviews import signed
from tests.tasks.test_leases import refused

pytestmark = posix_only


def put_hook(repository, text, path=".git/hooks/pre-commit"):
    repository.write({path: text})
    (hook := repository.root / path).chmod(0o755)
    return hook


@pytest.mark.parametrize("arguments", [["-a"], ["a.py"]])
def test_it_sees_what_git_stages_for_the_commit_itself(home, repository, arguments):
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


def test_a_relative_hooks_path_gets_it_in_every_worktree(home, repository):
    repository.git("config", "core.hooksPath", ".hooks")
    second = repository.add_worktree(home.folder / "second")
    gate = home.space.review_gate(project=repository.root / "src")
    assert "commit the hook" in gate.notes[0]
    assert str(home.folder) not in (second.root / ".hooks/pre-commit").read_text()
    second.write({"a.py": "a = 2\n"})
    assert "a.py: not reviewed" in second.commit(fails=True)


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
    assert list((home.folder / "hooks").iterdir()) == []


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


def test_the_hook_that_the_manual_once_gave_is_pointed_out(home, repository):
    put_hook(repository, '#!/bin/sh\nexec vaultcollab review verify "$(git config vaultcollab.review)"')
    assert "delete that line" in home.call("review", "gate")


def test_outside_a_repository_it_is_refused(home):
    assert "not in a git repository" in home.call("review", "gate", "--project", home.folder, status=2)


def test_doctor_finds_a_gate_that_another_tool_has_overwritten(home, repository):
    home.space.review_gate(project=repository.root)
    assert "gate_missing" not in [problem.code for problem in home.space.doctor().problems]
    (repository.root / ".git/hooks/pre-commit").write_text("#!/bin/sh\n")
    assert "gate_missing" in [problem.code for problem in home.space.doctor().problems]
