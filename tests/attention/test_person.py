"""A command is the person's only if no agent runs it."""

import os

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import ask, open_numbers, submitted_task
from tests.support.home import A, B
from tests.support.needs import UNDER_WINE, posix_only
from tests.support.reviews import approve, request
from tests.support.tasks import finish, statuses
from vaultcollab import RefusedError
from vaultcollab.agents.hosts import HOSTS


@pytest.fixture
def review(home):
    return approve(home, request(home, [home.root / "To Agent A.md"], to=B))


@pytest.mark.parametrize("variable", ["VAULTCOLLAB_RUN", *(host.shell_variable for host in HOSTS.values())])
def test_an_agents_command_signs_nothing(home, review, variable):
    said = home.run("review", "signoff", review.id, "--as", "user", status=3, env={variable: "1"})
    assert "Only the person" in said
    assert statuses(home) == {review.id: "submitted"}


def test_a_hand_written_wake_command_signs_nothing(home, review):
    command = home.command("review", "signoff", review.id, "--as", "user")
    home.configure(wake={A: stand_in(home, f"subprocess.run({command!a}); space.ack_all(me)")})
    home.space.post("Please sign it.", B, to=A)
    assert run_once(home, A)
    assert statuses(home) == {review.id: "submitted"}


def test_nothing_is_done_in_the_persons_name_in_a_run(home, monkeypatch):
    (task, decision), question = submitted_task(home), ask(home)
    home.space.pause(B)
    monkeypatch.setenv("VAULTCOLLAB_RUN", "a-run")
    for command in (
        ("answer", decision.number, "yes"),
        ("resume",),
        ("ack", question.path, "--as", "user"),
        ("ack", "--all", "--as", "user"),
        ("post", "GBK", "--reply-to", question.path, "--as", "user"),
        *(
            ("task", verb, task.id, "why", "--as", "user")
            for verb in ("accept", "reject", "cancel", "reopen")
        ),
    ):
        assert "Only the person" in home.call(*command, status=3), command
    assert set(open_numbers(home)) == {decision.number, question.number}
    assert home.space.check().paused == [B]


@posix_only
def test_a_terminal_is_the_persons_though_an_editor_has_set_a_hosts_variable(home, review):
    import pexpect

    program, *arguments = home.command("review", "signoff", review.id)
    pexpect.spawn(program, arguments, env={**os.environ, "CLAUDECODE": "1"}).expect(pexpect.EOF, timeout=60)
    assert statuses(home) == {review.id: "done"}


@pytest.mark.skipif(UNDER_WINE, reason="the MCP SDK does not load under Wine")
@pytest.mark.parametrize("name", [A, "user"])
def test_no_tool_decides_on_the_persons_task(home, name):
    from vaultcollab.interface.mcp import ToolError, Tools

    task, _ = submitted_task(home)
    for action in ("accept", "reject", "cancel"):
        with pytest.raises(ToolError, match="person_only"):
            Tools(lambda: home.space, name).task_decide(task.id, action, "why")
    assert statuses(home) == {task.id: "submitted"}


def test_no_agent_reopens_what_the_person_gave_or_ended(home):
    given, between = home.space.task_new("Given", "user"), home.space.task_new("Between agents", A)
    finish(home, given.id)
    home.space.task_cancel(between.id, "user")
    for task in (given, between):
        with pytest.raises(RefusedError, match="only the person"):
            home.space.task_reopen(task.id, B)


def test_an_asker_may_close_its_own_question_and_no_other(home):
    task = home.space.task_new("Export CSV", "user", to=B)
    home.space.task_claim(task.id, B)
    question = ask(home)
    home.call("ask", "--close", question.number, "--as", A, status=3)
    assert open_numbers(home) == [question.number]
    assert home.call("ask", "--close", question.number, "--as", B, "--json")["state"] == "withdrawn"
    assert open_numbers(home) == []
    assert home.space.task_show(task.id).waiting_for == []
