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

from tests.support.home import A, B
from tests.support.needs import scaled
from vaultcollab import RefusedError


def test_tasks_follow_their_model(make_home):
    names = itertools.count()

    class Tasks(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.home = make_home(str(next(names)))
            self.current = self.home.space.task_new("t", "user").id
            self.expected = {self.current: "open"}
            self.tokens = []
            self.valid = None
            self.logs = {}

        def attempt(self, allowed, verb, *arguments):
            action = getattr(self.home.space, f"task_{verb}")
            if allowed:
                return action(self.current, *arguments)
            with pytest.raises(RefusedError):
                action(self.current, *arguments)
            return None

        def status_is(self, status):
            return self.expected[self.current] == status

        @rule(agent=st.sampled_from([A, B]))
        def claim(self, agent):
            if claim := self.attempt(self.status_is("open"), "claim", agent):
                self.tokens.append(claim.token)
                self.valid, self.expected[self.current] = claim.token, "claimed"

        @precondition(lambda self: self.tokens)
        @rule(age=st.sampled_from([0, 0, 0, 1]), verb=st.sampled_from(["submit", "submit", "release", "log"]))
        def use_a_token(self, age, verb):
            token = self.tokens[-1 - age % len(self.tokens)]
            if self.attempt(token == self.valid, verb, token, "text") and verb != "log":
                self.valid, self.expected[self.current] = None, "submitted" if verb == "submit" else "open"

        @rule()
        def let_the_lease_run_out(self):
            self.home.clock.advance(1801)
            if self.status_is("claimed"):
                self.valid, self.expected[self.current] = None, "open"

        @rule()
        def reject(self):
            if rejection := self.attempt(self.status_is("submitted"), "reject", "user", "no"):
                self.expected[self.current] = "failed"
                assert bool(rejection.retry) == (len(self.expected) < 3)
                if rejection.retry:
                    self.current, self.expected[rejection.retry] = rejection.retry, "open"

        @precondition(lambda self: len(self.tokens) > 1)
        @rule()
        def accept(self):
            if self.attempt(self.status_is("submitted"), "accept", "user"):
                self.expected[self.current] = "done"

        @rule()
        def lose_the_journal(self):
            self.home.lose_journal()

        @invariant()
        def statuses_agree(self):
            assert {task.id: task.status for task in self.home.space.task_list().tasks} == self.expected

        @invariant()
        def files_only_grow(self):
            for file in (self.home.root / "Task Queue").rglob("*.md"):
                before, self.logs[file] = self.logs.get(file, b""), file.read_bytes()
                assert self.logs[file].startswith(before)

    run_state_machine_as_test(Tasks, settings=settings(max_examples=scaled(10), stateful_step_count=25))
