"""It is always somebody's turn, and none lies for long."""

import itertools
import sys
import threading

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.agents import run_once, stand_in
from tests.support.decisions import only_decision
from tests.support.home import A, B, C
from tests.support.needs import scaled
from tests.support.reviews import request, send_back, vote
from tests.support.tasks import log_of, statuses, submit
from vaultcollab import RefusedError
from vaultcollab.agents.waker import wake_once
from vaultcollab.store import signals

HOUR = 3600
IDLE = {"command": [sys.executable, "-S", "-c", "pass"]}


def waits(home):
    """By id: what `check` says that each waits for, with a watcher running."""
    signals.beat(str(home.ctx.state))
    report = home.space.check()
    signals.stop_beating(str(home.ctx.state))
    return {work.id: (work.waits_for, work.state) for work in (*report.work, *report.stuck)}


def let_all_run(home):
    home.told()
    for agent in home.ctx.config.wake:
        while (due := wake_once(home.ctx, agent, threading.Event())) and due < home.clock() + 60:
            home.clock.advance(max(due - home.clock(), 0))
            home.told()


def reviewed_file(home):
    (file := home.folder / "export.py").write_bytes(b"0")
    return [file]


@pytest.fixture
def submission(home):
    """Agent A is woken for it, and does nothing."""
    home.configure(wake={A: IDLE})
    task = home.space.task_new("Export CSV", A, to=B)
    submit(home, task.id)
    assert run_once(home, A)
    home.space.ack_all(A)
    return task


def let_it_lie(home):
    """Returns the push that asks the person."""
    home.clock.advance(2 * HOUR - 60)
    assert not run_once(home, A)
    home.clock.advance(120)
    assert home.space.todo().decisions == []
    assert run_once(home, A)
    (push,) = home.told()
    assert "task reject" not in push  # which is for the agent
    return push


class TestASubmissionThatItsAgentLeaves:
    def test_wakes_it_once_more_and_is_then_the_persons_to_accept(self, home, submission):
        assert waits(home)[submission.id][0] == "agent"
        assert "Please accept: Export CSV" in let_it_lie(home)
        assert "`task accept` or `task reject`" in home.space.read(log_of(submission), A).text
        home.clock.advance(72 * HOUR)
        assert (home.told(), run_once(home, A)) == ([], False)
        assert waits(home)[submission.id][0] == "person"
        home.space.answer(only_decision(home).number, "yes")
        assert statuses(home) == {submission.id: "done"}

    def test_needs_nobody_if_the_reminder_helps(self, home, submission):
        home.configure(wake={A: stand_in(home, f"space.task_accept({submission.id!r}, me)")})
        assert "accepted" in let_it_lie(home)
        assert home.space.todo().decisions == []

    def test_is_not_put_off_by_talk(self, home, submission):
        home.clock.advance(HOUR)
        home.append(log_of(submission), "\n**Agent A**: I will look at it soon.\n")
        home.clock.advance(HOUR + 60)
        assert run_once(home, A)
        assert only_decision(home).kind == "accept"

    def test_is_still_asked_under_its_number_when_the_journal_is_lost(self, home, submission):
        let_it_lie(home)
        number = only_decision(home).number
        home.lose_journal()
        assert only_decision(home).number == number
        home.space.task_accept(submission.id, A)
        assert home.space.todo().decisions == []

    def test_goes_straight_to_the_person_if_it_cannot_be_woken(self, home):
        submit(home, home.space.task_new("Export CSV", A, to=B).id)
        home.told()
        home.clock.advance(2 * HOUR + 1)
        assert "Please accept: Export CSV" in home.told()[0]

    def test_waits_for_the_person_while_it_is_paused(self, home, submission):
        home.space.pause(A)
        home.clock.advance(24 * HOUR)
        assert waits(home)[submission.id][0] == "person"
        assert home.space.todo().decisions == []
        home.space.resume(A)
        assert run_once(home, A)
        assert only_decision(home).kind == "accept"


class TestARoundThatIsNeverOpened:
    @pytest.fixture(params=["failed", "stale"])
    def review(self, home, request):  # pytest's, not a review's
        home.configure(wake={A: IDLE})
        review = failed_review(home) if request.param == "failed" else stale_review(home)
        assert run_once(home, A)
        return review

    def test_wakes_its_requester_once_more_and_then_asks(self, home, review):
        assert waits(home)[review.id][0] == "agent"
        assert "Agent A has opened no new round" in let_it_lie(home)
        home.space.answer(only_decision(home).number, "cancel")
        assert (statuses(home)[review.id], waits(home)) == ("cancelled", {})

    def test_retry_wakes_it_again_and_a_new_round_closes_the_decision(self, home, review):
        let_it_lie(home)
        first = only_decision(home).number
        home.space.answer(first, "retry")
        assert home.space.todo().decisions == []
        assert run_once(home, A)
        assert only_decision(home).number != first
        home.space.review_again(review.id, A)
        assert home.space.todo().decisions == []


