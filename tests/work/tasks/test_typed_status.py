"""A status that is typed on a card has no author."""

import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import only_decision, open_numbers
from tests.support.home import A, B
from tests.support.reviews import approve, request
from tests.support.tasks import statuses, submit
from vaultcollab import RefusedError

CARD, WORK = "Task Queue/export.md", "To: Agent B\n\nExport the books.\n\n## Notes\n\nAs CSV.\n"


@pytest.fixture
def card(home):
    home.write(CARD, WORK)
    home.space.inbox(B)
    return CARD


def type_on_top(home, line, path=CARD):
    home.write(path, f"{line}\n{home.text(path)}")


def is_handed_out(home):
    try:
        return bool(home.space.task_claim(None, B))
    except RefusedError:
        return False


@pytest.mark.parametrize("lease", ["held", "released", "run out", "submitted"])
def test_done_on_a_card_that_was_claimed_is_a_submission(home, card, lease):
    later = home.space.task_new("Publish", A, after=["export"])
    token = home.space.task_claim(card, B).token
    if lease in ("released", "submitted"):
        (home.space.task_release if lease == "released" else home.space.task_submit)(card, token, "so far")
    home.clock.advance(7200 * (lease == "run out"))
    type_on_top(home, "Status: done")
    assert (only_decision(home).kind, only_decision(home).agent) == ("accept", B)
    assert home.space.task_show(later.id).blocked_by == ["export"]
    home.space.answer(only_decision(home).number, "yes")
    assert statuses(home)["export"] == "done"


def test_a_holder_that_marks_its_card_done_first_can_still_hand_in_its_result(home, card):
    token = home.space.task_claim(card, B).token
    type_on_top(home, "Status: done")
    assert home.space.task_submit(card, token, "It is in export.py").status == "submitted"
    assert "It is in export.py" in home.space.task_show(card).log


def test_done_on_a_card_that_nobody_has_worked_on_closes_it(home, card):
    type_on_top(home, "Status: done")
    assert (statuses(home), open_numbers(home)) == ({"export": "done"}, [])


def edit_in_a_run(home, line, then=""):
    script = (
        f'card = space.root / "{CARD}"; card.write_bytes({line!r}.encode() + b"\\n" + card.read_bytes())\n'
    )
    home.configure(wake={B: stand_in(home, script + then)})


def test_done_from_a_run_that_has_not_claimed_the_card_is_a_submission(home, card):
    home.told()
    edit_in_a_run(home, "Status: done", "space.ack_all(me)")
    home.space.post("Have a look at the queue", A, to=B)
    assert run_once(home)
    assert (statuses(home), only_decision(home).agent) == ({"export": "submitted"}, B)


def test_a_run_that_mends_a_typo_on_a_finished_card_submits_nothing(home, card):
    type_on_top(home, "Status: done")
    home.told()
    home.clock.advance(3600)
    edit_in_a_run(home, "Tags: export", "space.ack_all(me)")
    home.space.post("Tidy the queue", A, to=B)
    assert run_once(home)
    assert (statuses(home), open_numbers(home)) == ({"export": "done"}, [])


def test_done_on_a_review_signs_nothing(home):
    review = approve(home, request(home, [home.root / "To Agent A.md"], to=B))
    home.replace(review.path, "\nid: ", "\nstatus: done\nid: ")
    assert only_decision(home).kind == "signoff"


def test_an_old_copy_does_not_undo_a_cancellation(home, card):
    type_on_top(home, "状态：取消")
    assert statuses(home) == {"export": "cancelled"}
    home.write(card, WORK)
    home.lose_journal()
    assert not is_handed_out(home)
    assert "Still cancelled" in only_decision(home).headline
    home.space.answer(only_decision(home).number, "retry")
    assert is_handed_out(home)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("Status: cancelled", "cancelled"),
        ("**状态**：已取消", "cancelled"),
        ("状态：取消", "open"),
        ("取消", "open"),
    ],
)
def test_a_cancellation_at_the_end_of_a_card_counts_or_is_reported(home, card, line, status):
    home.space.ack(card, B)
    home.append(card, f"\n{line}\n")
    assert statuses(home) == {"export": status}
    assert not is_handed_out(home)
    assert status == "cancelled" or home.problems() == {(card, "last_word")}


@pytest.mark.parametrize(
    "ending", ["The button says:\n\n取消", "- 确定\n- 取消", "Cancel the order if it is empty."]
)
def test_a_card_may_end_in_such_a_word(home, ending):
    home.write(CARD, f"{WORK}\n{ending}\n")
    assert is_handed_out(home)


@pytest.mark.parametrize("body", ["Rename the button.\n\n取消", "x\n\n## Log\n\nStatus: cancelled"])
def test_the_text_of_a_task_that_is_given_by_command_stops_nothing(home, body):
    home.space.task_new("Rename", A, to=B, body=body)
    assert is_handed_out(home)


@pytest.mark.parametrize(("line", "status"), [("Status: cancelled", "cancelled"), ("状态：暂停", "open")])
def test_a_stop_on_a_card_covers_its_retries(home, card, line, status):
    for name in ("export", "export-retry1"):
        submit(home, name)
        home.space.task_reject(name, "user", "wrong")
    type_on_top(home, line)
    assert statuses(home)["export-retry2"] == status
    assert not is_handed_out(home)


@pytest.mark.parametrize(("line", "status"), [("状态：暂停", "open"), ("Status: cancelled", "cancelled")])
def test_a_stop_on_a_card_at_work_ends_the_run(home, card, line, status):
    edit_in_a_run(home, line, "space.inbox(me); time.sleep(600)")
    assert run_once(home)
    assert [event.detail["result"] for event in home.events("run_ended")] == ["lease_lost"]
    assert (statuses(home), open_numbers(home)) == ({"export": status}, [])
    assert home.events("held", "cancelled")


def test_a_hold_wakes_nobody_until_it_is_lifted(home, card):
    home.configure(wake={B: stand_in(home, 'space.task_submit(task, token, "done")')})
    home.space.task_claim(card, B)
    type_on_top(home, "状态：暂停")
    assert not run_once(home)
    home.replace(card, "状态：暂停\n", "")
    assert run_once(home)
    assert statuses(home) == {"export": "submitted"}


def test_a_holder_may_say_on_its_card_that_the_work_is_in_review(home, card):
    home.space.task_claim(card, B)
    type_on_top(home, "Status: in review")
    assert statuses(home) == {"export": "claimed"}


def test_a_card_on_hold_can_be_claimed_by_its_id(home, card):
    type_on_top(home, "Status: on hold")
    home.space.task_claim(card, B)
    assert statuses(home) == {"export": "claimed"}
