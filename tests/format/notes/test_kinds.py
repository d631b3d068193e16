import pytest

from tests.support.home import A
from vaultcollab import words
from vaultcollab.format.entries.entry import MARKER, marker_of, new_entry, parse_payload
from vaultcollab.format.entries.kinds import EntryKind, Told
from vaultcollab.format.entries.records import Claimed, Planned, Renewed


def test_every_kind_in_a_log_has_its_sentences():
    for kind in (kind for kind in EntryKind if kind.belongs_in_a_log):
        assert words.knows(f"note.entry.{kind}"), kind
        assert words.knows(f"push.event.{kind}") == (kind.traits.told in (Told.GATHERED, Told.QUIETLY)), kind


@pytest.mark.parametrize("kind", ["moved", "alert", "summary", "backlog", "post", "from a later release"])
def test_an_entry_of_any_other_kind_is_only_a_report(home, phone, kind):
    task = home.space.task_new("work", A)
    home.told()
    home.configure(channels={"phone": phone.url})
    fields = f'"id":"1","kind":"{kind}","by":"{A}","at":"2026-01-01T00:00:00Z","machine":"m"'
    home.append(task.path.replace("task.md", "session.md"), f"- x <!-- vc1 {{{fields}}} -->\n")
    home.space.watch(once=True)
    assert [message.split("\n")[0] for message in phone.messages] == ["Agent A reported on “work”"]
    assert home.space.task_show(task.id).status == "open"


def payload(kind, fields):
    return f'{{"id":"1","kind":"{kind}","by":"A","at":"2026-01-01T00:00:00.000Z","machine":"m",{fields}}}'


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("claimed", '"lease":"l","expires":"e","version":"v","status":"hold","run":"r","rules":"2"'),
        ("rejected", '"retry":"","undoes":"u","clock":"c","trace":"t"'),
        ("planned", '"steps":[{"id":"a","description":"d"},{"id":"b","dependencies":["a"]}],"next":""'),
        ("verdict", '"lease":"l","verdict":"APPROVED","pins":"p","task":"t","status":"one_tick"'),
        ("post", '"trace":"t"'),
    ],
)
def test_a_marker_is_written_as_it_was_read(kind, fields):
    assert marker_of(parse_payload(payload(kind, fields))) == f"{MARKER}{payload(kind, fields)} -->"


def test_a_damaged_field_is_left_out_and_a_damaged_step_voids_its_plan():
    claim = parse_payload(payload("claimed", '"lease":7,"run":"r","step":"of another kind","trace":[]'))
    assert (claim.data, claim.trace) == (Claimed(run="r"), "")
    plan = parse_payload(payload("planned", '"steps":[{"id":"a"},{"id":"b","dependencies":"a"}]'))
    assert plan.data == Planned(steps=None)


def test_an_entry_is_not_made_with_the_record_of_another_kind():
    with pytest.raises(TypeError):
        new_entry(EntryKind.CLAIMED, A, 0, "m", Renewed("l", "e"))
