"""Entries from a machine whose clock is eight hours ahead."""

import pytest

from tests.support.home import A, B
from tests.support.tasks import log_of, statuses
from tests.work.tasks.test_leases import refused

PLAN = {"add_steps": [{"id": "1", "description": "d"}]}


@pytest.fixture
def machines(home, make_home):
    task = home.space.task_new("work", "user")
    fast = make_home("fast", like=home, primary=False, machine="laptop")
    fast.clock.advance(8 * 3600)

    def on_fast(verb, *arguments):
        fast.write(log_of(task), home.bytes(log_of(task)))
        try:
            return getattr(fast.space, f"task_{verb}")(task.id, *arguments)
        finally:
            home.write(log_of(task), fast.bytes(log_of(task)))

    home.told()
    return task.id, on_fast


@pytest.mark.parametrize("entry", [("plan", A, PLAN), ("claim", A)], ids=["a plan", "a claim"])
def test_the_holder_keeps_the_task_and_the_person_is_told_once(home, machines, entry):
    task, on_fast = machines
    token = home.space.task_claim(task, B).token
    on_fast(*entry)
    assert home.space.task_show(task).holder == B
    assert "The clock of laptop is 8:00 hours ahead" in "".join(home.told())
    home.space.task_submit(task, token, "done")
    home.told()
    assert home.alerts().count("clock_ahead") == 1
    home.lose_journal()
    home.clock.advance(9 * 3600)
    assert (home.space.task_show(task).holder, statuses(home)) == (B, {task: "submitted"})
    assert on_fast("show").holder == B


def test_later_leases_run_out_on_time(home, machines):
    task, on_fast = machines
    on_fast("plan", A, PLAN)
    for agent in (B, A, B):
        home.space.task_claim(task, agent)
        home.clock.advance(1700)
        assert home.space.task_show(task).holder == agent
        home.clock.advance(200)
        assert statuses(home) == {task: "open"}
        assert "ran out" in "".join(home.told())


def test_a_lease_from_that_clock_holds_there_and_runs_out_on_time_here(home, machines):
    task, on_fast = machines
    token = on_fast("claim", B).token
    refused("claimed", home.space.task_claim, task, A)
    assert on_fast("log", token, "working").holder == B
    home.clock.advance(1900)
    assert home.space.task_claim(task, A).holder == A
    refused("lease_expired", on_fast, "submit", token, "late")


def test_a_clock_that_was_ahead_and_is_set_right(home):
    task = home.space.task_new("work", "user").id
    token = home.space.task_claim(task, B).token
    home.clock.advance(8 * 3600)
    home.space.task_plan(task, A, PLAN)
    home.told()
    home.clock.advance(-8 * 3600)
    assert home.space.task_log(task, token, "still mine").holder == B
    home.told()
    assert home.alerts() == ["clock_ahead"]
    home.clock.advance(1900)
    home.told()
    assert len(home.events("expired")) == 2
