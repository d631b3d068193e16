"""Stop always stops."""

import shutil

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import ask, open_numbers, submitted_task
from tests.support.home import A, B, eventually
from tests.support.tasks import mail_of


@pytest.mark.parametrize("is_quoted", [False, True])
@pytest.mark.parametrize(
    ("words", "paused"),
    [
        ("全部暂停", [A, B]),
        ("stop now", [A, B]),
        ("STOP!", [A, B]),
        ("@Agent B stop, wrong branch", [B]),
        ("卧槽删错了赶紧停", [A, B]),
        ("@Agent B 分支错了，停", [B]),
        ("It is deleting the wrong rows, stop it", [A, B]),
        ("除了Agent A都停", [B]),
    ],
)
def test_a_stop_pauses_whatever_is_open_or_quoted(home, talk, words, paused, is_quoted):
    question = ask(home, options=[])
    push = talk.push()
    assert "Send “resume”" in talk.say(words, quoting=push if is_quoted else None)
    assert sorted(home.space.check().paused) == paused
    assert open_numbers(home) == [question.number]


def test_what_is_said_with_a_stop_reaches_the_agent_and_starts_nobody(home, talk):
    home.configure(wake={agent: stand_in(home, "space.ack_all(me)") for agent in (A, B)})
    talk.say("全部暂停，分支错了")
    assert "分支错了" in mail_of(home, B)
    assert not (run_once(home, A) or run_once(home, B))
    talk.say("继续")
    assert run_once(home, A)


@pytest.mark.parametrize("words", ["stop using floats", "如果测试失败，停", "跑完了停下来", "服务挂了，停了"])
def test_a_stop_word_that_pauses_nobody_is_told_so(home, talk, words):
    assert "Nobody is paused" in talk.say(words)
    assert home.space.check().paused == []


def test_an_answer_that_speaks_of_stopping_is_told_that_nobody_is_paused(home, talk):
    question = ask(home, options=[])
    assert "Nobody is paused" in talk.say(f"{question.number} stop using floats")
    assert open_numbers(home) == []


def test_a_verdict_and_a_stop_in_one_message_both_count(home, talk):
    _, decision = submitted_task(home)
    talk.say(f"{decision.number} 驳回，先停下来")
    assert (open_numbers(home), sorted(home.space.check().paused)) == ([], [A, B])


def test_the_word_that_resumes_answers_no_agent_that_is_paused(home, talk):
    talk.say("暂停")
    question = ask(home, options=[])
    talk.push()
    talk.say("继续")
    assert (open_numbers(home), home.space.check().paused) == ([question.number], [])


def test_the_word_that_resumes_may_ask_for_more_of_what_was_shown(home, talk):
    question = ask(home, options=[])
    for words in ("暂停", f"看 {question.number}"):
        talk.say(words)
    assert "no more to show" in talk.say("继续")
    assert "Resumed" in talk.say("继续")
    assert open_numbers(home) == [question.number]


def test_a_stop_in_a_flood_stops(home, talk):
    for number in range(35):
        talk.app.say(f"@Agent B number {number}")
    talk.app.say("停")
    talk.turn()
    assert sorted(home.space.check().paused) == [A, B]


@pytest.mark.slow
def test_a_stop_ends_the_run(home, talk):
    home.configure(wake={B: stand_in(home, '(folder / "began").touch(); time.sleep(600)')})
    talk.app.hold = 25
    with home.watching():
        home.space.task_new("Export CSV", A, to=B)
        eventually((home.folder / "began").exists)
        talk.app.say("Agent B 先别动了，分支不对")
        (ended,) = eventually(lambda: home.events("run_ended"))
    assert ended.detail["result"] == "paused"


def test_a_message_for_nobody_wakes_the_first_agent_that_is_not_paused(home, talk):
    home.configure(wake={agent: stand_in(home, "space.ack_all(me)") for agent in (A, B)})
    talk.say("pause Agent A")
    assert talk.say("Back at six") == "Sent to Agent B."
    assert run_once(home, B)


def sync(source, target):
    shutil.copytree(source.root, target.root, dirs_exist_ok=True)


@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_pause_holds_after_a_resume_from_a_clock_that_is_ahead(home, make_home, has_arrived):
    home.space.pause(B)
    laptop = make_home("laptop", like=home, primary=False)
    laptop.clock.advance(600)
    laptop.space.resume(B)
    if has_arrived:
        sync(laptop, home)
        assert home.space.check().paused == []
    ledger = home.root / "Receipts" / f"{laptop.ctx.machine}.md"
    home.space.pause(B)
    shutil.copy(laptop.root / ledger.relative_to(home.root), ledger)
    for _ in ("with its journal", "without"):
        assert home.space.check().paused == [B]
        home.lose_journal()


def test_a_resume_lifts_a_pause_from_a_clock_that_is_ahead(home, make_home):
    laptop = make_home("laptop", like=home, primary=False)
    laptop.clock.advance(600)
    laptop.space.pause(B)
    sync(laptop, home)
    assert home.space.resume(B).agents == [B]
    assert home.space.check().paused == []
