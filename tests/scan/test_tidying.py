"""Renames, read-only files, and things that do not belong in a vault."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.benchmarks import linear
from tests.support.home import A, B, eventually
from tests.support.needs import scaled
from tests.support.tasks import headlines
from vaultcollab import Space, VaultcollabError
from vaultcollab.format.ledger import Fact, Pause, line_of
from vaultcollab.store import ledger
from vaultcollab.store.journal import database

NOTE = "Exchange Log/note.md"


def test_a_note_with_one_nul_is_utf8_and_is_not_damaged(home):
    home.write(NOTE, data := "找到了 ./a.txt\0./b.txt\n".encode())
    assert home.space.read(NOTE, A).text == data.decode()
    home.space.ack(NOTE, A)
    assert home.bytes(NOTE) == data
    assert home.unread(A) == []


def test_what_follows_a_hash_sign_in_a_title_is_part_of_it(home):
    home.write(NOTE, "---\ntitle: 审查 PR #41\nto: Agent A # and nobody else\nupdated: 1 # auto\n---\nx\n")
    home.settle_in()
    home.replace(NOTE, "1 # auto", "2 # by a plugin")
    assert home.unread(A) == []
    home.replace(NOTE, "#41", "#57")
    assert home.unread(A) == [NOTE]
    assert home.unread(B) == []
    assert headlines(home.told()) == ["Edited message: 审查 PR #57"]
    home.lose_journal()
    assert home.unread(A) == [NOTE]


def test_a_read_only_note_is_read_through_the_ledger(home):
    notes = [home.write(f"Exchange Log/{name}.md", "text\n") for name in "abc"]
    (home.root / notes[1]).chmod(0o444)
    assert home.space.ack_all(A).acked == notes
    assert ["✅" in home.text(note) for note in notes] == [True, False, True]
    home.lose_journal()
    assert home.unread(A) == []


def test_a_read_only_ledger_fails_an_ack_but_no_write_that_has_happened(home):
    home.space.ack(home.write("Exchange Log/a.png", b"a"), A)
    (home.root / f"Receipts/{home.ctx.machine}.md").chmod(0o444)
    picture = home.write("Exchange Log/b.png", b"b")
    assert "read-only" in home.call("ack", picture, "--as", A, status=3)
    assert home.unread(A) == [picture]
    assert home.space.task_claim(home.space.task_new("t", A).id, B).status == "claimed"


@pytest.fixture
def waiting(home, phone):
    """A push that a channel has refused."""
    home.configure(channels={"phone": {"url": phone.url, "retry_after": "1ms"}})
    phone.status = lambda text: 429
    home.write(NOTE, "the news")
    home.call("watch", "--once", status=1)
    phone.status = lambda text: 200


@pytest.mark.usefixtures("waiting")
class TestAPushThatWaits:
    @pytest.mark.parametrize("url", ["", "another"], ids=["same URL", "new URL"])
    def test_is_sent_after_its_channel_is_renamed(self, home, phone, url):
        home.configure(channels={"手机": phone.url + url})
        assert home.space.status().channels["手机"].pending == 1
        home.space.watch(once=True)
        assert len(phone.heard("the news")) == 1

    @pytest.mark.parametrize("folder", ["vault", "space"])
    def test_is_sent_after_a_folder_is_renamed(self, home, phone, folder):
        machine = home.ctx.machine
        renamed = (home.vault if folder == "vault" else home.root).rename(
            home.folder / "renamed" if folder == "vault" else home.vault / "renamed"
        )
        home.configure(**{folder: str(renamed) if folder == "vault" else "renamed"})
        home.space.watch(once=True)
        assert headlines(phone.messages) == ["New message: note"]
        assert home.ctx.machine == machine

    def test_is_not_sent_for_another_vault(self, home, phone, make_home):
        other = make_home("other")
        home.configure(vault=str(other.vault))
        home.space.watch(once=True)
        assert headlines(phone.messages) == ["Watching 5 notes"]

    def test_is_dropped_only_by_channel_remove_which_says_so(self, home):
        home.configure(channels={})
        home.write("Exchange Log/later.md", "x")
        home.told()
        assert [problem.code for problem in home.space.status().problems] == ["stranded"]
        assert "dropped: 1" in home.call("channel", "remove", "phone")
        assert home.space.status().problems == []

    def test_is_counted_when_its_channel_is_removed(self, home):
        assert "dropped: 1" in home.call("channel", "remove", "phone")

    @pytest.mark.parametrize(
        "damage",
        ["family = 'alert', detail = '{\"code\": \"none\"}'", "detail = '{'", "kind = 'x'", "target = 'x'"],
        ids=range(4),
    )
    def test_that_is_damaged_blocks_no_other(self, home, phone, damage):
        home.ctx.journal.database.query(f"UPDATE events SET {damage} WHERE path = ?", NOTE)
        home.write("Exchange Log/next.md", "wholesome")
        home.space.watch(once=True)
        assert phone.heard("wholesome")
        assert phone.heard("could not be put into words")


def test_a_process_that_still_looks_at_the_old_place_raises_no_alert(home):
    with closing(Space.open(home.config, state_dir=home.state)) as earlier:
        home.space.follow_vault(home.vault.rename(home.folder / "renamed"))
        with pytest.raises(VaultcollabError, match="missing or empty"):
            earlier.inbox(A)
    assert home.alerts() == []


def test_a_renamed_space_is_followed(home):
    renamed = home.root.rename(home.vault / "团队")
    assert home.space.follow_vault(renamed).space == str(renamed)
    assert home.unread(A) == []


def test_a_new_vault_where_a_renamed_one_was_has_a_journal_of_its_own(make_home):
    home = make_home().settle_in()
    home.configure(vault=str(home.vault.rename(home.folder / "renamed")))
    Space.init(home.vault, home.folder / "second.yaml", language="en", state_dir=home.state)
    with closing(Space.open(home.folder / "second.yaml", state_dir=home.state)) as second:
        assert second.inbox(A).total == 1
    assert home.unread(A) == []


@pytest.fixture
def records(home):
    paths = [home.write(f"Agent B Work Records/{number}.md", f"day {number}") for number in range(3)]
    home.settle_in()
    return paths


def rename_agents_files(home, name):
    for pattern in ("{} Work Records", "To {}.md", "{} Reviews"):
        (home.root / pattern.format(B)).rename(home.root / pattern.format(name))


@pytest.mark.usefixtures("records")
@pytest.mark.parametrize("first", ["the configuration", "the folders"])
def test_an_agent_is_renamed(home, first):
    steps = [lambda: home.configure(agents=[A, "Codex"]), lambda: rename_agents_files(home, "Codex")]
    steps.pop(first == "the folders")()
    assert headlines(home.told()) == ["Some notes are no longer watched"]
    assert {code for _, code in home.problems()} == {"left_behind"}
    home.clock.advance(86400)
    steps.pop()()
    home.told()
    assert home.problems() == set()
    assert len(home.events("moved")) == 4
    assert home.events("deleted") == []
    assert home.unread(A) == []


@pytest.mark.usefixtures("records")
def test_a_folder_that_sync_has_lower_cased_is_followed_or_reported(home):
    (home.root / "Agent B Work Records").rename(home.root / "agent b work records")
    home.told()
    followed = (home.root / "Agent B Work Records").exists()  # by a file system that ignores case
    assert home.problems() == (set() if followed else {("agent b work records", "left_behind")})
    assert home.events("deleted") == []


@pytest.mark.usefixtures("records")
def test_a_folder_that_is_deleted_is_still_told_so(home):
    shutil.rmtree(home.root / "Agent B Work Records")
    home.told()
    assert len(home.events("deleted")) == 3


def test_what_package_managers_fetch_and_what_is_configured_away_is_no_mail(home):
    project = "Agent B Work Records/app"
    fetched = [
        home.write(f"{project}/{path}", "text\n")
        for path in ("node_modules/a/README.md", "__pycache__/a.pyc")
    ]
    built = [home.write(f"{project}/{path}", "text\n") for path in ("dist/a.md", "run.LOG", "docs/api/a.md")]
    kept = home.write(f"{project}/docs/distant.md", "text\n")
    assert home.unread(A) == sorted([*built, kept])
    home.told()
    home.configure(ignore=["dist/", "*.log", "*/docs/api"])
    assert home.space.ack_all(A).acked == [kept]
    assert {home.text(path) for path in (*fetched, *built)} == {"text\n"}
    assert home.told() == []
    assert home.problems() == set()


def test_receipts_count_in_a_ledger_past_the_limit_for_notes(home):
    picture = home.write("Exchange Log/a.png", b"a")
    home.space.ack(picture, A)
    home.append(f"Receipts/{home.ctx.machine}.md", ("x" * 1023 + "\n") * 17 * 1024)
    home.space.ack(picture, B)
    home.lose_journal()
    assert home.unread(A) == home.unread(B) == []


def test_compacting_a_ledger_keeps_what_still_counts(home, monkeypatch):
    monkeypatch.setattr(ledger, "COMPACT_ABOVE", 1)
    own, gone = f"Receipts/{home.ctx.machine}.md", home.write("Exchange Log/gone.png", b"x")
    home.write(NOTE, "first\n\n---\n✅ Agent A read @2026-07-13 14:05\n")
    for number in range(10):
        picture = home.write("Exchange Log/a.png", str(number))
        home.space.ack([picture, gone], A)
    home.replace(NOTE, "first", "edited")
    (home.root / gone).unlink()
    home.append(own, "a line of my own\n")
    home.clock.advance(31 * 86400)
    home.told()
    assert home.text(own).count("<!-- vc1") == 2
    assert "a line of my own" in home.text(own)
    home.lose_journal()
    assert home.unread(A) == [NOTE]


@pytest.mark.parametrize("name", linear.HOSTILE)
@pytest.mark.slow
def test_text_that_could_take_quadratic_time_is_handled(home, name):
    """The benchmark measures it. Here it must only end, and be told."""
    home.write(NOTE, f"@Agent B look\n\n{linear.hostile(name, scaled(40_000))}")
    assert "@Agent B look" in home.told()[0]
    assert home.space.ack(NOTE, B).acked == [NOTE]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no path so long")
def test_1100_nested_folders_are_a_problem_and_stop_nothing(home, phone):
    home.configure(channels={"phone": phone.url})
    folders = [home.root / "Exchange Log"]
    for _ in range(1100):
        folders.append(folders[-1] / "d")
        folders[-1].mkdir()
    try:
        shallow = home.write(f"Exchange Log/{'d/' * 20}note.md", "shallow")
        assert home.unread(A) == [shallow]
        assert [code for _, code in home.problems()] == ["too_deep"]
        assert "folders deep" in home.call(
            "review", "request", folders[0], "--as", A, "--to", B, "--title", "t", status=2
        )
        assert Space.init(home.vault, home.folder / "again.yaml", state_dir=home.state).adopted
        with home.watching():
            home.write(NOTE, "still watched")
            eventually(lambda: phone.heard("still watched"))
    finally:
        for folder in folders[:20:-1]:
            folder.rmdir()


def test_the_remedy_for_a_locked_journal_is_not_to_delete_it(home, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_TIMEOUT", 0.05)
    home.reopen()
    home.write(NOTE, "x")
    with closing(sqlite3.connect(home.ctx.journal.database.file)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(VaultcollabError, match="locked") as failure:
            home.space.inbox(A)
    assert "delete" not in str(failure.value)
    assert home.unread(A) == [NOTE]


@pytest.mark.parametrize(("cut_off", "paused"), [(1, [B]), (20, [])])
def test_a_ledgers_last_line_counts_without_its_newline_once_it_is_whole(home, cut_off, paused):
    line = line_of(Fact(Pause(B, "paused"), home.clock()), "other")
    home.write("Receipts/other.md", line[:-cut_off])
    report = home.space.check()
    assert (report.paused, report.problems) == (paused, [])
