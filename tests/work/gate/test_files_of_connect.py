import pytest

from tests.support.decisions import only_decision
from tests.support.home import A, B
from tests.support.reviews import approve, request
from tests.work.tasks.test_leases import refused
from vaultcollab.agents.hosts import HOSTS

pytestmark = pytest.mark.slow


def listed(home):
    review = approve(home, request(home, to=B))
    lines = only_decision(home).text.split("\n")[2:]
    home.space.task_cancel(review.id, A)
    return sorted(line.partition(" +")[0] for line in lines)


@pytest.mark.parametrize("folder", ["", "[应用] one"])
def test_git_ignores_them_until_they_are_removed(home, repository, folder):
    (project := repository.root / folder).mkdir(exist_ok=True)
    repository.write({".git/info/exclude": "mine\r\n*.log\n", "login.py": "l\n"})
    for host in HOSTS:
        home.space.connect(host, A, project=project)
    assert repository.git("status", "--porcelain") == "?? login.py\n"
    assert listed(home) == ["login.py"]
    for host in HOSTS:
        home.space.connect(host, A, project=project, remove=True)
        assert repository.git("status", "--porcelain") == "?? login.py\n"
    assert (repository.root / ".git/info/exclude").read_bytes() == b"mine\r\n*.log\n"


def test_a_tracked_one_is_reviewed_only_once_somebody_else_changes_it(home, repository):
    settings = HOSTS["claude"].mcp_file
    repository.commit_unchecked({settings: '{"theme": "dark"}\n'})
    home.space.connect("claude", A)
    repository.stage({"login.py": "l\n"})
    assert listed(home) == ["login.py"]
    assert f"{settings}: `connect` wrote" in refused("not_covered", home.space.review_verify_staged)
    repository.write({settings: (repository.root / settings).read_text().replace("dark", "light")})
    assert listed(home) == [settings, "login.py"]


def test_connecting_again_has_git_ignore_what_is_there_already(home, repository):
    home.space.connect("claude", A)
    repository.write({".git/info/exclude": None})
    home.space.connect("claude", A, dry_run=True)
    assert repository.git("status", "--porcelain") != ""
    home.space.connect("claude", A)
    assert repository.git("status", "--porcelain") == ""


def test_removing_them_from_one_worktree_leaves_those_of_another_ignored(home, repository):
    home.space.connect("claude", A)
    other = repository.add_worktree(home.folder / "other")
    home.space.connect("claude", A, project=other.root)
    home.space.connect("claude", A, project=other.root, remove=True)
    assert repository.git("status", "--porcelain") == ""
    home.space.connect("claude", A, remove=True)
    assert "vaultcollab" not in (repository.root / ".git/info/exclude").read_text()
