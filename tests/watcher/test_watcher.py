import errno
import json
import os
import shutil
import signal
import subprocess
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import psutil
import pytest
from watchdog.events import EventsLostEvent, FileCreatedEvent

from tests.support.home import A, B, eventually
from tests.support.needs import linux_only, posix_only, program
from vaultcollab import WaitTimeoutError
from vaultcollab.store.vault.listing import Snapshot
from vaultcollab.watcher import file_events, logfile, loop, schedule
from vaultcollab.watcher.file_events import Hearing, as_spelt_on_disk
from vaultcollab.watcher.surroundings import Reloader

pytestmark = pytest.mark.slow

STATE = "Shared Rules/.watchdog_state.json"


def state(home):
    try:
        return json.loads(home.bytes(STATE).decode("ascii"))
    except PermissionError:  # on Windows, in the moment in which it is replaced
        return state(home)


def test_an_agent_that_only_reads_the_state_file_and_types_footers(home):
    with home.watching():
        note, image = home.write("Task Queue/任务.md", "做事\n"), home.write("Exchange Log/图.png", b"\0")
        eventually(lambda: state(home)["finding_count"] == 1 and state(home)["other_files"] == [image])
        assert (
            state(home)["findings"]
            == state(home)["agents"][B]["findings"]
            == [{"type": "queue", "files": [note]}]
        )
        home.append(note, "\n---\n✅ read @2026-07-13 14:05\n")
        eventually(lambda: not state(home)["has_findings"])
        assert state(home)["agents"][B]["has_findings"]
    assert home.text("Shared Rules/.scan_trigger").strip() == state(home)["last_scan"]