def failed_review(home, **details):
    return send_back(home, request(home, reviewed_file(home), to=B, **details))


def stale_review(home):
    review = request(home, reviewed_file(home), to=B)
    (home.folder / "export.py").write_bytes(b"1")
    with pytest.raises(RefusedError):
        home.space.task_claim(review.id, B)
    return review


def test_a_failed_review_of_the_persons_task_becomes_one_decision(home):
    home.configure(wake={A: IDLE})
    task = home.space.task_new("Export CSV", "user", to=A)
    token = home.space.task_claim(task.id, A).token
    review = request(home, reviewed_file(home), to=B, task=task.id)
    home.space.task_submit(task.id, token, "Done")
    send_back(home, review)
    assert run_once(home, A)
    assert waits(home)[task.id][0] == "task"
    assert "Please accept: Export CSV" in let_it_lie(home)
    home.clock.advance(72 * HOUR)
    home.told()
    assert only_decision(home).kind == "accept"


def test_a_queue_that_lies_is_one_decision_and_an_old_queue_is_none(make_home):
    home = make_home("old")
    home.write("Task Queue/old.md", f"To: {B}\n\nAn old card.\n")
    home.lose_journal()
    home.told()
    for number in range(3):
        home.space.task_new(f"Task {number}", A, to=B)
    home.clock.advance(72 * HOUR)
    home.told()
    assert only_decision(home).title == "Task 0"
    assert {party for party, _ in waits(home).values()} == {"person"}


def test_a_decision_outlasts_a_fresh_reading_of_a_log_that_has_only_reminders(home):
    home.space.task_new("Weekly report", "user", to=B)
    home.space.task_new("Monthly report", "user", to=B)
    for _ in range(2):
        home.clock.advance(2 * HOUR + 60)
        home.told()
        number = only_decision(home).number
        home.clock.advance(60)
        assert [decision.number for decision in home.space.check().decisions] == [number]
        home.space.answer(number, "retry")
        assert home.space.todo().decisions == []


def test_a_meeting_that_is_reopened_is_its_requesters_turn(make_home):
    home = make_home(agents=(A, B, C)).settle_in()
    review = request(home, reviewed_file(home))
    later = home.space.task_new("Publish", "user", to=B, after=[review.id])
    home.space.task_cancel(review.id, A)
    home.space.answer(only_decision(home).number, "retry")
    assert home.space.todo().decisions == []
    assert "for Agent A to open the next round" in waits(home)[review.id][1]
    assert waits(home)[later.id][0] == "task"


def test_a_task_whose_wake_was_lost_with_the_journal_is_done_after_all(home):
    home.configure(wake={B: stand_in(home, 'space.task_submit(task, token, "Done")', lease="1d")})
    task = home.space.task_new("Export CSV", "user", to=B)
    home.lose_journal()
    assert run_once(home)
    assert statuses(home) == {task.id: "submitted"}


class TestCheckSaysWhy:
    @pytest.fixture
    def task(self, home):
        home.configure(wake={B: {**IDLE, "runs_per_hour": 1}})
        task = home.space.task_new("Export CSV", "user", to=B)
        home.told()
        return task

    def test_it_will_be_woken(self, home, task):
        assert waits(home)[task.id] == ("agent", "not yet claimed: Agent B will be woken")

    def test_runs_per_hour(self, home, task):
        wake_once(home.ctx, B, threading.Event())
        home.clock.advance(45 * 60)
        party, state = waits(home)[task.id]
        assert (party, "runs_per_hour" in state) == ("time", True)
        home.clock.advance(16 * 60)
        home.told()
        assert "unclaimed" not in home.alerts()

    def test_a_pause(self, home, task):
        home.space.pause(B)
        assert waits(home)[task.id] == ("person", "Agent B is paused until you resume it.")
        assert "Nothing needs you" not in home.call("check") + home.text(home.ctx.layout.status_note)

    def test_a_night_without_a_watcher_is_nobodys_fault(self, home, task):
        home.clock.advance(12 * HOUR)
        home.told()
        assert (home.events("reminded"), home.space.todo().decisions) == ([], [])

    def test_a_busy_agent(self, home, task):
        home.space.task_claim(home.space.task_new("Other", "user", to=B).id, B)
        assert waits(home)[task.id][1] == "not yet claimed: Agent B is busy, and comes to it afterwards"

    def test_no_watcher(self, home, task):
        assert "start the watcher" in home.call("check")

    def test_another_task_and_nobody(self, home, task):
        later = home.space.task_new("Publish", "user", to=B, after=[task.id])
        loose = home.space.task_new("Tidy up", "user")
        assert waits(home)[later.id] == ("task", "waits for “Export CSV”")
        assert waits(home)[loose.id][0] == "person"


