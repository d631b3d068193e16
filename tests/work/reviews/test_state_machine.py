"""Verdicts, rounds, edits and answers in any order: a meeting stands as its markdown says."""

import itertools

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.home import A, B, C
from tests.support.needs import scaled
from tests.support.reviews import minutes_of, request, vote
from vaultcollab import RefusedError


class Meeting(RuleBasedStateMachine):
    def __init__(self, home, reviewers):
        super().__init__()
        self.home, self.reviewers = home, reviewers
        self.file = home.folder / "export.py"
        self.file.write_bytes(b"0")
        self.review = request(home, [self.file], to=reviewers)
        self.phase, self.round, self.failures = "open", 1, 0
        self.votes, self.is_edited = {}, False
        self.buffers = []  # what the minutes have held, and an editor may still hold

    def attempt(self, allowed, action, *arguments, **options):
        if allowed:
            action(*arguments, **options)
        else:
            with pytest.raises(RefusedError):
                action(*arguments, **options)
        return allowed

    def cast(self, reviewer, objects):
        is_due = self.phase == "open" and reviewer not in self.votes
        if self.attempt(
            is_due and not self.is_edited, vote, self.home, self.review, reviewer, "No." * objects
        ):
            self.votes[reviewer] = objects
            if len(self.votes) == len(self.reviewers):
                self.failures += any(self.votes.values())
                sent_back = "stuck" if self.failures == 3 else "sent back"
                self.phase = sent_back if any(self.votes.values()) else "approved"
        elif is_due:
            self.phase = "stale"

    @rule(data=st.data(), objects=st.booleans())
    def give_a_verdict(self, data, objects):
        self.cast(data.draw(st.sampled_from(self.reviewers)), objects)

    @precondition(lambda self: self.phase == "open")
    @rule(objects=st.sampled_from([True, True, False]))
    def finish_the_round(self, objects):
        for reviewer in self.reviewers:
            self.cast(reviewer, objects)

    @precondition(lambda self: self.votes)
    @rule()
    def edit_the_file(self):
        self.file.write_bytes(self.file.read_bytes() + b"+")
        self.is_edited = True

    @rule()
    def open_a_round(self):
        may = self.phase in ("sent back", "approved", "declined", "stale")
        if self.attempt(may, self.home.space.review_again, self.review.id, A):
            self.phase, self.round, self.votes, self.is_edited = "open", self.round + 1, {}, False

    @precondition(lambda self: self.phase == "approved")
    @rule(yes=st.sampled_from([False, False, True]), by_a_tick=st.booleans())
    def answer_the_sign_off(self, yes, by_a_tick):
        if by_a_tick:
            box = "Sign off" if yes else "Reject"
            before, _, after = self.home.text(minutes_of(self.review)).rpartition(f"[ ] {box}")
            self.home.write(minutes_of(self.review), f"{before}[x] {box}{after}")
        else:
            self.home.space.answer(self.home.space.todo().decisions[0].number, "yes" if yes else "no")
        self.phase = "signed" if yes else "declined"

    @precondition(lambda self: self.phase == "stuck")
    @rule()
    def let_it_go_on(self):
        self.home.space.answer(self.home.space.todo().decisions[0].number, "retry")
        self.phase, self.failures = "sent back", 0

    @precondition(lambda self: self.round > 3)
    @rule()
    def withdraw(self):
        may = self.phase in ("open", "sent back", "approved", "stuck")
        if self.attempt(may, self.home.space.task_cancel, self.review.id, A):
            self.phase = "cancelled"

    @precondition(lambda self: self.votes)
    @rule(age=st.integers(1, 4))
    def save_an_old_buffer(self, age):
        self.home.write(minutes_of(self.review), self.buffers[-min(age, len(self.buffers))])

    @precondition(lambda self: self.votes)
    @rule()
    def lose_the_journal(self):
        self.home.lose_journal()

    @invariant()
    def it_stands_as_the_model_says(self):
        space = self.home.space
        tasks = {task.id: task for task in space.task_list().tasks}
        review = tasks.pop(self.review.id)
        statuses = {"signed": "done", "declined": "failed"} | dict.fromkeys(
            ("sent back", "approved", "stuck"), "submitted"
        )
        assert (review.status, review.round) == (statuses.get(self.phase, self.phase), self.round)
        is_dealt = self.phase == "open" and review.is_meeting
        waiting = {*self.reviewers} - {*self.votes} if is_dealt else set()
        assert {card.to[0] for card in tasks.values() if card.status == "open"} == waiting
        asked = {"approved": ["signoff"], "stuck": ["stuck"]}.get(self.phase, [])
        assert [decision.kind for decision in space.todo().decisions] == asked
        self.attempt(self.phase == "signed" and not self.is_edited, space.review_verify, self.review.id)
        self.buffers.append(self.home.bytes(minutes_of(self.review)))


@pytest.mark.parametrize("reviewers", [[B, C], [B]], ids=["two", "one"])
@pytest.mark.slow
def test_rounds_follow_their_model(make_home, model_of_three, reviewers):
    names = map(str, itertools.count())
    run_state_machine_as_test(
        lambda: Meeting(make_home(next(names), like=model_of_three, agents=(A, B, C)), reviewers),
        settings=settings(max_examples=scaled(6), stateful_step_count=25),
    )
