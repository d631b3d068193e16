"""A decision that is over does not look open, and showing that is nobody's news."""

import pytest

from tests.support.decisions import answer_taken, ask, only_decision, submitted_task
from tests.support.home import A, B
from tests.support.reviews import approve, minutes_of, request
from tests.support.tasks import log_of, statuses, submit


def assert_that_nothing_follows(home, path):
    text, unread = home.text(path), home.unread(A) + home.unread(B)
    assert home.told() == [] and home.alerts() == []
    home.lose_journal()
    home.told()
    assert (home.text(path), home.unread(A) + home.unread(B)) == (text, unread)
    assert home.space.todo().decisions == [] and home.alerts() == []


@pytest.mark.parametrize(("words", "chosen"), [("2", ["GBK"]), ("Neither, @Agent A says", [])])
def test_a_question_shows_its_answer(home, words, chosen):
    question = ask(home)
    home.space.answer(question.number, words)
    text = home.text(question.path)
    assert "[ ]" not in text and [line[4:] for line in text.split("\n") if line.startswith("- ✅")] == chosen
    assert "> [!success] It was answered with" in text
    assert question.path not in home.unread(A) + home.unread(B) + home.unread("user")
    home.told()
    assert [event.path for event in home.events("edited")] == []
    assert_that_nothing_follows(home, question.path)


def test_a_withdrawn_question_says_so(home):
    home.space.ask_close((question := ask(home)).number, B)
    home.told()
    assert "[ ]" not in home.text(question.path) and "Its asker has closed it" in home.text(question.path)


def test_an_answer_that_was_typed_is_read_as_before(home):
    question = ask(home)
    home.append(question.path, "\nBig5\n")
    home.told()
    assert answer_taken(home) == "Big5"
    home.told()
    assert "[ ]" not in home.text(question.path)
    assert "Big5" in home.call("answer", question.number, "1", status=3)
    assert home.alerts() == []


@pytest.mark.parametrize(("words", "line"), [("yes", "- ✅ Accept"), ("reject too slow", "- ✅ Reject")])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_log_shows_the_choice(home, words, line, newline):
    task, decision = submitted_task(home)
    home.write(decision.path, home.text(decision.path).replace("\n", newline))
    home.space.answer(decision.number, words)
    home.space.ack_all(B)
    text = home.text(decision.path)
    assert line in text and text.count("✅") == 1 and "[ ]" not in text
    home.told()
    assert_that_nothing_follows(home, decision.path)
    assert statuses(home)[task.id] == ("done" if words == "yes" else "failed")


def test_the_persons_own_tick_is_left_as_it_is(home):
    _, decision = submitted_task(home)
    home.replace(decision.path, "[ ] Accept", "[x] Accept")
    home.told()
    assert "[x] Accept" in home.text(decision.path) and "[ ] Reject" in home.text(decision.path)


def test_only_the_boxes_that_can_still_be_ticked_are_left(home):
    task = home.space.task_new("Export", "user", to=B)
    review = approve(home, request(home, [home.root / "To Agent A.md"], to=B, task=task.id))
    submit(home, task.id)
    home.space.answer(only_decision(home).number, "yes")
    assert "[ ]" not in home.text(log_of(task))
    assert "✅ Sign off" in home.text(minutes_of(review)) and "[ ] Reject" in home.text(minutes_of(review))
    home.space.task_reopen(task.id, "user")
    submit(home, task.id)
    assert home.text(log_of(task)).count("[ ]") == 2


def test_a_note_in_another_encoding_keeps_its_bytes(home):
    _, decision = submitted_task(home)
    home.write(decision.path, before := home.text(decision.path).encode("utf-16"))
    home.space.answer(decision.number, "yes")
    assert home.bytes(decision.path).startswith(before)
