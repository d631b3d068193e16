"""One pass for everybody, and one answer for every route."""

import pytest

from tests.support.decisions import ask, only_decision, submitted_task
from tests.support.home import A, B
from tests.support.reviews import approve, minutes_of, request
from tests.support.tasks import statuses
from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.engine import passes
from vaultcollab.engine.plan import plan
from vaultcollab.engine.survey import survey
from vaultcollab.format import ledger
from vaultcollab.install import status
from vaultcollab.scan.stillness import settle
from vaultcollab.watcher import generated
from vaultcollab.watcher.jobs import hand_over


def answers_in_the_ledger(home):
    facts = ledger.parse(home.text(f"Receipts/{home.ctx.machine}.md").split("\n")).facts
    decisions = (fact.data for fact, _ in facts if isinstance(fact.data, ledger.Decision))
    return [(entry.verdict, entry.via) for entry in decisions if entry.status == "answered"]


@pytest.mark.parametrize("route", ["command", "task_command", "note"])
def test_every_route_to_a_signature_appends_one_answer(home, route):
    review = approve(home, request(home, [home.root / "To Agent A.md"], to=B))
    number = only_decision(home).number
    if route == "note":
        home.replace(minutes_of(review), "[ ] Sign", "[x] Sign")
    else:
        home.call(*(("answer", number, "yes") if route == "command" else ("review", "signoff", review.id)))
    assert statuses(home) == {review.id: "done"}
    home.space.check()
    assert answers_in_the_ledger(home) == [("yes", route)]
    assert len(home.events("signed")) == 1


def test_an_answer_that_could_not_be_carried_out_is_told_and_carried_out_later(home, monkeypatch):
    task, decision = submitted_task(home)

    def fail(*_):
        raise PermissionError(13, "locked", "session.md")

    with monkeypatch.context() as patch:
        patch.setattr(Acceptance, "apply", fail)
        home.call("answer", decision.number, "reject, too slow", status=1)
        assert statuses(home) == {task.id: "submitted"}
    assert "too slow" in home.space.task_show(f"{task.id}-retry1").card
    assert home.alerts() == ["not_decided"]


def test_a_pass_that_fails_holds_back_no_push(home, monkeypatch):
    home.told()
    home.space.post("The build is green", A)
    monkeypatch.setattr(passes, "survey", lambda *_, **__: 1 / 0)
    settle(home.ctx)
    hand_over(home.ctx, (told := []).append)
    assert "The build is green" in "".join(told)


@pytest.mark.parametrize(
    "command",
    [
        ("answer", "{number}", "yes"),
        ("ask", "Tabs?", "--as", B),
        ("post", "Tabs?", "--to", "user", "--as", B),
        ("task", "accept", "{task}", "--as", "user"),
        ("task", "new", "More", "--as", A),
        ("pause",),
        ("todo",),
        ("check",),
        ("status",),
    ],
    ids=" ".join,
)
def test_a_command_runs_the_pass_at_most_once_before_its_write_and_once_after(home, monkeypatch, command):
    task, decision = submitted_task(home)
    scans, run_pass = [], passes.run_pass

    def counted(ctx, **options):
        scans.append(options.get("scan", "all") is not None)
        return run_pass(ctx, **options)

    for module in (passes, generated, status):
        monkeypatch.setattr(module, "run_pass", counted)
    home.call(*(word.format(number=decision.number, task=task.id) for word in command))
    assert scans in ([True], [False], [True, False])


def test_a_pass_leaves_nothing_to_do_and_the_next_one_writes_nothing(home):
    submitted_task(home)
    home.append(ask(home).path, "\nGBK\n")
    passes.run_pass(home.ctx, watching=True)
    assert plan(survey(home.ctx, watching=True), home.clock()).actions == []
    revision = home.ctx.journal.database.revision()
    passes.run_pass(home.ctx, scan=None, watching=True)
    assert home.ctx.journal.database.revision() == revision


@pytest.mark.parametrize("command", ["todo", "status", "task list"])
def test_without_a_watcher_a_command_that_opens_a_decision_puts_it_into_the_overview(home, command):
    home.write("Exchange Log/q.md", f"---\nfrom: {A}\nto: user\n---\n# Which encoding?\n")
    home.call(*command.split())
    assert "Which encoding?" in home.text(home.ctx.layout.status_note)
