import re

import pytest

from tests.support.chats import TelegramApp
from tests.support.home import A, eventually

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(600),
    pytest.mark.parametrize("host", ["claude", "codex"]),
]


def test_mail_wakes_an_idle_chat_and_a_run_takes_over_once_it_is_closed(desk, host):
    agent = desk.connect(host, A, server_delay=8)
    desk.run("post", "Never push main.", "--as", "user", "--target", "rules")
    desk.start_watcher()
    desk.open_chat(agent)

    for count, title in enumerate(("The first letter", "第二封信"), 1):
        path = desk.post(title, A)
        conversation = agent.prompted()
        assert "Hello to you." in conversation
        assert title in conversation
        assert agent.latest.whole.count("Never push main.") == 1
        assert "Please look." in agent.tool("read", note=path)
        agent.say(f"I have read number {count}.")
        eventually(lambda: len(desk.runs()) == count)  # noqa: B023
    assert [run.detail for run in desk.runs()] == [{"result": "done", "chat": True}] * 2

    if host == "codex":  # which runs no hook for this, and still takes turns in the earlier conversation
        desk.type("/new")
        eventually(lambda: "Hello to you." not in desk.tmux("capture-pane", "-p"))
        eventually(lambda: len(list(desk.home.glob(".codex/tui-thread-*/*"))) == 2)
        path = desk.post("Out of sight", A)
        conversation = agent.prompted()
        assert "Out of sight" in conversation
        assert "Hello to you." not in conversation
        agent.tool("read", note=path)
        agent.say("Read.")
        eventually(lambda: len(desk.runs()) == 3)

    desk.tmux("kill-server")
    eventually(lambda: not desk.chat_is_open(A))
    desk.post("The third letter", A)
    conversation = agent.prompted()
    assert "The third letter" in conversation
    assert "Hello to you." not in conversation


def test_the_phone_grants_one_call_and_refuses_the_next(desk, host):
    desk.make_repository({})
    file = desk.project / "outside.txt"  # of the worktree
    with TelegramApp().running() as phone:
        phone.pair(desk)
        agent = desk.connect(host, A, "--ask-phone")
        desk.start_watcher()
        desk.space.task_new("Needs more", "user", to=A)
        agent.prompted()

        def answer(count, words):
            push = eventually(lambda: phone.heard("touch ../../outside.txt")[count:], 60)[0]
            phone.say(f"{re.match(r'#([0-9]+)', push.text)[1]} {words}")

        agent.use(agent.risky_call("touch ../../outside.txt"), lambda: answer(0, "yes"))
        assert file.exists()
        file.unlink()
        refusal = agent.use(
            agent.risky_call("touch ../../outside.txt"), lambda: answer(1, "no, once is enough")
        )
        assert "once is enough" in refusal
        assert not file.exists()