class Turns(RuleBasedStateMachine):
    """Agents act only when a rule makes them. Woken, they do nothing."""

    def __init__(self, home, woken):
        super().__init__()
        self.home, self.space, self.tokens = home, lambda: home.space, {}
        home.configure(wake=dict.fromkeys(woken, IDLE))
        self.files, self.names = reviewed_file(home), (f"T{number}" for number in itertools.count())

    def tasks(self, *wanted):
        return [task for task in self.space().task_list().tasks if task.status in wanted]

    def attempt(self, action, *arguments, **details):
        try:
            return action(*arguments, **details)
        except RefusedError:
            return None

    def one(self, data, *wanted):
        found = sorted(self.tasks(*wanted), key=lambda task: (task.title, task.round or 0, task.to))
        return found[data.draw(st.integers(0, 11)) % len(found)] if found else None

    @rule(
        data=st.data(),
        giver=st.sampled_from([A, A, "user"]),
        to=st.sampled_from([A, B, B]),
        waits=st.booleans(),
    )
    def give(self, data, giver, to, waits):
        earlier = self.one(data, "open", "claimed", "submitted") if waits else None
        self.space().task_new(next(self.names), giver, to=to, after=[earlier.id] if earlier else [])

    @rule(data=st.data(), ttl=st.sampled_from([600, 7 * 24 * HOUR]), submits=st.booleans())
    def work(self, data, ttl, submits):
        if (task := self.one(data, "open")) and task.kind == "task":
            claim = self.attempt(self.space().task_claim, task.id, task.to[0], ttl=ttl)
            if claim and submits:
                self.space().task_submit(task.id, claim.token, "Done")

    @rule(data=st.data(), verdict=st.sampled_from([None, "", "No."]))
    def review(self, data, verdict):
        task = self.one(data, "claimed", "submitted")
        about = {"task": task.id} if task and task.kind == "task" else {}
        review = request(self.home, self.files, to=B, title=next(self.names), **about)
        if verdict is not None:
            vote(self.home, review, B, verdict)

    @rule(data=st.data())
    def next_round(self, data):
        if (review := self.one(data, "submitted")) and review.kind == "review":
            self.attempt(self.space().review_again, review.id, A)

    @precondition(lambda self: self.space().todo().decisions)
    @rule(is_yes=st.booleans())
    def answer(self, is_yes):
        decision = min(self.space().todo().decisions, key=lambda each: each.title)
        words = ("cancel", "retry") if decision.kind == "stuck" else ("no", "yes")
        self.attempt(self.space().answer, decision.number, words[is_yes])

    @rule(agent=st.sampled_from([A, B]), is_paused=st.booleans())
    def pause(self, agent, is_paused):
        (self.space().pause if is_paused else self.space().resume)(agent)

    @rule()
    def lose_the_journal(self):
        self.home.lose_journal()

    @rule()
    def let_the_evening_pass(self):
        """Then nothing waits for an agent or a time any more."""
        for _ in range(7):
            self.home.clock.advance(HOUR + 1)
            let_all_run(self.home)
        standing = waits(self.home)
        paused = self.space().check().paused
        assert [state for party, state in standing.values() if party in ("agent", "time")] == []
        if standing:
            assert paused or self.space().todo().decisions

    @invariant()
    def each_unfinished_task_waits_for_something(self):
        standing = waits(self.home)
        for task in self.tasks("open", "claimed", "submitted"):
            is_a_past_or_dealt_round = task.kind == "review" and (
                task.status == "submitted" or task.is_meeting
            )
            assert task.id in standing or is_a_past_or_dealt_round
        assert {party for party, _ in standing.values()} != {"task"}  # they cannot all wait for each other

    def teardown(self):
        self.let_the_evening_pass()


@pytest.mark.slow
@pytest.mark.parametrize("woken", [[A, B], [B]], ids=["both", "one"])
def test_it_is_always_somebodys_turn(make_home, woken):
    names = map(str, itertools.count())
    run_state_machine_as_test(
        lambda: Turns(make_home(next(names)), woken),
        settings=settings(max_examples=scaled(6), stateful_step_count=12, phases=[Phase.generate]),
    )
