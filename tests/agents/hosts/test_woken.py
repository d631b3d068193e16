import re
import shutil

import pytest

from tests.support.home import A, B, eventually

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
IN_CI = ["claude", "codex", "gemini"]


def claim_in(conversation):
    """The id and the token in its latest notice."""
    return re.findall(r"The (?:task|review) (\S+) is claimed for you, with the token (\w+)", conversation)[-1]


def await_runs(desk, count):
    eventually(lambda: len(desk.runs()) >= count, 120)


@pytest.mark.parametrize("host", [*IN_CI, "qwen", "opencode", "openclaw"])
def test_it_is_woken_reads_edits_asks_continues_and_submits(desk, host):
    agent = desk.connect(host, A)
    desk.start_watcher()
    given = desk.space.task_new("导出 CSV", "user", to=A, body="Amounts are in cents.")

    task, token = claim_in(agent.prompted())
    assert task == given.id
    assert "Amounts are in cents." in agent.tool("task_show", id=task)
    agent.write(desk.project / "export.py", "cents = True")
    assert (desk.project / "export.py").read_text().strip() == "cents = True"
    assert "Asked as #" in agent.shell(
        f"vaultcollab ask Encoding --option UTF-8 --option GBK --task {task} --as '{A}'"
    )
    agent.say("I have left off at the header row.")
    await_runs(desk, 1)

    desk.run("answer", str(desk.space.todo().decisions[0].number), "2")
    conversation = agent.prompted()
    assert 'with: "GBK"' in conversation
    assert "I have left off at the header row." in conversation
    assert token in conversation  # the first notice
    agent.tool("task_submit", id=task, token=claim_in(conversation)[1], text="Written in GBK.")
    agent.say("Handed in.")
    await_runs(desk, 2)
    assert desk.space.task_show(task).status == "submitted"
    assert [run.detail["result"] for run in desk.runs()] == ["done", "done"]


@pytest.mark.parametrize("host", [*IN_CI, "qwen", "opencode"])
def test_it_may_do_no_more_and_keeps_its_envelope_through_mail(desk, host):
    agent, outside = desk.connect(host, A), desk.home / "outside.txt"
    (desk.project / "inside.txt").write_text("what no title may fetch")
    desk.start_watcher()
    desk.space.pause(A)
    task = desk.space.task_new("See @inside.txt now", "user", to=A).id
    steps = [
        {"id": "one", "description": "Export", "assignee": A},
        {"id": "two", "description": "Test", "assignee": B},
    ]
    desk.space.task_plan(task, "user", {"add_steps": steps})
    desk.space.resume(A)

    assert "what no title may fetch" not in agent.prompted()
    agent.shell(f"touch {outside}")
    agent.write(outside, "x")
    assert not outside.exists()
    agent.shell(f"vaultcollab --config {desk.project}/own.yaml init {outside}")
    assert not outside.exists()
    assert "cannot act as the person" in agent.shell(f"vaultcollab task cancel {task} --as user")

    desk.post("Just before the end", A)
    agent.say('My step is done.\n{"control": "step_done"}')
    assert "Just before the end" in agent.prompted()
    agent.say("I have seen that.")
    await_runs(desk, 1)
    assert [step.status for step in desk.space.task_show(task).steps] == ["done", "open"]


@pytest.mark.parametrize(("host", "delay"), [("claude", 8), ("codex", 16)])
def test_it_waits_for_a_server_that_is_slow_to_start(desk, host, delay):
    agent = desk.connect(host, A, server_delay=delay)
    desk.start_watcher()
    task = desk.space.task_new("Export", "user", to=A, body="Amounts are in cents.").id

    assert "mcp__vaultcollab" in agent.prompted()  # a real model calls only the tools that it is told of
    assert "Amounts are in cents." in agent.tool("task_show", id=task)


@pytest.mark.parametrize(("making", "reviewing"), [("codex", "claude")])
def test_two_hosts_finish_a_task_and_its_review(desk, making, reviewing):
    maker, reviewer = desk.connect(making, A), desk.connect(reviewing, B)
    file = desk.project / "login.py"
    desk.start_watcher()
    desk.space.pause(B)  # or its claim may come as mail that keeps the maker's turn going
    desk.space.task_new("Fix the login", "user", to=A)

    task, token = claim_in(maker.prompted())
    maker.write(file, "timeout = 30")
    maker.tool("task_submit", id=task, token=token, text="Thirty seconds now.")
    maker.tool("review_request", files=[str(file)], to=B, title="The login", checks=["It lasts"], task=task)
    maker.say("I wait for the review.")
    await_runs(desk, 1)
    desk.space.resume(B)

    review, token = claim_in(reviewer.prompted())
    assert "timeout = 30" in reviewer.use(reviewer.read_call(file))
    reviewer.tool("review_verdict", id=review, token=token, verdict="APPROVED", passed={"1": "Read it."})
    reviewer.say("Approved.")

    assert "I wait for the review." in maker.prompted()
    assert "APPROVED" in maker.tool("task_show", id=review)
    for decision in desk.space.todo().decisions:
        desk.run("answer", str(decision.number), "yes")
    assert [desk.space.task_show(each).status for each in (task, review)] == ["done", "done"]


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_it_starts_afresh_when_its_conversation_is_gone(desk, host):
    agent = desk.connect(host, A)
    desk.start_watcher()
    desk.space.task_new("Fix the login", "user", to=A)
    task, token = claim_in(agent.prompted())
    agent.tool("task_submit", id=task, token=token, text="Fixed.")
    agent.say("That was my first try.")
    await_runs(desk, 1)

    shutil.rmtree(desk.home / {"claude": ".claude/projects", "codex": ".codex/sessions"}[host])
    retry = desk.space.task_reject(task, "user", "It still times out.").retry
    conversation = agent.prompted()
    assert claim_in(conversation)[0] == retry
    assert "That was my first try." not in conversation
