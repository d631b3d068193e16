import pytest

from tests.support.home import A
from vaultcollab import words
from vaultcollab.format.entries.kinds import EntryKind, Told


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
