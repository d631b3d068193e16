import os
import runpy
import socket
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support import servers
from tests.support.home import Home
from tests.support.needs import PROJECT, UNDER_WINE, path_without_hosts, scaled

GUARD = PROJECT / "tests" / "support" / "guard"
OF_AGENT_HOSTS = (
    "ANTHROPIC_",
    "CLAUDE",
    "CODEX_",
    "OPENAI_",
    "GEMINI_",
    "GOOGLE_",
    "QWEN_",
    "OPENC",
    "CURSOR_",
)
runpy.run_path(str(GUARD / "sitecustomize.py"))

settings.register_profile(
    "seeded",
    max_examples=scaled(100),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Else it also draws the literals of whichever modules earlier tests have loaded, and no seed holds.
providers._get_local_constants = providers.Constants


def pytest_collection_modifyitems(config, items):
    """Under Wine every test runs, but with all its cases only where they are about files or shells."""
    if not UNDER_WINE or os.environ.get("VAULTCOLLAB_TEST_ALL_CASES"):
        return
    about_files = (
        "test_ack.py",
        "test_fingerprint.py",
        "test_load.py",
        "test_the_commands_that_connect_wrote",
    )
    seen, kept, left = set(), [], []
    for item in items:
        name = item.nodeid.partition("[")[0]
        (left if name in seen and not any(part in name for part in about_files) else kept).append(item)
        seen.add(name)
    items[:] = kept
    config.hook.pytest_deselected(items=left)


@pytest.fixture(autouse=True)
def own_home(tmp_path, tmp_path_factory, monkeypatch):
    """No test, and nothing that it starts, can find the user's own configuration, state or agent hosts."""
    for name in list(os.environ):
        ours = name.startswith("VAULTCOLLAB_") and not name.startswith("VAULTCOLLAB_TEST")
        if (
            ours
            or name.startswith(("XDG_", *OF_AGENT_HOSTS))
            or name.lower().endswith(("_proxy", "_api_key"))
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("VAULTCOLLAB_CONFIG", str(tmp_path / "user" / "config.yaml"))
    monkeypatch.setenv("VAULTCOLLAB_STATE_DIR", str(tmp_path / "user" / "state"))
    monkeypatch.setenv("PATH", path_without_hosts(os.environ["PATH"], tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("PYTHONPATH", str(GUARD))
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture
def make_home(tmp_path):
    with ExitStack() as stack:

        def make(name="a", **settings):
            made = Home(tmp_path / name, **settings)
            stack.callback(lambda: made.space.close())
            return made

        yield make


@pytest.fixture(scope="session")
def model_home(tmp_path_factory):
    with closing((made := Home(tmp_path_factory.mktemp("model"))).space):
        return made.settle_in()


@pytest.fixture
def home(make_home, model_home):
    """Past the first scan, with the starter notes read and the summary gone."""
    made = make_home(like=model_home)
    made.space.inbox("user")
    made.ctx.journal.events.take_undispatched()
    return made


@pytest.fixture
def phone():
    with servers.phone() as recorder:
        yield recorder


@pytest.fixture
def dead_port():
    """The test holds it and does not listen, so no other program can be there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def ntfy():
    with servers.ntfy() as server:
        yield server
