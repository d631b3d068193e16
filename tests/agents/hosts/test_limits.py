import time
from datetime import datetime

import pytest

from tests.support.home import A, B, eventually
from tests.support.hosts.desk import await_runs, claim_in
from tests.support.hosts.wire import INPUT, OUTPUT

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]
RESET = 7500  # seconds. Hosts sit out a short wait by themselves


def rest_of(desk, agent):
    return datetime.fromisoformat(eventually(lambda: desk.space.status().resting.get(agent), 120)).timestamp()


def skip_the_wait(desk, agent):
    """The watcher has to notice by itself that the rest is over."""
    waking = desk.space._ctx.journal.waking
    waking.put_rest(waking.rest(agent)._replace(until=time.time() + 1))


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode"])
def test_it_meets_its_vendors_limit_rests_and_finishes_in_the_same_conversation(desk, host):
    agent = desk.connect(host, A, subscription=True)
    desk.start_watcher()
    task = desk.space.task_new("Export", "user", to=A).id
    agent.prompted()
    agent.write(desk.project / "export.md", "the first half")
    resets_at = time.time() + RESET
    agent.refuse(agent.latest.api.limit(RESET))
    assert abs(rest_of(desk, A) - resets_at) < 60
    await_runs(desk, 1)

    agent.answer_everything(None)
    skip_the_wait(desk, A)
    assert "the first half" in agent.prompted()
    agent.tool("task_submit", text="Written.")
    agent.say("Handed in.")
    await_runs(desk, 2)
    assert [run.detail["result"] for run in desk.runs()] == ["limit", "done"]
    assert [decision.kind for decision in desk.space.todo().decisions] == ["accept"]
    used = desk.space.usage().by_task[task]
    assert agent.answered == 3
    assert (used.runs, used.input_tokens, used.output_tokens) == (2, 3 * INPUT, 3 * OUTPUT)
    assert bool(used.cost_usd) == (host == "claude")


@pytest.mark.parametrize(("one", "other"), [("codex", "claude")])
def test_one_host_begins_a_task_and_another_finishes_it(desk, one, other):
    repository = desk.make_repository({})
    first, second = desk.connect(one, A), desk.connect(other, B)
    desk.start_watcher()
    task = desk.space.task_new("Export", "user", to=A).id
    first.prompted()
    first.write(desk.worktree_of(task) / "header.md", "date,amount")
    first.tool("task_update", action="log", text="The header is done; the rows are left.")
    first.refuse(first.latest.api.limit(RESET))
    (decision,) = eventually(lambda: desk.space.todo().decisions, 120)
    desk.run("answer", str(decision.number), "2")

    notice = second.prompted()
    assert claim_in(notice)[0] == task and "handed to you from Agent A" in notice
    assert "the rows are left" in second.tool("task_show", id=task)
    assert "date,amount" in second.use(second.read_call(desk.worktree_of(task) / "header.md"))
    second.write(desk.worktree_of(task) / "rows.md", "2027-01-01,5")
    second.tool("task_submit", text="Written.")
    second.say("Handed in.")
    await_runs(desk, 2)
    (decision,) = eventually(lambda: desk.decisions_about(task), 60)
    desk.run("answer", str(decision.number), "yes")
    commit = eventually(lambda: desk.space.task_show(task).landed, 60)
    assert repository.git("show", "--name-only", "--format=", commit).split() == ["header.md", "rows.md"]


@pytest.mark.parametrize("host", ["qwen", "openclaw"])
def test_its_tokens_are_counted_once_and_a_spent_quota_makes_it_rest(desk, host):
    agent = desk.connect(host, A)
    desk.start_watcher()
    task = desk.space.task_new("Export", "user", to=A).id
    for runs in (1, 2):
        agent.prompted()
        agent.tool("task_submit", text="Written.")
        agent.say("Handed in.")
        await_runs(desk, runs)
        assert desk.space.usage().total.input_tokens == agent.answered * INPUT
        task = desk.space.task_reject(task, "user", "Once more.").retry
    agent.prompted()
    agent.refuse(agent.latest.api.spent_quota())
    assert rest_of(desk, A) > time.time()