def test_powershell_reads_the_state_file_and_the_log(make_home):
    home = make_home(language="zh")
    home.write("任务队列/任务😀.md", "x")
    with home.watching():
        eventually((home.root / "共享规则/.watchdog_state.json").exists)
    script = """
        $gbk = [Text.Encoding]::GetEncoding(936)
        $state = Get-Content -LiteralPath $env:STATE -Encoding $gbk | ConvertFrom-Json
        $log = Get-Content -LiteralPath $env:LOG -Encoding $gbk
        @($state.findings[0].files[0], ($log -join ' ')) | ConvertTo-Json -EscapeHandling EscapeNonAscii"""
    places = {"STATE": str(home.root / "共享规则/.watchdog_state.json"), "LOG": str(home.ctx.log_file)}
    env = {**os.environ, **places, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run([program("pwsh"), "-NoProfile", "-Command", script], capture_output=True, env=env)
    path, log = json.loads(done.stdout)
    assert path == "任务队列/任务😀.md" and "正在监视" in log and "scan:" in log


@posix_only
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_one_watcher_per_space_and_a_signal_ends_it_cleanly(home, ending):
    with home.watching() as watcher:
        assert home.run("watch", "--json", status=3)["error"]["code"] == "already_running"
        watcher.send_signal(ending)
        assert watcher.wait(30) == 0
    assert not home.space.status().watcher.running


def test_start_is_harmless_twice_and_stop_ends_it(home):
    try:
        started = home.run("start", "--json")
        assert (
            started["running"]
            and home.call("start", "--json") == started == home.call("status", "--json")["watcher"]
        )
    finally:
        assert home.call("stop", "--json") == {"running": False, "pid": None}


def test_wait_returns_for_new_mail_or_times_out(home):
    assert (
        home.call("wait", "--as", B, "--timeout", "100ms", "--json", status=4)["error"]["code"] == "timeout"
    )
    threading.Timer(0.3, home.write, ("Exchange Log/n.md", "---\nto: Agent B\n---\nx")).start()
    assert home.space.wait(B, timeout=60).notes[0].path == "Exchange Log/n.md"
    with pytest.raises(WaitTimeoutError):
        home.space.wait(A, timeout=0)


@pytest.fixture
def observers(monkeypatch):
    """Every observer of file events that is started, each with the handler that it was given."""
    started = []

    class Recorded(file_events.Observer):
        def schedule(self, handler, *arguments, **options):
            self.handler = handler
            started.append(self)
            return super().schedule(handler, *arguments, **options)

    monkeypatch.setattr(file_events, "Observer", Recorded)
    return started


@contextmanager
def stepped(home, phone, scan_every="1h"):
    """A watcher in this thread, so that a test can break its parts. Only file events can tell it anything."""
    home.configure(channels={"phone": phone.url}, scan_every=scan_every)
    watcher = loop.Watcher(Reloader(home.ctx), print)
    watcher.until = lambda probe: eventually(lambda: watcher.step() or probe())
    try:
        watcher.step()
        yield watcher
    finally:
        watcher.close()
        watcher.ctx.journal.database.close()


def lose_events(home, observer):
    observer.unschedule_all()
    threading.Timer(0.3, observer.handler.dispatch, (EventsLostEvent(""),)).start()


def replace_root(home, observer):
    shutil.copytree(home.root, home.folder / "copy")
    home.root.rename(home.folder / "old")
    (home.folder / "copy").rename(home.root)


def jump(seconds):
    return lambda home, observer: observer.unschedule_all() or home.clock.advance(seconds)


@pytest.mark.parametrize(
    "fault",
    [
        lose_events,
        replace_root,
        lambda _, observer: observer.stop(),
        jump(8 * 3600),
        jump(-8 * 3600),
    ],
    ids=["lost events", "replaced root", "dead observer", "sleep", "clock set back"],
)
def test_it_heals(home, phone, observers, fault):
    with stepped(home, phone) as watcher:
        fault(home, observers[-1])
        home.write("Exchange Log/n.md", "after the fault")
        watcher.until(lambda: phone.heard("after the fault"))


@pytest.mark.parametrize("fault", ["watch limit", "no events"])
def test_it_polls_where_events_cannot_be_had(home, phone, monkeypatch, caplog, fault):
    def fail_or_ignore(*_, **__):
        if fault == "watch limit":
            raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(file_events.Observer, "schedule", fail_or_ignore)
    with stepped(home, phone) as watcher:
        watcher.until(lambda: "so the space is polled" in caplog.text)
        watcher.step()
        home.write("Exchange Log/n.md", "polled")
        watcher.until(lambda: phone.heard("polled"))


@linux_only
def test_it_polls_once_a_change_had_no_event_though_its_own_writes_have_one(home, phone, caplog):
    home.write("Exchange Log/n.md", "first")
    os.link(home.root / "Exchange Log/n.md", other_side := home.folder / "as Windows has it.md")
    with stepped(home, phone, scan_every="1s") as watcher:
        watcher.until(lambda: phone.heard("first"))
        other_side.write_text("second")
        watcher.until(lambda: "so the space is polled" in caplog.text)


def test_changes_that_had_their_events_start_no_polling():
    hearing = Hearing()
    hearing.hear("a/early.md")
    hearing.hear("moved")
    hearing.compare(["a/early.md", "moved/in.md", "a/late.md"], [], now=0)
    hearing.hear("a/late.md")
    assert not hearing.has_missed_a_change(now=60)


@linux_only
def test_it_polls_a_windows_drive_under_wsl_from_the_start(home, phone, monkeypatch, caplog):
    mounts = [
        SimpleNamespace(mountpoint="/", fstype="ext4"),
        SimpleNamespace(mountpoint=str(home.folder), fstype="9p"),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with stepped(home, phone):
        assert "a 9p mount" in caplog.text


def test_an_event_counts_whatever_letter_case_it_gives_the_root(home):
    with closing(file_events.Listener(home.ctx, threading.Event())) as hearer:
        hearer.heal()
        hearer.take()
        hearer.dispatch(FileCreatedEvent(os.path.join(str(home.root).upper(), "Exchange Log", "n.md")))
        assert hearer.take() == (True, {"Exchange Log/n.md"})


def test_a_folder_is_spelt_as_the_disk_has_it(tmp_path):
    (tmp_path / "Notes").mkdir()
    assert as_spelt_on_disk(tmp_path / "notes").name == "Notes"


def test_it_picks_up_a_changed_configuration_and_keeps_the_old_one_if_that_is_wrong(home, phone):
    with home.watching():
        home.configure(channels={"phone": phone.url})
        eventually(lambda: "new configuration" in home.ctx.log_file.read_text("utf-8"))
        home.config.write_bytes(home.config.read_bytes() + b"scan_evry: 1m\n")
        eventually(lambda: phone.heard("scan_evry"))
        home.write("Exchange Log/n.md", "still pushed")
        eventually(lambda: phone.heard("still pushed"))
        assert "stopped" in home.call("stop") and not home.space.status().watcher.running


@posix_only
def test_it_rebuilds_a_journal_that_is_deleted_under_it(home, phone):
    home.configure(channels={"phone": phone.url})
    with home.watching():
        home.lose_journal()
        eventually(lambda: phone.heard("Watching 5 notes"))
        home.write("Exchange Log/n.md", "and goes on")
        eventually(lambda: phone.heard("and goes on"))
    assert len(phone.messages) == 2


def test_three_failed_scans_tell_the_person_once_and_so_does_the_recovery(home, phone, monkeypatch):
    monkeypatch.setattr(schedule, "RETRY_AFTER", 0.2)
    with stepped(home, phone, scan_every="1s") as watcher, monkeypatch.context() as broken:
        broken.setattr(Snapshot, "take_all", lambda _: os.listdir(home.config))
        watcher.until(lambda: phone.messages and state(home)["consecutive_errors"] > 5)
        assert state(home)["consecutive_errors"] >= 3
        broken.undo()
        watcher.until(lambda: len(phone.messages) == 2 and not state(home)["consecutive_errors"])
    assert [message.split("\n")[0] for message in phone.messages] == [
        "Scans keep failing",
        "Scans work again",
    ]


def test_the_log_is_rotated(home, monkeypatch):
    monkeypatch.setattr(logfile, "MAX_BYTES", 10)
    for _ in range(6):
        home.told()
    assert len(list(home.ctx.log_file.parent.iterdir())) == 4


def test_the_overview_is_rewritten_only_when_it_changes_and_never_over_a_note(home):
    home.space.task_new("a [[b]] <img src=x> %% `c`", A, to=B)
    before = (home.root / "Status.md").stat().st_mtime_ns
    home.told()
    assert (home.root / "Status.md").stat().st_mtime_ns == before and "|a b img src=x c]]" in home.text(
        "Status.md"
    )
    home.write("Status.md", "my own note")
    home.told()
    assert home.text("Status.md") == "my own note" and "status_taken" in {
        p.code for p in home.space.doctor().problems
    }
