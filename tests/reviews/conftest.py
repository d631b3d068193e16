from contextlib import closing

import pytest

from tests.support.git import Repository
from tests.support.home import A, B, C, Home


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


@pytest.fixture
def repository(home, monkeypatch):
    """The working folder."""
    made = Repository.made_at(home.folder / "项目 one", {"a.py": "a = 1\n", "src/b.py": "b = 1\n"})
    monkeypatch.chdir(made.root)
    return made
