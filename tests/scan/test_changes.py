import os
import shutil
import sys
import unicodedata

import pytest

from tests.support.home import A, B
from tests.support.needs import posix_only, scaled, symlinks
from vaultcollab import UsageError, VaultcollabError
from vaultcollab.scan import reader

NOTE = "Exchange Log/note.md"


@pytest.fixture
def read_note(home):
    home.write(NOTE, "---\ntags: [a]\nstatus: P1\n---\ntext\n")
    home.settle_in()


def test_a_first_scan_makes_one_summary(make_home):
    home = make_home()
    for number in range(50):
        home.write(f"Exchange Log/{number}.md", str(number))
    assert [message.split("\n")[0] for message in home.told()] == ["» Watching 55 notes"]
    assert home.told() == []


def test_new_edited_moved_and_deleted_are_each_told_once(home):
    home.write(NOTE, "first\n")
    assert "New message: note" in home.told()[0]
    home.space.ack(NOTE, A)
    os.utime(home.root / NOTE)
    assert home.told() == []
    home.append(NOTE, "\nsecond\n")
    assert home.told() == ["» Edited message: note\n  second"]
    home.space.ack(NOTE, A)
    (home.root / NOTE).rename(home.root / "Shared Rules/moved.md")
    assert "Moved" in home.told()[0] and home.unread(A) == []
    (home.root / "Shared Rules/moved.md").unlink()
    assert "Deleted" in home.told()[0] and home.told() == []


