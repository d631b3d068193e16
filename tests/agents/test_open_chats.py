from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agents import by_recipe, run_once
from tests.support.chat_host import chat_host
from tests.support.home import A, B, eventually
from vaultcollab.agents import open_chat
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.machine import ThisMachine
from vaultcollab.store.signals import ChatTurn

pytestmark = pytest.mark.slow


@pytest.fixture
def chat(home):
    home.configure(wake={B: by_recipe(home, "claude", "Space.open().ack_all(me)", runs_per_hour=2)})
    with chat_host(home) as host:
        host.fire("SessionStart")
        yield host


def woken_with(home, chat):
    """What the listening hook says, for a turn that then ends."""
    chat.begin("Stop", "--listen")
    with ThreadPoolExecutor() as pool:
        waking = pool.submit(run_once, home)
        status, text = chat.result()
        chat.fire("Stop")
        assert waking.result()
        pool.submit(home.space.close)
    assert status == 2
    return text


def runs(home):
    return [(run.detail["result"], run.detail.get("chat", False)) for run in home.events("run_ended")]


def test_an_idle_chat_is_woken_once_for_each_version_and_within_the_cap(home, chat):
    home.space.post("for everyone", A)
    assert not run_once(home)
    path = home.space.post("one", A, to=B, title="第一封").path
    assert "第一封" in woken_with(home, chat)
    assert not run_once(home)
    home.append(path, "\nmore\n")
    assert path in woken_with(home, chat)
    home.append(path, "\nstill more\n")
    assert not run_once(home)
    assert home.alerts() == ["capped"]


def test_a_chat_at_work_hears_through_its_hooks_and_no_copy_starts(home, chat):
    chat.fire("UserPromptSubmit")
    path = home.space.post("one", A, to=B).path
    assert not run_once(home)
    assert path in chat.fire("PostToolUse")
    chat.fire("Stop")
    assert not run_once(home)


def test_a_task_that_the_chat_leaves_lying_goes_to_a_run_when_it_closes(home, chat):
    task = home.space.task_new("one", A, to=B).id
    assert f"{task} is ready for you" in woken_with(home, chat)
    assert not run_once(home)
    chat.close()
    home.clock.advance(60)
    assert run_once(home)
    assert runs(home) == [("done", True), ("done", False)]


def test_a_chat_in_another_project_is_not_given_the_task(home, monkeypatch):
    home.configure(wake={B: by_recipe(home, "claude", "Space.open().ack_all(me)")})
    (other := home.folder / "other").mkdir()
    home.space.project_add("other", other)
    monkeypatch.chdir(other)
    with chat_host(home) as chat:
        chat.fire("SessionStart")
        home.space.task_new("one", A, to=B, project="project")
        assert run_once(home)
    assert runs(home) == [("done", False)]


def test_a_pause_asks_a_woken_chat_to_stop_and_says_that_it_cannot_end_it(home, chat):
    home.space.task_new("one", A, to=B)
    chat.begin("Stop", "--listen")
    with ThreadPoolExecutor() as pool:
        waking = pool.submit(run_once, home)
        chat.result()
        assert home.run("pause", B, "--json")["in_a_chat"] == [B]
        eventually(lambda: "has paused you" in chat.fire("PostToolUse"))
        chat.fire("Stop")
        waking.result()
        pool.submit(home.space.close)


def test_a_run_takes_the_place_of_a_chat_that_does_not_respond(home, chat, monkeypatch):
    monkeypatch.setitem(open_chat.PATIENCE, ChatTurn.CALLED, 0.2)
    home.space.post("one", A, to=B)
    assert run_once(home)
    assert run_once(home)
    assert runs(home) == [("no_response", True), ("done", False)]
    assert home.unread(B) == []


def test_a_paused_agents_chat_is_not_called(home, chat):
    home.space.pause(B)
    home.space.post("one", A, to=B)
    assert not run_once(home)


def test_without_a_chat_the_listening_hook_ends_at_once(home):
    with chat_host(home, "-p") as host:
        host.begin("SessionStart", "--listen")
        assert host.result() == [0, ""]


@pytest.mark.parametrize(
    ("loaded", "prompted", "has_left"),
    [
        (["mine", "new"], [], True),
        (["new"], ["new"], True),
        (["mine", "new"], ["new"], False),  # another window, in use
        (["mine"], [], False),  # another window, closed unused
        ([], [], False),  # a version that keeps no such files
    ],
)
def test_codex_may_have_left_a_conversation_for_a_new_one(tmp_path, loaded, prompted, has_left):
    files = [
        *(f"tui-thread-reference-capabilities/{thread}" for thread in ("mine", "new")),
        *(f"thread-writer-locks/{thread}.lock" for thread in loaded),
        *(f"sessions/2027/01/01/rollout-2027-01-01T08-00-00-{thread}.jsonl" for thread in prompted),
    ]
    for file in (tmp_path / name for name in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    machine = ThisMachine("codex", tmp_path, {"CODEX_HOME": str(tmp_path)})
    assert HOSTS["codex"].may_have_left(machine, "mine", active_at=0) == has_left
