import os

import pytest

from tests.support.home import A, eventually
from vaultcollab.scan import large_files
from vaultcollab.store import signals

VIDEO = "Exchange Log/video.mp4"


@pytest.fixture
def hashed(monkeypatch):
    """The names of the large files that are hashed, and a kilobyte is large."""
    names, real = [], large_files.hash_if_unchanged
    monkeypatch.setattr(large_files, "LARGE_BYTES", 1000)
    monkeypatch.setattr(large_files, "COARSEST_CLOCK", 30)
    monkeypatch.setattr(
        large_files,
        "hash_if_unchanged",
        lambda file, stamp: names.append(os.path.basename(file)) or real(file, stamp),
    )
    return names


def test_one_that_grows_delays_nothing_and_is_hashed_once_it_is_still(home, hashed):
    note = home.write("Exchange Log/note.md", "text")
    for _ in range(3):
        home.append(VIDEO, os.urandom(2000))
        assert home.unread(A) == [note]
        home.clock.advance(20)
    assert hashed == []
    home.clock.advance(20)
    assert home.unread(A) == [note, VIDEO]
    home.space.ack(note, A)
    home.told(), home.told()
    assert hashed == ["video.mp4"]


def test_one_that_began_small_is_told_once(home, hashed):
    home.configure(still_after="1s")
    home.write(VIDEO, b"the beginning")
    home.unread(A)
    home.append(VIDEO, os.urandom(2000))
    home.clock.advance(5)
    assert home.told() == []
    home.clock.advance(31)
    assert [message.split("\n")[0] for message in home.told()] == ["» New message: video.mp4"]


def test_one_that_is_moved_is_not_hashed_again_and_stays_read(home, hashed):
    home.write(VIDEO, os.urandom(2000))
    home.unread(A)
    home.clock.advance(31)
    home.settle_in()
    (home.root / VIDEO).rename(home.root / "Shared Rules/video.mp4")
    assert "Moved" in home.told()[0]
    assert home.unread(A) == []
    assert hashed == ["video.mp4"]


def test_hashing_gives_up_on_one_that_changes(home):
    home.write(VIDEO, b"x")
    assert large_files.hash_if_unchanged(home.root / VIDEO, "1:2:3:4") is None


@pytest.mark.slow
def test_the_watcher_hashes_it_by_itself(home, phone):
    home.configure(channels={"phone": phone.url})
    with home.watching():
        with (home.folder / "video.mp4").open("wb") as stream:
            stream.truncate(large_files.LARGE_BYTES + 1)
        (home.folder / "video.mp4").rename(home.root / VIDEO)
        eventually(lambda: phone.heard("video.mp4"))
    assert home.unread(A) == [VIDEO]


def test_one_that_is_copied_and_then_deleted_has_moved(home, hashed):
    home.write(VIDEO, data := os.urandom(2000))
    home.unread(A)
    home.clock.advance(31)
    home.told()
    home.write("Shared Rules/video.mp4", data)
    (home.root / VIDEO).unlink()
    assert home.told() == []
    home.clock.advance(31)
    assert [message.split("\n")[0] for message in home.told()] == ["» Moved rule: video.mp4"]


def test_one_that_cannot_be_read_is_told_once(home, hashed, monkeypatch):
    home.write(VIDEO, os.urandom(2000))
    home.unread(A)
    home.clock.advance(31)
    home.told()
    home.ctx.journal.database.query("UPDATE notes SET doubtful = 0")
    home.append(VIDEO, b"more")
    monkeypatch.setattr(large_files, "hash_if_unchanged", lambda *_: os.listdir(home.config))
    for _ in range(6):
        home.told()
        home.clock.advance(31)
    assert home.alerts() == ["unreadable"]


def test_a_first_scan_counts_those_that_are_still_though_a_watcher_runs(make_home, hashed, monkeypatch):
    monkeypatch.setattr(large_files, "COARSEST_CLOCK", 0)
    home = make_home()
    home.write(VIDEO, os.urandom(2000))
    signals.beat(str(home.ctx.state))
    assert VIDEO in home.unread(A)