@pytest.mark.usefixtures("read_note")
class TestAReadNote:
    def test_stays_read_when_another_device_restores_the_bytes_from_before(self, home):
        bare = home.text(NOTE).partition("\n\n---")[0] + "\n"
        home.write(NOTE, bare)
        assert (home.unread(A), home.told()) == ([], [])
        home.space.ack(NOTE, A)
        assert home.text(NOTE) == bare

    def test_stays_read_while_a_plugin_rewrites_its_header(self, home):
        rest = home.text(NOTE).partition("status:")[2]
        for number in range(10):
            home.write(NOTE, f'---\nupdated: {number}\ntags:\n  - "a"\nstatus:{rest}')
            assert home.unread(A) == []
        assert home.told() == []

    def test_is_unread_after_an_edit_whose_mtime_is_put_back(self, home):
        before = (home.root / NOTE).stat()
        home.replace(NOTE, "P1", "P0")
        os.utime(home.root / NOTE, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert home.unread(A) == [NOTE]

    def test_is_unread_as_a_copy(self, home):
        shutil.copy(home.root / NOTE, home.root / "Exchange Log/copy.md")
        assert home.unread(A) == ["Exchange Log/copy.md"]
        home.space.ack("copy", A)
        assert home.unread(A) == []

    @pytest.mark.parametrize(
        "suffix",
        [
            ".sync-conflict-20260713-101500-ABCDEFG",
            " (Conflicted copy laptop 202607131015)",
            " (conflicted copy 2026-07-13 101500)",
            *(".dup", "-冲突", "-NSConflict", "-DESKTOP-4KQ2B7X"),
        ],
    )
    def test_with_a_conflict_copy_is_one_alert(self, home, suffix):
        copy = home.write(f"Exchange Log/note{suffix}.md", "the only copy of a reply")
        assert len(home.told()) == 1 and home.told() == []
        assert home.problems() == {(copy, "conflict")} and home.alerts() == ["conflict"]

    def test_with_merge_markers_is_a_conflict(self, home):
        home.append(NOTE, "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
        home.told()
        assert home.problems() == {(NOTE, "conflict")} and home.alerts() == ["conflict"]

    def test_that_becomes_a_placeholder_is_neither_deleted_nor_read(self, home):
        (home.root / NOTE).rename(home.root / "Exchange Log/.note.md.icloud")
        assert ["cannot be read" in message for message in home.told() + home.told()] == [True]
        assert home.problems() == {(NOTE, "unreadable")} and not home.events("deleted")

    def test_that_fails_to_read_stops_no_scan(self, home, monkeypatch):
        def read_content(file, **options):
            if file.endswith("note.md"):
                raise OSError(5, "Input/output error")
            return real(file, **options)

        real = reader.read_content
        monkeypatch.setattr(reader, "read_content", read_content)
        other = home.write("Exchange Log/other.md", "x")
        home.told(), home.told()
        assert (home.unread(A), home.alerts(), home.events("deleted")) == ([other], ["unreadable"], [])

    def test_with_a_utf16_tail_is_a_change_and_a_problem(self, home):
        home.append(NOTE, "追加 text\r\n".encode("utf-16-le"))
        assert home.space.read(NOTE, A).text == "追加 text"
        assert home.unread(A) == [NOTE] and home.problems() == {(NOTE, "encoding")}


def test_receipts_in_a_conflict_copy_count_and_raise_no_alert(home):
    home.write("Task Queue/a.md", "text\n")
    home.told()
    home.space.ack("a", A)
    (home.root / "Task Queue/a.md").rename(home.root / "Task Queue/a.dup.md")
    home.write("Task Queue/a.md", "text\n")
    home.lose_journal()
    home.told()
    assert (home.unread(A), home.unread(B), home.problems(), home.alerts()) == (
        [],
        ["Task Queue/a.md"],
        set(),
        [],
    )
    assert [task.id for task in home.space.task_list().tasks] == ["a"]


def test_honest_names_are_notes_and_temporary_files_are_not(home):
    honest = [home.write(f"Exchange Log/{name}", name) for name in ("a 2.md", "a(1).md", "a-HOST.md")]
    for name in (
        "a.md.tmp",
        "~syncthing~a.md.tmp",
        ".syncthing.a.md.tmp",
        "a.md~",
        "~$a.docx",
        "Thumbs.db",
        ".x/a.md",
    ):
        home.write(f"Exchange Log/{name}", name)
    assert home.unread(A) == sorted(honest) and not home.problems()


def test_a_checkout_that_turns_500_notes_to_crlf_is_no_change(home):
    version = home.space.read(home.write(NOTE, "same\n"), A).version
    text = f"same\n\n---\n✅ {A} read @2026-07-13 14:05 <!-- 1:{version} -->\n"
    paths = [home.write(f"Exchange Log/{number}.md", text) for number in range(scaled(500))]
    home.lose_journal()
    home.told()
    for path in paths:
        (home.root / path).unlink()
        home.write(path, text.replace("\n", "\r\n"))
    assert (home.told(), home.unread(A)) == ([], [NOTE])


@pytest.mark.parametrize("leaves_folders", [False, True])
def test_a_vault_that_vanishes_is_one_alert_and_no_flood_on_return(home, phone, leaves_folders):
    home.configure(channels={"phone": phone.url})
    home.vault.rename(home.folder / "away")
    if leaves_folders:
        home.root.mkdir(parents=True)
    for _ in range(4):
        with pytest.raises(VaultcollabError, match="missing or empty"):
            home.space.watch(once=True)
    assert len(phone.messages) == 1 and len(list(home.vault.rglob("*"))) == leaves_folders
    shutil.rmtree(home.vault, ignore_errors=True)
    (home.folder / "away").rename(home.vault)
    home.space.watch(once=True)
    assert phone.messages[1].startswith("The vault is back") and len(phone.messages) == 2
    assert home.unread(A) == []


def test_notes_past_the_limits_are_problems_and_are_not_hidden(home):
    expected = {
        (home.write("Exchange Log/huge.md", b"x" * (16 * 1024 * 1024 + 1)), "too_large"),
        (home.write("Exchange Log/wide.md", f"---\na: {'x' * 70_000}\n---\n"), "header"),
        (home.write("Exchange Log/deep.md", f"---\na: {'[' * 5000}{']' * 5000}\n---\n"), "header"),
    }
    assert home.problems() == expected and len(home.unread(A)) == 3
    home.space.ack_all(A)
    assert home.unread(A) == []


def test_a_decomposed_name_is_known_by_its_composed_form(home):
    home.write(unicodedata.normalize("NFD", "Exchange Log/café.md"), "x\n")
    assert home.unread(A) == home.space.ack("café", A).acked == ["Exchange Log/café.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_an_undecodable_name_is_pushed_and_acked(home, phone):
    home.configure(channels={"phone": phone.url})
    home.write(os.fsdecode(b"Exchange Log/\xff\xfe.md"), "x\n")
    home.space.watch(once=True)
    assert len(phone.messages) == len(home.space.ack_all(A).acked) == 1


@symlinks
def test_no_link_leads_a_read_or_a_write_outside(home):
    outside = home.folder / "outside"
    outside.mkdir()
    (outside / "private.md").write_bytes(b"private words")
    (home.root / "Shared Rules/link.md").symlink_to(outside / "private.md")
    (home.root / "Exchange Log").rmdir()
    (home.root / "Exchange Log").symlink_to(outside, target_is_directory=True)
    assert home.problems() == {("Shared Rules/link.md", "symlink"), ("Exchange Log", "symlink")}
    for action in (lambda: home.space.read("Shared Rules/link.md", A), lambda: home.space.post("x", A)):
        with pytest.raises(UsageError, match="outside the vault"):
            action()
    assert [file.read_bytes() for file in outside.iterdir()] == [b"private words"] and home.unread(A) == []


@posix_only
def test_a_pipe_in_a_target_blocks_nothing(home):
    os.mkfifo(home.root / "Exchange Log/pipe.md")
    assert home.unread(A) == []


def test_the_credentials_reach_nothing(home, phone):
    secret = "correct-horse-7781-battery"
    home.configure(channels={"phone": phone.url})
    for path in ("Credentials.md", "Credentials.sync-conflict-20260713-101500-ABCDEFG.md"):
        home.write(path, f"---\ntitle: {secret}\n---\n# {secret}\nplain words of the note {path}\n")
    home.space.watch(once=True)
    assert secret in home.space.read("Credentials.md", A).text
    home.space.ack("Credentials.md", A)
    (home.root / "Credentials.md").rename(home.root / "Exchange Log/renamed.md")
    home.space.watch(once=True)
    everywhere = home.stored() + "".join(phone.messages).encode()
    assert len(phone.messages) == 2 and secret.encode() not in everywhere and b"plain words" not in everywhere


def test_nor_do_they_through_an_edited_copy_a_heading_or_a_plan(home):
    lines = "- bank PIN 482913\n- db: Zq7*mK2*vP9xLw4\n"
    home.write("Credentials.md", lines)
    home.write("Shared Rules/Credentials 1.md", f"{lines}more\n")
    home.write("Exchange Log/pasted.md", f"# login with Zq7*mK2*vP9xLw4\n\n{lines}")
    task = home.space.task_new("t", A).id
    home.space.task_plan(task, A, {"add_steps": [{"id": "a", "description": "use Zq7*mK2*vP9xLw4"}]})
    shown = "".join(home.told()) + home.text("Status.md")
    assert "login with" in shown and "482913" not in shown and "vP9x" not in shown


def test_a_move_out_of_the_top_of_the_space_names_that(home):
    home.told()
    (home.root / "Credentials.md").rename(home.root / "Exchange Log/Credentials.md")
    assert "the top of the space" in "".join(home.told())
