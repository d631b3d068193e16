import pytest

from tests.support.agents import run_once, stand_in
from tests.support.decisions import only_decision
from tests.support.home import A, B
from tests.support.needs import posix_only
from tests.support.reviews import approve, minutes_of, request, send_back
from tests.support.tasks import log_of, statuses

pytestmark = pytest.mark.slow


@pytest.fixture
def task(home):
    return home.space.task_new("Export", "user", to=A)


def hand_in(home, task):
    return home.space.task_submit(task.id, home.space.task_claim(task.id, A).token, "Done.")


@pytest.fixture(params=[B, "Agent B, Agent C"], ids=["one reviewer", "a meeting"])
def review(home, task, file, request):
    made = home.space.review_request(
        [file], A, to=request.param, title="Export", checks=["Exact"], task=task.id
    )
    hand_in(home, task)
    return made


def answer(home, review, route, *, yes):
    number = only_decision(home).number
    if route == "answer":
        return home.call("answer", number, "yes" if yes else "no, use tabs")
    if route == "tick":
        box = "Sign off" if yes else "Reject this"
        home.replace(minutes_of(review), f"[ ] {box}", f"[x] {box}")
    else:
        words = "同意" if yes else "不同意，use tabs"
        home.write("Exchange Log/mine.md", f"Re: [[{review.path.removesuffix('.md')}]] {words}")
    return "\n".join(home.told())


ROUTES = pytest.mark.parametrize("route", ["answer", "tick", "reply"])


def test_a_task_lists_its_reviews(home, task, review):
    assert [each.id for each in home.space.task_show(task.id).reviews] == [review.id]
    assert review.id in home.call("task", "show", task.id)


@ROUTES
def test_one_answer_signs_and_accepts(home, task, review, route):
    assert home.space.todo().decisions == []
    approve(home, review)
    assert "A yes also accepts its task." in only_decision(home).text
    answer(home, review, route, yes=True)
    assert home.space.todo().decisions == []
    assert (statuses(home)[task.id], statuses(home)[review.id]) == ("done", "done")


@ROUTES
def test_one_answer_declines_and_rejects_and_the_next_round_is_for_the_retry(home, task, review, route):
    answer(home, approve(home, review), route, yes=False)
    assert (statuses(home)[task.id], statuses(home)[review.id]) == ("failed", "failed")
    assert home.space.review_again(review.id, A).task == f"{task.id}-retry1"
    assert [each.id for each in home.space.task_show(task.id).reviews] == [review.id]


@ROUTES
def test_changed_files_are_said_at_the_sign_off_and_the_task_is_not_accepted(home, task, review, file, route):
    approve(home, review)
    home.told()
    file.write_bytes(b"changed afterwards")
    assert "export.py" in answer(home, review, route, yes=True)
    assert only_decision(home).kind == "accept"


def test_a_tick_is_warned_of_changes_though_no_watcher_ran_before_it(home, file):
    review = approve(home, request(home, [file]))
    file.write_bytes(b"changed afterwards")
    home.replace(minutes_of(review), "[ ] Sign off", "[x] Sign off")
    home.told()
    assert home.alerts() == ["signed_but_changed"]
    home.lose_journal()
    home.told()
    assert home.alerts() == []


def test_files_that_changed_before_the_push_are_named_in_it(home, file):
    review = approve(home, request(home, [file]))
    file.write_bytes(b"changed afterwards")
    home.lose_journal()
    assert "have changed since the verdict: export.py" in only_decision(home).text
    assert "export.py" in home.call("review", "signoff", review.id)


def test_the_two_commands_do_one_thing_each(home, task, review):
    home.space.review_signoff(approve(home, review).id)
    assert only_decision(home).kind == "accept"


def test_accepting_leaves_the_review_to_be_signed(home, task, review):
    approve(home, review)
    home.space.task_accept(task.id, "user")
    assert only_decision(home).kind == "signoff"


def test_a_failed_round_is_the_requesters_for_two_hours_and_accepting_warns(home, task, review):
    send_back(home, review)
    assert home.space.todo().decisions == []
    home.clock.advance(2 * 3600 + 1)
    assert "its review did not pass" in only_decision(home).text
    assert f"did not pass ({review.id})" in home.call("task", "accept", task.id, "--as", "user")


def test_a_later_approval_by_the_same_reviewers_ends_the_warning(home, task, file):
    send_back(home, request(home, [file], task=task.id))
    approve(home, request(home, [file], task=task.id, title="Export, mended"))
    hand_in(home, task)
    assert home.space.answer(only_decision(home).number, "yes").task_status == "done"


def test_one_approval_does_not_accept_a_task_that_another_review_holds_up(home, task, file):
    first, second = (request(home, [file], to=B, task=task.id, title=title) for title in ("Code", "Docs"))
    hand_in(home, task)
    for review, status in ((first, None), (second, "done")):
        approve(home, review)
        assert home.space.answer(only_decision(home).number, "yes").task_status == status


