"""A decision ends only by an act that the rules allow, whatever else happens in two chats and in the notes.

The model knows only what the person could see: what each phone has received, and what they have written.
"""

import itertools
import re
from contextlib import ExitStack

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

from tests.support.chats import TelegramApp
from tests.support.decisions import ask, open_numbers, submitted_task
from tests.support.home import A, B, Home
from tests.support.needs import scaled
from tests.support.reviews import approve, request
from tests.support.talk import Talk
from tests.support.tasks import statuses
from vaultcollab.attention.kinds.permission import ToolCall, open_permission
from vaultcollab.store.journal.waking import RunRow

chats, picks = st.sampled_from([0, 1]), st.integers(0, 9)
KINDS = st.sampled_from(["question", "accept", "signoff", "permission"])
VERDICTS = st.sampled_from(["好的", "同意", "1", "2", "不行", "yes"])
TALK = st.sampled_from(
    [
        "什么意思？",
        "No changes needed, ship it",
        "2 分钟后看",
        "可以，但先别提交",
        "Agent A 看看登录",
        "todo",
        "STOP!",
    ]
)


class Week(RuleBasedStateMachine):
    def __init__(self, folder, model_home):
        super().__init__()
        self.stack, self.names = ExitStack(), itertools.count()
        self.home = home = Home(folder, like=model_home)
        self.stack.callback(lambda: home.space.close())
        home.told()
        self.talks = [self.paired(name) for name in ("telegram", "second")]
        self.open = {}  # by number, each as `todo` has it
        self.endable = set()  # by the step just taken
        self.ended = set()  # which it must have ended
        self.unanswered_since = [0, 0]  # how many messages each phone had when the person last wrote
        self.doubted = set()

    def paired(self, name):
        app = self.stack.enter_context(TelegramApp(self.home.clock).running())
        app.token += name  # a bot of its own
        return Talk(self.home, app, name)

    def teardown(self):
        self.stack.close()

    def some(self, pick, *kinds):
        fitting = [each for each in self.open.values() if each.kind in kinds or not kinds]
        return fitting[pick % len(fitting)] if fitting else None

    def write(self, chat, words, **details):
        self.talks[chat].app.say(words, **details)
        self.unanswered_since = [len(talk.app.messages) for talk in self.talks]
        self.talks[chat].turn()

    def in_focus(self, chat):
        """By the manual: it is the only one open here, and its push is the last thing that anybody said."""
        messages = self.talks[chat].app.messages
        here = [number for number in self.open if any(f"#{number}" in each.text for each in messages)]
        is_last = len(messages) > self.unanswered_since[chat] and len(here) == 1
        return {here[0]} if is_last and re.match(f"#{here[0]} ", messages[-1].text) else set()

    @precondition(lambda self: len(self.open) < 3)
    @rule(
        kind=KINDS,
        is_pushed=st.sampled_from([1, 1, 0]),
    )
    def a_decision_opens(self, kind, is_pushed):
        home, name = self.home, f"Matter {next(self.names)}"
        if kind == "question":
            ask(home, name)
        elif kind == "accept":
            submitted_task(home, name)
        elif kind == "signoff":
            approve(home, request(home, [home.root / "To Agent A.md"], to=B, title=name))
        else:
            decision = open_permission(home.ctx, B, ToolCall("Bash", {"command": name}, "/work"))
            home.ctx.journal.permissions.keep_waiting(decision, home.clock() + 86400)
        if is_pushed:
            self.talks[0].turn()

    @rule()
    def news_is_pushed(self):
        self.home.space.post(f"News {next(self.names)}", A, to=B)
        self.talks[0].turn()

    @rule(pick=picks)
    def a_decision_lapses(self, pick):
        if (decision := self.some(pick, "question", "signoff", "permission")) is None:
            return
        if decision.kind == "question":
            self.home.space.ask_close(decision.number, B)
        elif decision.kind == "signoff":
            self.home.space.task_cancel(decision.task, A)
        else:
            (row,) = self.home.ctx.journal.decisions.numbered(decision.number)
            self.home.ctx.journal.permissions.keep_waiting(row.id, 0)
        self.endable = self.ended = {decision.number}

    @rule(chat=chats, words=VERDICTS)
    def a_bare_verdict(self, chat, words):
        self.endable = self.in_focus(chat)
        self.write(chat, words)

    @rule(
        kind=KINDS,
        between=st.sampled_from(["nothing", "news", "talk", "another decision"]),
        first=chats,
        second=chats,
        words=VERDICTS,
    )
    def a_bare_verdict_soon_after_a_lone_push(self, kind, between, first, second, words):
        """By chance alone, the cases in which it comes close to counting would be rare."""
        for number in self.open:
            self.home.space.answer(number, "2")
        self.endable = self.ended = set(self.open)
        self.only_what_may_end_has_ended()
        if between == "another decision":
            self.a_decision_opens("question", is_pushed=True)
        self.a_decision_opens(kind, is_pushed=True)
        self.only_what_may_end_has_ended()
        if between == "news":
            self.news_is_pushed()
        elif between == "talk":
            self.write(first, "Agent A 看看登录")
        elif between == "another decision":
            self.a_decision_lapses(0)
        self.only_what_may_end_has_ended()
        self.a_bare_verdict(second, words)
        self.ended = self.endable if between == "nothing" and words in "12" else set()

    @rule(chat=chats, words=TALK, pick=picks, is_named=st.booleans())
    def talk(self, chat, words, pick, is_named):
        decision = self.some(pick, "accept", "signoff", "permission") if is_named else None
        self.write(chat, f"{decision.number} {words}" if decision else words)
        assert words != "STOP!" or sorted(self.home.ctx.journal.waking.paused_agents()) == [A, B]
        self.home.space.resume()

    @rule(chat=chats, pick=picks, way=st.sampled_from(["number", "quote", "confirmation"]))
    def a_named_no(self, chat, pick, way):
        decision, messages = self.some(pick), self.talks[chat].app.messages
        pushes = [each for each in messages if decision and each.text.startswith(f"#{decision.number} ")]
        if not (pushes := [each for each in pushes if each.buttons]):
            return
        if way == "confirmation":
            self.write(chat, "todo")
            self.write(chat, "2")
        words = {"number": f"{decision.number} 2", "quote": "2", "confirmation": str(decision.number)}[way]
        self.write(chat, words, quoting=pushes[0] if way == "quote" else None)
        self.endable = self.ended = {decision.number}

    @rule(pick=picks, is_a_tick=st.booleans())
    def an_agent_edits_in_a_run(self, pick, is_a_tick):
        if (decision := self.some(pick, "question", "accept", "signoff")) is None:
            return
        home = self.home
        run = RunRow(str(next(self.names)), B, "thread", home.clock() - 0.1, None)
        home.ctx.journal.waking.put_run(run)
        self.edit(decision, is_a_tick)
        home.ctx.journal.waking.put_run(run._replace(ended=home.clock()))
        open_numbers(home)
        self.doubted |= {decision.number} if is_a_tick else set()
        home.clock.advance(1)

    @rule(pick=picks, is_a_tick=st.booleans())
    def the_person_edits(self, pick, is_a_tick):
        decision = self.some(pick, "question", "accept", "signoff")
        if decision and decision.number not in self.doubted:
            self.edit(decision, is_a_tick)
            self.endable = self.ended = (
                {decision.number} if is_a_tick or decision.kind == "question" else set()
            )

    def edit(self, decision, is_a_tick):
        text = self.home.text(decision.path)
        typed = f"{text}\nok {next(self.names)}\n"
        self.home.write(decision.path, text.replace("[ ]", "[x]", 1) if is_a_tick else typed)

    @invariant()
    def only_what_may_end_has_ended(self):
        now = {each.number: each for each in self.home.space.todo().decisions}
        gone = self.open.keys() - now.keys()
        assert self.ended <= gone <= self.endable
        undecided = {statuses(self.home)[each.task] for each in now.values() if each.task}
        assert undecided <= {"submitted"}
        self.open, self.endable, self.ended = now, set(), set()


@pytest.mark.slow
def test_a_decision_ends_only_by_an_act_that_the_rules_allow(tmp_path, model_home):
    folders = (tmp_path / str(number) for number in itertools.count())
    run_state_machine_as_test(
        lambda: Week(next(folders), model_home),
        settings=settings(max_examples=scaled(9), stateful_step_count=30, phases=[Phase.generate]),
    )
