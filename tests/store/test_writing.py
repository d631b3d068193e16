import subprocess
import threading

import pytest

from tests.support.home import A, B, python
from tests.support.needs import WINDOWS, posix_only
from vaultcollab import VaultcollabError
from vaultcollab.store.vault import writes

NOTE = "Exchange Log/note.md"


@pytest.fixture
def hold(home, monkeypatch):
    """Makes another program hold the note, and returns how to let go."""
    home.write(NOTE, "text\n")
    if WINDOWS:
        with (home.root / NOTE).open("ab") as held:
            yield held.close
        return
    released, real = threading.Event(), writes.open_exclusive

    def open_exclusive(file):
        if not released.is_set():
            raise PermissionError(13, "held", str(file))
        return real(file)

    monkeypatch.setattr(writes, "open_exclusive", open_exclusive)
    yield released.set


def test_a_file_that_is_held_for_a_moment_is_waited_for(home, hold):
    threading.Timer(0.3, hold).start()
    home.space.ack(NOTE, A)
    assert "✅" in home.text(NOTE)


def test_a_file_that_stays_held_gives_a_clear_error(home, hold):
    with pytest.raises(VaultcollabError, match="held by another program"):
        home.space.ack(NOTE, A)
    assert home.text(NOTE) == "text\n" and home.unread(A) == [NOTE]


ON_A_FULL_DISK = """
import resource, signal, sys, pathlib
from vaultcollab.store.vault.writes import create_file, open_note
from vaultcollab.errors import explain
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
note = pathlib.Path(sys.argv[1])
def append():
    with open_note(note) as opened:
        opened.append(b"a footer that only half fits")
for action in (append, lambda: create_file(note.with_name("new.md"), "a post that only half fits")):
    try:
        action()
    except OSError as error:
        print(explain(error, "en").code)
"""


@posix_only
def test_half_a_write_on_a_full_disk_leaves_nothing_behind(home):
    home.write(NOTE, "text\n")
    printed = subprocess.run(python(ON_A_FULL_DISK, home.root / NOTE), capture_output=True, check=True).stdout
    assert printed.split() == [b"disk_full"] * 2
    assert [file.read_bytes() for file in (home.root / "Exchange Log").iterdir()] == [b"text\n"]


def test_a_sandbox_without_the_journal_still_has_its_mail(home):
    note = home.write(NOTE, "text\n")
    task = home.space.task_new("work", A, to=A).id
    home.ctx.state_root = home.config / "forbidden"  # below a file, which even root cannot create
    assert [listed["path"] for listed in home.call("inbox", "--as", B, "--json")["notes"]] == [note]
    version = home.call("read", note, "--as", B, "--json")["version"]
    assert home.call("ack", note, "--as", B, "--json", status=2)["error"]["code"] == "version_needed"
    home.call("ack", note, "--as", B, "--version", version)
    posted = home.call("post", "from the sandbox", "--as", B, "--json")["path"]
    assert "forbidden" in home.call("task", "claim", task, "--as", B, status=1)
    assert home.unread(B) == [] and posted in home.unread(A)
