import pytest

from tests.support.decisions import only_decision, open_numbers, submitted_task
from tests.support.home import A, B
from tests.support.tasks import log_of, mail_of, statuses, submit


def test_only_a_task_that_the_person_gave_waits_for_them(home):
    submit(home, home.space.task_new("Between agents", A, to=B).id)
    assert open_numbers(home) == []


@pytest.mark.parametrize("way", ["command", "tick", "reply"])
def test_a_submission_is_accepted(home, way):
    task, decision = submitted_task(home)
    if way == "command":
        home.call("answer", decision.number, "yes")
    elif way == "tick":
        home.replace(decision.path, "[ ] Accept", "[x] Accept")
    else:
        home.write("Exchange Log/mine.md", f"回复 [[{task.path.removesuffix('.md')}]]：通过")
    assert statuses(home) == {task.id: "done"}
    assert open_numbers(home) == []


def test_the_reason_under_a_ticked_rejection_goes_into_the_retry(home):
    task, decision = submitted_task(home)
    home.replace(decision.path, "[ ] Reject", "[x] Reject")
    home.append(decision.path, "\nThe totals are wrong.\n")
    assert "The totals are wrong." in home.text(home.space.task_show(f"{task.id}-retry1").path)


def test_both_boxes_decide_nothing(home):
    task, decision = submitted_task(home)
    home.replace(decision.path, "[ ]", "[x]")
    assert statuses(home) == {task.id: "submitted"}
    assert home.alerts() == ["several_ticked"]


def test_a_result_cannot_accept_itself(home):
    task = home.space.task_new("Export CSV", "user", to=B)
    submit(home, task.id, "Done.\n\n- [x] Accept\n\nyes")
    assert statuses(home) == {task.id: "submitted"}


def test_other_words_are_a_remark_for_the_holder(home):
    _, decision = submitted_task(home)
    assert home.space.answer(decision.number, "Which delimiter?").outcome == "remark"
    assert open_numbers(home) == [decision.number]
    assert any("Which delimiter?" in home.text(note) for note in home.unread(B))


def test_cancelling_a_task_closes_its_decision(home):
    task, _ = submitted_task(home)
    home.space.task_cancel(task.id, "user")
    assert open_numbers(home) == []


def test_a_retry_keeps_the_plan_and_who_gave_the_task(home):
    task = home.space.task_new("Export CSV", "user", to=B)
    home.space.task_plan(task.id, B, {"add_steps": [{"id": "1", "description": "Write it"}]})
    submit(home, task.id)
    home.space.answer(only_decision(home).number, "no, too slow")
    assert "Write it" in home.call("task", "show", f"{task.id}-retry1")
    submit(home, f"{task.id}-retry1")
    assert only_decision(home).kind == "accept"


def test_the_third_rejection_is_stuck_until_the_person_says_retry(home):
    name = home.space.task_new("Export CSV", A, to=B).id
    for attempt in (name, f"{name}-retry1", f"{name}-retry2"):
        submit(home, attempt)
        home.space.task_reject(attempt, A, "wrong")
    assert only_decision(home).kind == "stuck"
    home.space.answer(only_decision(home).number, "retry")
    assert statuses(home)[f"{name}-retry2"] == "open"


def test_a_dependency_that_can_never_finish_is_stuck(home):
    first = home.space.task_new("First", A)
    second = home.space.task_new("Second", A, after=[first.id])
    home.space.task_cancel(first.id, A)
    home.space.answer(only_decision(home).number, "cancel")
    assert statuses(home)[second.id] == "cancelled"


def test_a_submission_says_that_an_edit_of_its_card_was_not_read(home):
    task = home.space.task_new("Export CSV", "user", to=B, body="As UTF-8.")
    token = home.space.task_claim(task.id, B).token
    home.replace(task.path, "As UTF-8.", "As GBK.")
    assert "was edited" in home.space.hook(B, "one", "tool")
    assert "edited" in home.call("task", "submit", task.id, "done", "--token", token)
    assert "without reading" in home.text(log_of(task))
    assert "without reading" in only_decision(home).text


def test_a_task_that_nobody_picks_up_is_told_once(home):
    home.space.task_new("Export CSV", "user", to=B)
    for _ in range(3):
        home.clock.advance(3600)
        home.told()
    assert home.alerts() == ["unclaimed"]


def test_a_remark_typed_in_the_log_reaches_the_holder_and_the_person_hears_that_it_is_open(home):
    _, decision = submitted_task(home)
    home.append(decision.path, "\nWhich delimiter?\n")
    assert open_numbers(home) == [decision.number]
    assert "Which delimiter?" in mail_of(home, B)
    assert home.alerts() == ["remark"]


def test_a_reason_typed_long_after_its_tick_reaches_the_holder(home):
    _, decision = submitted_task(home)
    home.replace(decision.path, "[ ] Reject", "[x] Reject")
    assert open_numbers(home) == []
    home.append(decision.path, "\nThe totals are wrong.\n")
    home.told()
    assert "The totals are wrong." in mail_of(home, B)


@pytest.fixture
def approved(home):
    review = home.space.review_request([home.root / "To Agent A.md"], A, to=B, title="Export CSV")
    home.space.review_verdict(review.id, home.space.task_claim(review.id, B).token, "APPROVED")
    return review


def test_both_boxes_under_an_approval_decide_nothing(home, approved):
    home.replace(log_of(approved), "[ ]", "[x]")
    assert only_decision(home).kind == "signoff"
    assert home.alerts() == ["several_ticked"]


def test_both_boxes_in_a_log_of_the_first_release_still_decline(home, approved):
    home.write(
        log_of(approved),
        home.text(log_of(approved)).replace(',"rules":"2"', "").replace("[ ]", "[x]"),
    )
    home.lose_journal()
    assert statuses(home) == {approved.id: "failed"}
