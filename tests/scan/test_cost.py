"""What a scan does, and what it leaves undone. The benchmarks have the times."""

import shutil

import pytest

from tests.support.home import A, B
from tests.support.needs import scaled
from vaultcollab.scan import examiner
from vaultcollab.scan.scanner import refresh
from vaultcollab.store import ledger
from vaultcollab.store.vault.files import stamp_of

NOTE = "Exchange Log/note.md"


@pytest.fixture
def parsed(monkeypatch):
    notes, real = [], examiner.parse_note
    monkeypatch.setattr(examiner, "parse_note", lambda data: notes.append(data) or real(data))
    return notes


@pytest.fixture
def busy_home(home):
    for number in range(20):
        home.write(f"Shared Rules/{number}.md", f"rule {number}")
    home.told()
    return home


def test_a_start_parses_nothing_that_is_unchanged(busy_home, parsed):
    busy_home.told()
    assert parsed == []


def test_a_start_finds_an_edit_that_kept_its_whole_stamp(home):
    """As on Windows, where no time shows that a file's modification time was put back."""
    home.write(NOTE, "before")
    home.told()
    home.write(NOTE, "after!")
    index = home.ctx.journal.index
    index.put(index.get(NOTE)._replace(stamp=stamp_of(home.root / NOTE), doubtful=False))
    assert "after!" in home.told()[0]


def test_a_new_folder_a_move_and_a_deletion_need_no_look_elsewhere(busy_home):
    home = busy_home
    home.write("Exchange Log/new/a.md", "a")
    assert refresh(home.ctx, ["Exchange Log/new"]) == (1, ["Exchange Log/new/a.md"])
    home.told()
    (home.root / "Exchange Log/new").rename(home.root / "Exchange Log/old")
    assert refresh(home.ctx, ["Exchange Log/new", "Exchange Log/old"]).notes == 1
    assert "Moved" in home.told()[0]
    shutil.rmtree(home.root / "Exchange Log/old")
    assert refresh(home.ctx, ["Exchange Log/old"]) == (0, ["Exchange Log/old/a.md"])
    assert "Deleted" in home.told()[0]


def test_a_copy_whose_original_goes_a_moment_later_is_a_move(busy_home):
    home = busy_home
    shutil.copy(home.root / "Shared Rules/1.md", home.root / NOTE)
    refresh(home.ctx, [NOTE])
    (home.root / "Shared Rules/1.md").unlink()
    refresh(home.ctx, ["Shared Rules/1.md"])
    assert [message.split("\n")[0] for message in home.told()] == ["» Moved message: note"]


def test_a_hint_takes_no_placeholder_for_a_deletion(busy_home):
    home = busy_home
    (home.root / "Shared Rules/1.md").rename(home.root / "Shared Rules/.1.md.icloud")
    refresh(home.ctx, ["Shared Rules/1.md"])
    assert home.events("deleted") == []


def test_a_short_link_finds_its_note_in_any_case_and_no_longer_name(home):
    first = home.space.post("question", A, title="x")
    home.write("Exchange Log/deep/Straße.md", f"---\ntrace: {first.trace}\n---\n")
    home.write("Exchange Log/deep/Hauptstraße.md", "another")
    home.told()
    reply = home.write("Exchange Log/reply.md", "---\nreply_to: '[[STRASSE]]'\n---\nanswer")
    assert home.space.read(reply, B).trace == first.trace


def test_receipts_for_many_attachments_are_one_write(home, monkeypatch):
    for number in range(scaled(60)):
        home.write(f"Exchange Log/{number}.png", str(number))
    writes, real = [], ledger.write_receipts
    monkeypatch.setattr(
        ledger, "write_receipts", lambda ctx, receipts: writes.append(1) or real(ctx, receipts)
    )
    home.space.ack_all(A)
    home.lose_journal()
    assert home.unread(A) == []
    assert writes == [1]


def test_a_ledger_that_is_rewritten_or_arrives_in_halves_is_read(home, make_home):
    laptop = make_home("laptop", like=home)
    pictures = [each.write(f"Exchange Log/{name}.png", name) for name in "ab" for each in (home, laptop)][::2]
    laptop.space.ack(pictures, A)
    name = f"Receipts/{laptop.ctx.machine}.md"
    home.write(name, laptop.bytes(name)[:-30])
    assert home.unread(A) == pictures[1:]
    home.write(name, laptop.text(name).replace("\n", "\r\n").encode("utf-16"))
    assert home.unread(A) == []
