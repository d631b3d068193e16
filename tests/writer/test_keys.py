import pytest

from tests.support.home import A, B
from vaultcollab import RefusedError
from vaultcollab.format.entries.entry import marker_of, new_entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import NO_DATA
from vaultcollab.writer import writes
from vaultcollab.writer.edits import LogEntry, NewNote, Post

BOARD = "Supervision Board.md"


def write(ctx, edit, occasion=""):
    with writes.once(occasion):
        return writes.write(ctx, edit)


def new_note(number):
    return NewNote(f"Exchange Log/{number}.md", "the words\n", A)


def post(_):
    entry = new_entry(EntryKind.POST, A, 1_800_000_000, "m", NO_DATA)
    return Post(BOARD, entry, f"## A {marker_of(entry)}\n\nthe words\n", "")


def log_entry(_):
    entry = new_entry(EntryKind.LOGGED, A, 1_800_000_000, "m", NO_DATA)
    return LogEntry("Task Queue/t.session.md", entry, f"- A {marker_of(entry)}\n  > the words\n", "# t\n\n")


def times_written(home):
    return sum(file.read_text("utf-8").count("the words") for file in home.root.rglob("*.md"))


def die(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.parametrize("edit", [new_note, post, log_entry])
class TestAKey:
    def test_makes_a_repeated_call_harmless(self, home, edit):
        paths = {write(home.ctx, edit(number), "message 7") for number in range(3)}
        assert paths == {edit(0).spelling}
        assert times_written(home) == 1

    def test_is_needed_for_that(self, home, edit):
        for number, key in enumerate(("", "", "one", "another")):
            write(home.ctx, edit(number), key)
        assert times_written(home) == 4

    def test_holds_for_a_call_that_died_after_it_wrote(self, home, monkeypatch, edit):
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(writes, "refresh", die)
            write(home.ctx, edit(0), "key")
        assert write(home.ctx, edit(1), "key") == edit(0).spelling
        assert times_written(home) == 1

    def test_lets_a_call_that_died_before_it_wrote_be_made_again(self, home, monkeypatch, edit):
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(type(edit(0)), "perform", die)
            write(home.ctx, edit(0), "key")
        write(home.ctx, edit(1), "key")
        assert times_written(home) == 1


def test_a_repeated_call_does_not_bring_back_a_note_that_was_deleted(home):
    (home.root / write(home.ctx, new_note(0), "key")).unlink()
    write(home.ctx, new_note(1), "key")
    assert times_written(home) == 0


def test_a_note_that_is_in_the_way_does_not_pass_for_ours(home):
    home.write(new_note(0).spelling, "someone else's")
    for _ in range(2):
        with pytest.raises(RefusedError, match="exists"):
            write(home.ctx, new_note(0), "key")


def test_what_is_written_is_news_to_all_but_its_author(home):
    path = write(home.ctx, NewNote("Exchange Log/n.md", "takes no footer <!--", A))
    assert home.unread(A) == []
    assert home.unread(B) == [path]
