"""`stop` holds until `start` or the next login, whoever else would start the watcher."""

import getpass
import subprocess
import time
from functools import partial
from types import SimpleNamespace
from xml.etree import ElementTree

import psutil
import pytest

from tests.support.home import B, eventually
from tests.support.managers import put_manager_on_path
from tests.support.needs import posix_only
from vaultcollab import RefusedError, Space
from vaultcollab.install import login_service
from vaultcollab.install.login_service import define
from vaultcollab.watcher import process


@pytest.fixture
def starts(home, monkeypatch):
    """The watchers that would have been started."""
    home.configure(autostart=True)
    started = []
    monkeypatch.setattr(process, "start", started.append)
    return started


def logins(monkeypatch, *ages, name=None):
    found = [SimpleNamespace(name=name or getpass.getuser(), started=time.time() - age) for age in ages]
    monkeypatch.setattr(psutil, "users", lambda: found)


def is_revived(home, starts):
    starts.clear()
    home.space.hook(B, "one", "start")
    return bool(starts)


def test_the_hook_revives_no_watcher_between_stop_and_start(home, starts):
    assert is_revived(home, starts)
    home.space.stop()
    home.told()  # a single scan is no start
    assert not is_revived(home, starts)
    home.space.start()
    assert is_revived(home, starts)


def test_a_login_or_a_restart_ends_it_and_another_terminal_does_not(home, starts, monkeypatch):
    home.space.stop()
    logins(monkeypatch, 60, -60)
    assert not is_revived(home, starts)
    logins(monkeypatch, -60, name="somebody else")
    assert not is_revived(home, starts)
    logins(monkeypatch, -60)
    assert is_revived(home, starts)
    logins(monkeypatch)
    monkeypatch.setattr(psutil, "boot_time", lambda: time.time() + 60)
    assert is_revived(home, starts)


def test_an_agent_can_undo_its_own_stop_and_not_the_persons(home, starts, monkeypatch):
    with monkeypatch.context() as in_a_run:
        in_a_run.setenv("VAULTCOLLAB_RUN", "one")
        home.space.stop()
        home.space.start()
    home.space.stop()
    monkeypatch.setenv("VAULTCOLLAB_RUN", "two")
    home.space.stop()
    for verb in (home.space.start, home.space.watch, home.space.service_install):
        with pytest.raises(RefusedError, match="The person has stopped"):
            verb()
    assert len(starts) == 1


def test_it_holds_when_the_configuration_no_longer_opens(home, starts):
    home.told()
    Space.stop_watchers_of(home.config, state_dir=home.state)
    assert not is_revived(home, starts)


@pytest.mark.slow
def test_the_scheduled_task_starts_no_watcher_after_stop_but_does_after_start(home):
    task = ElementTree.fromstring(define(home.ctx, "win32").text.encode("utf-16"))
    command = home.command("watch", "--unless-stopped")
    assert task.findtext(".//{*}Arguments").endswith(subprocess.list2cmdline(command[1:]))
    with home.watching():
        pass
    assert subprocess.run(command, timeout=60).returncode == 0
    assert not home.space.status().watcher.running
    try:
        home.space.start()
        psutil.Process(home.space.status().watcher.pid).kill()
        eventually(lambda: not home.space.status().watcher.running)
        again = home.spawn("watch", "--unless-stopped")
        assert process.await_watcher(home.ctx).running
    finally:
        home.space.stop()
    assert again.wait(30) == 0


@posix_only
@pytest.mark.parametrize(
    ("platform", "manager", "order"),
    [("linux", "systemctl", "--user stop"), ("darwin", "launchctl", "bootout")],
)
def test_a_manager_is_told_to_call_off_a_restart(home, monkeypatch, platform, manager, order):
    script = "import sys; open(sys.argv[0] + '.told', 'w').write(' '.join(sys.argv[1:]))"
    put_manager_on_path(home.folder, monkeypatch, manager, script)
    monkeypatch.setattr(login_service, "define", partial(define, platform=platform))
    told, file = home.folder / f"{manager}.told", define(home.ctx, platform).file
    home.space.stop()
    assert not told.exists()
    file.parent.mkdir(parents=True)
    file.touch()
    home.space.stop()
    assert told.read_text().startswith(order)
