"""Three agents, a file and a repository, for the tests of reviews, pins and the gate."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.git import Repository
from tests.support.home import A, B, C, Home
from tests.support.needs import absent

GITS = list(filter(None, os.environ.get("VAULTCOLLAB_TEST_GITS", "").split(os.pathsep)))


@pytest.fixture(scope="session")
def model_of_three(tmp_path_factory):
    with closing((made := Home(tmp_path_factory.mktemp("three"), agents=(A, B, C))).space):
        return made.settle_in()


@pytest.fixture
def home(make_home, model_of_three):
    made = make_home(like=model_of_three, agents=(A, B, C))
    made.space.inbox("user")
    made.ctx.journal.events.take_undispatched()
    return made


@pytest.fixture
def file(home):
    (made := home.folder / "export.py").write_bytes(b"total = float\n")
    return made


@pytest.fixture(params=GITS or [""], ids=lambda folder: Path(folder).parent.name or "git")
def each_git(request, monkeypatch):
    """The oldest that we accept and the newest, where they are installed. Else the one on the PATH."""
    if request.param:
        monkeypatch.setenv("PATH", request.param, prepend=os.pathsep)
    elif os.environ.get("VAULTCOLLAB_TESTS_NEED_ALL"):
        absent("VAULTCOLLAB_TEST_GITS")


@pytest.fixture
def repository(home, monkeypatch):
    """The working folder."""
    made = Repository.made_at(home.folder / "项目 one", {"a.py": "a = 1\n", "src/b.py": "b = 1\n"})
    monkeypatch.chdir(made.root)
    return made
