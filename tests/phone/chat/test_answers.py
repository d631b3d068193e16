import re
from types import SimpleNamespace

import pytest

from tests.support.decisions import answer_taken, ask, open_numbers, submitted_task
from tests.support.home import A, B
from tests.support.tasks import statuses


@pytest.fixture
def question(home, talk):
    asked = ask(home)
    talk.push()
    return asked


@pytest.mark.parametrize("words", ["2", "{} 2", "#{} GBK", "gbk.", "/{}，２。"])
def test_an_answer_is_said_back_once(home, talk, question, words):
    assert talk.say(words.format(question.number)) == f"Answered Agent B: GBK (#{question.number})"
    assert answer_taken(home) == "GBK"
    assert talk.turn(3600) == []


def test_a_quote_picks_its_decision_among_several(home, talk, question):
    push, other = talk.app.last, ask(home, "Tabs or spaces?")
    talk.push()
    talk.say("2", quoting=push)
    assert open_numbers(home) == [other.number]


def test_a_quote_still_works_after_the_journal_is_lost(home, talk, question):
    push = talk.app.last
    home.lose_journal()
    talk.say("2", quoting=push)
    assert answer_taken(home) == "GBK"


def test_with_several_open_a_bare_answer_gets_which_one_and_then_its_number(home, talk, question):
    other = ask(home, "Tabs or spaces?")
    talk.push()
    assert talk.say("2").startswith("Which one?")
    assert len(open_numbers(home)) == 2
    talk.say(str(question.number))
    assert open_numbers(home) == [other.number]


def test_with_several_open_other_words_answer_nothing(home, talk, question):
    ask(home, "Tabs or spaces?")
    talk.push()
    assert "answers none" in talk.say("Back at six")
    assert len(open_numbers(home)) == 2


def test_a_yes_written_before_its_decision_was_sent_approves_nothing(home, talk):
    task, _ = submitted_task(home)
    talk.turn()
    assert talk.say("yes", ago=3600).startswith("Did you mean")
    assert statuses(home) == {task.id: "submitted"}


def test_a_yes_for_a_decision_that_closed_overnight_does_not_fall_to_the_next(home, talk):
    first, decision = submitted_task(home)
    talk.turn()
    talk.app.say("yes")
    home.clock.advance(3600)
    home.space.answer(decision.number, "no")
    second, _ = submitted_task(home, "Drop the database")
    assert "was closed already" in talk.turn()[0]
    assert statuses(home)[first.id] == "failed"
    assert statuses(home)[second.id] == "submitted"


def test_an_option_for_a_question_that_was_closed_unanswered_goes_to_no_agent(home, talk, question):
    home.space.answer(question.number, "seen")
    unread = home.space.status().unread
    assert f"#{question.number} was closed already" in talk.say("1")
    assert home.space.status().unread == unread


def test_other_words_for_a_submission_are_a_remark(home, talk):
    task, decision = submitted_task(home)
    talk.turn()
    assert "is still open" in talk.say("yes?")
    talk.say(f"{decision.number} 同意。")
    assert statuses(home) == {task.id: "done"}


def test_a_late_answer_is_refused_and_passed_on(home, talk, question):
    home.space.answer(question.number, "1")
    assert "It was answered with “UTF-8”." in talk.say(f"{question.number} no, Big5")
    assert ask(home).later == ["no, Big5"]


def test_a_mistyped_number_answers_nothing_and_its_words_are_kept(home, talk, question):
    assert "There is no #9999" in talk.say("9999 2")
    assert open_numbers(home) == [question.number]
    assert len(home.unread(A)) == 1


def test_an_amount_is_no_number(home, talk):
    ask(home, options=[])
    talk.push()
    talk.say("5000 rows at most")
    assert ask(home, options=[]).answer == "5000 rows at most"


def test_an_option_that_does_not_exist_is_refused(home, talk, question):
    assert "only 2 options" in talk.say("3")
    assert open_numbers(home) == [question.number]


def test_an_option_that_is_also_a_command_is_the_option(home, talk):
    ask(home, options=["继续", "暂停"])
    talk.push()
    assert talk.say("暂停").startswith("Answered")
    assert home.space.check().paused == []


def test_forwarded_words_answer_nothing(home, talk, question):
    talk.say(f"{question.number} 2", forward_origin={"type": "user"})
    assert open_numbers(home) == [question.number]