def test_an_acceptance_that_was_asked_before_the_request_gives_way_and_can_still_be_answered(
    home, task, file
):
    hand_in(home, task)
    number = only_decision(home).number
    request(home, [file], task=task.id)
    assert home.space.todo().decisions == []
    assert home.space.answer(number, "yes").outcome == "accepted"


def test_a_box_of_the_task_works_while_it_is_in_review(home, task, review):
    home.replace(log_of(task), "[ ] Reject", "[x] Reject")
    assert statuses(home)[task.id] == "failed"


@pytest.mark.parametrize("route", ["answer", "tick"])
def test_a_signature_on_a_part_accepts_no_later_work(home, task, file, route):
    answer(home, review := approve(home, request(home, [file], task=task.id)), route, yes=True)
    hand_in(home, task)
    home.lose_journal()
    assert (only_decision(home).kind, statuses(home)[review.id]) == ("accept", "done")


@pytest.mark.parametrize(("afterwards", "status"), [({}, "done"), ({"more.py": "x"}, "submitted")])
def test_a_signature_on_all_changes_accepts_them_when_they_are_handed_in(
    home, task, repository, afterwards, status
):
    repository.write({"a.py": "a = 2\n"})
    answer(home, approve(home, request(home, task=task.id)), "answer", yes=True)
    repository.write(afterwards)
    repository.commit()
    assert hand_in(home, task).status == status


@pytest.mark.parametrize("to", [B, "Agent B, Agent C"])
def test_after_a_review_means_a_signed_approval(home, file, to):
    review = request(home, [file], to=to)
    waiting = home.space.task_new("Release", A, after=[review.id])
    home.space.review_signoff(send_back(home, review).id)
    assert home.space.task_show(waiting.id).blocked_by == [review.id]
    assert "did not pass" in only_decision(home).text
    home.space.review_again(review.id, A)
    approve(home, review)
    assert home.space.task_show(waiting.id).blocked_by == [review.id]
    home.space.review_signoff(review.id)
    assert home.space.task_show(waiting.id).blocked_by == []


ASKS_FOR_A_REVIEW = """
reviews = space.task_show(task, agent=me).reviews if task else []
if task and not reviews:
    space.review_request([folder / "export.py"], me, to="Agent B", title="Export", checks=["Exact"])
elif task and reviews[0].verdict == "CHANGES_REQUESTED":
    space.review_again(reviews[0].id, me)
elif task and reviews[0].status == "done":
    space.task_submit(task, token, "Committed.")
space.ack_all(me)
"""


def test_a_task_spends_no_tries_while_it_is_in_review(home, file):
    def runs():
        return sum(home.clock.advance(10) or run_once(home, A) for _ in range(2))

    home.configure(wake={A: stand_in(home, ASKS_FOR_A_REVIEW, tries=1)})
    task = home.space.task_new("Export", "user", to=A)
    assert runs() == 1
    (review,) = home.space.task_show(task.id).reviews
    for step in (send_back, approve, lambda home, review: home.space.review_signoff(review.id)):
        step(home, review)
        assert runs() == 1
    assert statuses(home)[task.id] == "submitted"
    assert home.alerts() == []


def test_a_sign_off_says_what_it_does_to_a_task_that_comes_in_later(home, task, file):
    approve(home, request(home, [file], task=task.id))
    assert "if that has been handed in by then" in only_decision(home).text
    hand_in(home, task)
    assert "Handed in: Done.\nA yes also accepts its task." in only_decision(home).text


def test_a_change_after_the_verdict_is_in_todo(home, task, review, file):
    approve(home, review)
    only_decision(home)
    file.write_bytes(b"changed afterwards")
    assert "changed since the verdict: export.py" in only_decision(home).text


@posix_only
def test_work_on_top_of_a_review_of_all_changes_is_not_accepted_with_it(home, task, repository):
    repository.write({"a.py": "a = 2\n"})
    review = approve(home, request(home, task=task.id))
    repository.write({"extra.py": "unreviewed\n"})
    hand_in(home, task)
    answer(home, review, "answer", yes=True)
    assert "changes that were made after its review" in only_decision(home).text


def test_undoing_a_change_accepts_nothing_in_the_persons_name(home, task, review, file):
    reviewed = file.read_bytes()
    approve(home, review)
    file.write_bytes(b"changed afterwards")
    answer(home, review, "answer", yes=True)
    file.write_bytes(reviewed)
    home.lose_journal()
    assert only_decision(home).kind == "accept"

    answer(home, approve(home, request(home, [file], task=task.id)), "answer", yes=True)
    assert statuses(home)[task.id] == "done"


def test_a_failed_review_that_was_withdrawn_still_warns(home, task, review):
    home.space.task_cancel(send_back(home, review).id, "user")
    assert "its review did not pass" in only_decision(home).text
