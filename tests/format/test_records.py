import json

from vaultcollab.format import ledger
from vaultcollab.format.cards.meanings import Doubt, Field, Progress, Unclear
from vaultcollab.format.records import from_plain, to_plain
from vaultcollab.store.journal.index import CardFields, Facts, SeenReceipt


def test_a_record_comes_back_as_it_was_and_its_defaults_are_not_written():
    facts = Facts(
        for_everyone=False,
        to=["甲"],
        receipts=[SeenReceipt("甲", "14:05", "", True, 1)],
        unclear=[Unclear(Field.STATUS, "差不多", Doubt.UNKNOWN)],
        card=CardFields(progress=Progress.DONE, priority=0),
    )
    plain = json.loads(json.dumps(to_plain(facts)))
    assert plain.keys() == {"for_everyone", "to", "receipts", "unclear", "card"}
    assert plain["card"] == {"progress": "done", "priority": 0}
    assert (read := from_plain(Facts, plain)) == facts and read.card.progress is Progress.DONE


def test_a_field_that_is_unknown_or_unfit_is_left_out():
    assert from_plain(ledger.Read, {"path": "a.md", "version": 7, "later": "x"}) == ledger.Read("a.md")
    assert from_plain(CardFields, {"progress": "no such", "after": None}) == CardFields()


def test_a_ledger_passes_over_the_kinds_of_a_later_release_and_notices_damage():
    line = ledger.line_of(fact := ledger.Fact(ledger.Read("甲 -->.md", "v1"), 1e9, "A"), "desk")
    later, damaged = line.replace('"read"', '"dreamt"'), line.replace('"at"', "at")
    assert ledger.parse([later, line]) == ([(fact, range(1, 2))], False)
    assert ledger.parse([line, damaged]) == ([(fact, range(1))], True)