def test_a_double_tap_has_one_effect_and_one_reply(home, talk, question):
    data = talk.app.last.buttons["GBK"]
    talk.app.tap(data)
    talk.app.tap(data)
    assert talk.turn() == [f"Answered Agent B: GBK (#{question.number})"]
    assert len(home.unread(B)) == 1
    assert len(talk.app.answered_taps) == 2


@pytest.mark.parametrize("route", ["tap", "command"])
def test_buttons_go_once_the_decision_is_closed(home, talk, question, route):
    push = talk.app.last
    if route == "tap":
        talk.app.tap(push.buttons["GBK"])
    else:
        home.space.answer(question.number, "2")
    talk.turn()
    assert push.buttons == {}


def test_a_forged_button_or_a_strangers_tap_gets_nothing(home, talk, question):
    data = talk.app.last.buttons["GBK"]
    talk.app.tap(data.replace(":2:", ":1:"))
    talk.app.tap(data, sender=666)
    assert talk.turn() == []
    assert talk.app.answered_taps == []
    assert open_numbers(home) == [question.number]


def test_each_of_a_few_decisions_rings_with_its_own_buttons(home, talk):
    ask(home)
    ask(home, "Ready?", options=[])
    home.space.post("News", A)
    talk.turn()
    assert [list(message.buttons) for message in talk.app.messages[1:]] == [["UTF-8", "GBK"], ["Seen"]]


def test_only_decisions_ring(home, talk, question):
    home.space.post("News", A)
    talk.turn()
    talk.say("2")
    assert [message.is_loud for message in talk.app.messages[1:]] == [True, False, False]


@pytest.fixture
def submission(home, talk):
    task, decision = submitted_task(home)
    talk.turn()
    return SimpleNamespace(number=decision.number, status=lambda: statuses(home)[task.id])


def test_a_casual_yes_counts_straight_after_its_push(talk, submission):
    talk.say("好的")
    assert submission.status() == "done"


def test_a_casual_yes_after_other_talk_asks_first(talk, submission):
    talk.say("@Agent A the report can wait")
    assert talk.say("好的，谢谢").startswith("Did you mean")
    assert submission.status() == "submitted"


def test_an_options_number_for_a_question_that_closed_elsewhere_approves_nothing(home, talk, submission):
    number = ask(home).number
    talk.turn()
    home.space.answer(number, "1")
    home.clock.advance(60)
    talk.say("1")
    assert submission.status() == "submitted"


def test_second_thoughts_go_with_the_last_answer_and_not_to_the_next_decision(home, talk, submission):
    number = ask(home).number
    talk.turn()
    assert f"Still open: #{submission.number}" in talk.say(f"{number} 1")
    assert f"#{number} was closed already" in talk.say("不对，我点错了")
    assert submission.status() == "submitted"


def test_words_after_a_tap_on_reject_reach_the_holder(home, talk, submission):
    talk.app.tap(talk.app.last.buttons["reject"])
    talk.turn()
    talk.say("The totals are floats")
    assert any("The totals are floats" in home.text(note) for note in home.unread(B))


@pytest.mark.parametrize("joint", ["\n", " ", "，", "; "])
def test_two_answers_in_one_message_are_each_taken(home, talk, submission, question, joint):
    talk.say(f"{question.number} 2{joint}{submission.number} yes")
    assert (answer_taken(home), submission.status()) == ("GBK", "done")


@pytest.mark.parametrize(("words", "is_quoted"), [("在吗？", False), ("暂停", True), ("help", True)])
def test_a_greeting_or_a_command_is_no_answer(home, talk, question, words, is_quoted):
    talk.say(words, quoting=talk.app.last if is_quoted else None)
    assert open_numbers(home) == [question.number]


def test_show_gives_what_a_sign_off_needs_and_no_hash(home, talk):
    (code := home.folder / "export.py").write_bytes(b"x = 1")
    review = home.space.review_request([code], A, to=B, title="Export CSV", checks=["Exact totals"]).id
    token = home.space.task_claim(review, B).token
    home.space.review_verdict(review, token, "APPROVED", "Looks right", passed={"1": "Decimal"})
    talk.turn()
    shown = talk.say(f"show {open_numbers(home)[0]}")
    assert all(part in shown for part in ("\nexport.py", "Looks right", "Decimal"))
    assert not re.search(r"[0-9a-f]{16}|[/\\{]", shown)
