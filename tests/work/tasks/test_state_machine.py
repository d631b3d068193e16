"""Agents, editors, tidying and a wrong clock, in any order: one holder, and no decision is ever undone."""

import itertools
import os
from contextlib import suppress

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

from tests.support.home import A, B
from tests.support.needs import scaled
from tests.support.tasks import log_of
from tests.work.tasks.test_editors import REFORMATTINGS, reformat
from vaultcollab import RefusedError
from vaultcollab.format.notes import boxes

LEASE = 1800
ENDED = ("done", "cancelled")


def with_open_boxes(data):
    return "\n".join(map(boxes.as_it_was, data.decode().split("\n")))


class Tasks(RuleBasedStateMachine):
    def __init__(self, make_home, name):
        super().__init__()
        self.home = make_home(name)
        self.fast = make_home(f"{name} fast", like=self.home, primary=False, machine="laptop")
        self.current = self.home.space.task_new("t", "user").id
        self.expected = {self.current: "open"}
        self.tokens = []
        self.valid = self.holder = None
        self.buffers = []  # what the current task's log has held, and an editor may still hold
        self.logs = {}
        self.moves = itertools.count()

    @property
    def card(self):
        return self.home.space.task_show(self.current)

    def attempt(self, allowed, verb, *arguments):
        action = getattr(self.home.space, f"task_{verb}")
        if allowed:
            return action(self.current, *arguments)
        with pytest.raises(RefusedError):
            action(self.current, *arguments)
        return None

    def status_is(self, *statuses):
        return self.expected[self.current] in statuses

    def becomes(self, status):
        self.valid, self.holder, self.expected[self.current] = None, None, status

    @rule(agent=st.sampled_from([A, B]))
    def claim(self, agent):
        if claim := self.attempt(self.status_is("open"), "claim", agent):
            self.becomes("claimed")
            self.tokens.append(claim.token)
            self.valid, self.holder = claim.token, agent

    @precondition(lambda self: self.tokens)
    @rule(age=st.sampled_from([0, 0, 0, 1]), verb=st.sampled_from(["submit", "submit", "release", "log"]))
    def use_a_token(self, age, verb):
        token = self.tokens[-1 - age % len(self.tokens)]
        if self.attempt(token == self.valid, verb, token, "text") and verb != "log":
            self.becomes("submitted" if verb == "submit" else "open")

    @rule()
    def let_the_lease_run_out(self):
        self.home.clock.advance(LEASE + 1)
        if self.status_is("claimed"):
            self.becomes("open")

    @precondition(lambda self: self.tokens)
    @rule()
    def reject(self):
        if rejection := self.attempt(self.status_is("submitted"), "reject", "user", "no"):
            self.becomes("failed")
            assert bool(rejection.retry) == (len(self.expected) < 3)
            if rejection.retry:
                self.current, self.buffers = rejection.retry, []
                self.becomes("open")

    @precondition(lambda self: self.tokens)
    @rule()
    def accept(self):
        if self.attempt(self.status_is("submitted"), "accept", "user"):
            self.becomes("done")

    @precondition(lambda self: len(self.tokens) > 1)
    @rule()
    def cancel(self):
        if self.attempt(self.status_is("open", "claimed", "submitted"), "cancel", "user"):
            self.becomes("cancelled")

    @precondition(lambda self: self.status_is(*ENDED))
    @rule()
    def reopen(self):
        self.attempt(True, "reopen", "user")
        self.becomes("open")

    @rule(age=st.integers(0, 5), remark=st.sampled_from(["", "my remark\n"]))
    def save_an_old_buffer(self, age, remark):
        self.home.write(log_of(self.card), self.buffers[-1 - age % len(self.buffers)] + remark.encode())
        self.logs.clear()

    @rule(how=st.sampled_from(["a block id", "a plus", "a tab", "tight", "wrapped at 60", "wrapped at 1"]))
    def reformat_the_log(self, how):
        reformat(self.home, log_of(self.card), REFORMATTINGS[how])
        self.logs.clear()

    @rule(folder=st.sampled_from(["{id} fix {number}", "archive {number}/{id}", "名字{number}"]))
    def move(self, folder):
        destination = self.home.root / "Task Queue" / folder.format(id=self.current, number=next(self.moves))
        os.renames((self.home.root / self.card.path).parent, destination)

    @precondition(lambda self: self.status_is("open", "claimed"))
    @rule(verb=st.sampled_from(["plan", "claim"]), hours=st.sampled_from([1, 8]))
    def write_from_a_clock_that_is_ahead(self, verb, hours):
        if verb == "claim" and self.status_is("open"):
            return  # it would be a fair claim, which test_clocks follows
        card, log = self.card.path, log_of(self.card)
        self.fast.clock.ahead = self.home.clock.ahead + hours * 3600
        there = {path: f"Task Queue/{self.current}/{os.path.basename(path)}" for path in (card, log)}
        for path, copy in there.items():
            self.fast.write(copy, self.home.bytes(path))
        plan = {"add_steps": [{"id": f"step{next(self.moves)}", "description": "d"}]}
        with suppress(RefusedError):
            getattr(self.fast.space, f"task_{verb}")(self.current, A, *([plan] if verb == "plan" else []))
        self.home.write(log, self.fast.bytes(there[log]))

    @rule()
    def lose_the_journal(self):
        self.home.lose_journal()

    @invariant()
    def there_is_one_holder_and_no_decision_is_undone(self):
        tasks = self.home.space.task_list().tasks
        assert {task.id: task.status for task in tasks} == self.expected
        assert [task.holder for task in tasks if task.status == "claimed"] == [*filter(None, [self.holder])]
        self.buffers.append(self.home.bytes(log_of(self.card)))

    @invariant()
    def only_an_editor_takes_anything_from_a_file(self):
        for file in (self.home.root / "Task Queue").rglob("*.md"):
            before, self.logs[file] = self.logs.get(file, b""), file.read_bytes()
            assert with_open_boxes(self.logs[file]).startswith(with_open_boxes(before))


@pytest.mark.slow
def test_tasks_follow_their_model(make_home):
    names = map(str, itertools.count())
    run_state_machine_as_test(
        lambda: Tasks(make_home, next(names)),
        settings=settings(max_examples=scaled(12), stateful_step_count=30, phases=[Phase.generate]),
    )
