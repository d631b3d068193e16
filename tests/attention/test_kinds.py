"""A kind of decision is one class and its words. The rest knows it only through `Kind`."""

from tests.support.decisions import only_decision
from tests.support.home import A
from vaultcollab.attention import kinds
from vaultcollab.attention.kinds.base import AnsweredByNumber, Effect
from vaultcollab.engine import survey
from vaultcollab.format import ledger
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.words import pushes

NOTE = "Shared Rules/budget.md"


class Budget(AnsweredByNumber):
    causes = ("budget",)

    def __init__(self):
        self.applied = []

    def find(self, ctx, outstanding):
        if ctx.journal.index.has(NOTE):
            yield DecisionRow("budget", NOTE, "", A, ctx.clock(), id="budget", title="The budget")

    def apply(self, ctx, row):
        self.applied.append(row.verdict)
        return Effect()


def test_a_new_kind_is_listed_pushed_answered_and_applied(home, monkeypatch):
    monkeypatch.setattr(survey, "KINDS", (*kinds.KINDS, budget := Budget()))
    monkeypatch.setitem(kinds._BY_CAUSE, "budget", budget)
    monkeypatch.setitem(pushes.WORDS, "decision.budget", ("#{number} {title} is spent",) * 2)
    home.write(NOTE, "# Budget\n")
    decision = only_decision(home)
    assert (decision.kind, decision.headline) == ("stuck", f"#{decision.number} The budget is spent")
    assert decision.headline in home.told()[0]
    assert home.space.answer(decision.number, "retry").outcome == "retried"
    assert budget.applied == ["yes"] and home.space.todo().decisions == []


def test_a_kind_of_a_later_release_is_never_shown_and_keeps_its_number(home):
    fact = ledger.Fact(ledger.Decision("later", "412", "dreamt", "To Agent A.md"), home.clock())
    home.write("Receipts/other.md", ledger.line_of(fact, "other"))
    assert home.space.todo().decisions == [] and home.space.check().problems == []
    assert home.ctx.journal.decisions.is_in_use(412, home.clock())
