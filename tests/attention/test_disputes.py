"""When two machines disagree, the refusal holds, and the person is told."""

import pytest

from tests.support.decisions import QUESTION, ask, only_decision, submitted_task, tick_from_another_machine
from tests.support.home import A, B
from tests.support.reviews import approve, minutes_of, request
from tests.support.tasks import statuses, submit

ORDERS = pytest.mark.parametrize("no_is_first", [True, False])
PLACES = pytest.mark.parametrize("no_is_here", [True, False])


def sync(first, second):
    """As Syncthing does: a log that both have changed gets a conflict copy."""
    for source, target in ((first, second), (second, first)):
        for file in list(source.root.rglob("*.md")):
            path = file.relative_to(source.root).as_posix()
            if not (target.root / path).exists() or file.read_bytes().startswith(target.bytes(path)):
                target.write(path, file.read_bytes())
            elif file.name == "session.md" and not target.bytes(path).startswith(file.read_bytes()):
                target.write(
                    path.replace(".md", ".sync-conflict-20261231-101010-ABCDEFG.md"), file.read_bytes()
                )


def disagree(home, make_home, yes, no, *, no_is_first, no_is_here):
    number, laptop = only_decision(home).number, make_home("laptop", like=home, primary=False)
    answers = [(home if no_is_here else laptop, no), (laptop if no_is_here else home, yes)]
    for machine, words in answers if no_is_first else reversed(answers):
        machine.space.answer(number, words)
    sync(home, laptop)
    assert "".join(home.told() + home.told()).count("answered both yes and no") == 1
    return laptop


@ORDERS
@PLACES
def test_of_a_sign_off_and_its_task(home, make_home, no_is_first, no_is_here):
    task = home.space.task_new("Export", "user", to=B)
    review = approve(home, request(home, [home.root / "To Agent A.md"], to=B, task=task.id))
    submit(home, task.id)
    laptop = disagree(home, make_home, "yes", "no", no_is_first=no_is_first, no_is_here=no_is_here)
    for machine in (home, laptop):
        assert statuses(machine) == {review.id: "failed", task.id: "failed", f"{task.id}-retry1": "open"}


@ORDERS
def test_of_stuck_work(home, make_home, no_is_first):
    name = home.space.task_new("Export", A, to=B).id
    for attempt in (name, f"{name}-retry1", f"{name}-retry2"):
        submit(home, attempt)
        home.space.task_reject(attempt, A, "wrong")
    disagree(home, make_home, "retry", "cancel", no_is_first=no_is_first, no_is_here=False)
    assert statuses(home)[attempt] == "cancelled"


@ORDERS
def test_of_a_question(home, make_home, no_is_first):
    ask(home, options=[])
    disagree(home, make_home, "yes", "no", no_is_first=no_is_first, no_is_here=False)
    assert home.space.ask(QUESTION, B).answer == "no"


def test_a_ticked_no_that_arrives_after_the_yes_holds(home):
    task, decision = submitted_task(home)
    home.space.answer(decision.number, "yes")
    tick_from_another_machine(home, decision.path, "Reject")
    assert statuses(home) == {task.id: "failed", f"{task.id}-retry1": "open"}
    assert "The no holds" in "".join(home.told())


def test_a_ticked_no_also_rejects_what_the_signature_had_accepted(home):
    task = home.space.task_new("Export", "user", to=B)
    review = approve(home, request(home, [home.root / "To Agent A.md"], to=B, task=task.id))
    submit(home, task.id)
    home.space.answer(only_decision(home).number, "yes")
    home.replace(minutes_of(review), "[ ] Reject", "[x] Reject")
    assert statuses(home) == {review.id: "failed", task.id: "failed", f"{task.id}-retry1": "open"}
