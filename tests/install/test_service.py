import os
import plistlib
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.home import A, B
from tests.support.managers import put_manager_on_path
from tests.support.needs import linux_only, posix_only, program, symlinks
from vaultcollab.install import login_service
from vaultcollab.install.login_service import define
from vaultcollab.install.login_service.task_scheduler import windowless_command
from vaultcollab.watcher import process


class TestADefinitionCarriesTheWholeCommand:
    @pytest.fixture
    def home(self, make_home):
        return make_home("100% 我的 & $HOME")

    @posix_only
    def test_for_systemd(self, home):
        lines = define(home.ctx, "linux").text.split("\n")
        start = next(line for line in lines if line.startswith("ExecStart=")).partition("=")[2]
        assert shlex.split(start.replace("%%", "%").replace("$$", "$")) == home.command("watch")

    def test_for_launchd(self, home):
        agent = plistlib.loads(define(home.ctx, "darwin").text.encode())
        assert agent["ProgramArguments"] == home.command("watch")
        assert agent["ProcessType"] == "Interactive"  # "Standard" is the same as none

    def test_for_task_scheduler(self, home):
        task = ElementTree.fromstring(define(home.ctx, "win32").text.encode("utf-16"))
        assert f'"{home.config}"' in task.findtext(".//{*}Arguments")
        assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"


@pytest.fixture
def stopped_afterwards(home):
    yield
    home.space.stop()


@linux_only
def test_install_and_uninstall_drive_the_manager_and_warn_of_variables(home, monkeypatch, stopped_afterwards):
    home.configure(channels={"phone": "${WECOM_URL}"})
    put_manager_on_path(home.folder, monkeypatch, "systemctl")
    installed = home.run("service", "install", "--json")
    assert "WECOM_URL" in installed["warnings"][0]
    assert home.space.status().watcher.running
    home.run("service", "uninstall")
    assert (home.folder / "calls").read_text().split() == ["daemon-reload", "enable", "disable"]
    assert not Path(installed["file"]).exists()


@linux_only
def test_a_manager_that_starts_no_watcher_is_no_success(home, monkeypatch):
    put_manager_on_path(home.folder, monkeypatch, "systemctl", script="")
    monkeypatch.setattr(process, "_PATIENCE", 0.2)
    assert "no watcher has started" in home.call("service", "install", status=1)


@posix_only
def test_a_second_install_under_launchd_leaves_a_watcher_running(home, monkeypatch, stopped_afterwards):
    put_manager_on_path(home.folder, monkeypatch, "launchctl")
    monkeypatch.setattr(login_service, "define", partial(define, platform="darwin"))
    home.space.service_install()
    first = home.space.status().watcher.pid
    home.space.service_install()
    assert home.space.status().watcher.pid not in (None, first)


@posix_only
def test_launchd_is_warned_of_a_guarded_folder_with_the_python_to_allow(make_home):
    (warning,) = define(make_home("user/Documents").ctx, "darwin").warnings
    assert os.path.isfile(warning.values["python"])
    assert define(make_home("user/Notes").ctx, "darwin").warnings == []


@linux_only
@pytest.mark.parametrize("folder", ["it's", "cost$", "plain"])
def test_systemd_takes_any_path_to_python(home, monkeypatch, folder):
    (home.folder / folder).mkdir()
    (python := home.folder / folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    (unit := home.folder / "watcher.service").write_text(define(home.ctx, "linux").text)
    verified = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True, text=True)
    assert verified.returncode == 0, verified.stderr


def test_a_scheduled_task_has_normal_priority(home):
    task = ElementTree.fromstring(define(home.ctx, "win32").text.encode("utf-16"))
    assert task.findtext(".//{*}Priority") == "5"


@symlinks
def test_schtasks_gets_the_real_path_of_a_redirected_folder(home):
    home.space.close()
    home.state.rename(real := home.folder / "LocalCache")
    home.state.symlink_to(real, target_is_directory=True)
    assert define(home.ctx, "win32").file.is_relative_to(real)


@pytest.mark.skipif(sys.platform != "win32", reason="runs pythonw.exe")
def test_under_uv_the_base_pythonw_starts_the_watcher_without_a_window(home, monkeypatch):
    (home.folder / "pyvenv.cfg").write_text("home = C:\\Python\nuv = 0.9.0\n")
    monkeypatch.setattr(sys, "prefix", str(home.folder))
    command = windowless_command(home.ctx, "post", "from the task", "--as", A)
    assert command[:2] == [os.path.join(sys.base_prefix, "pythonw.exe"), "-I"]
    subprocess.run(command, check=True)
    assert "from the task" in home.unread(B)[0]


@linux_only
class TestLingering:
    @pytest.fixture(autouse=True)
    def manager(self, home, monkeypatch):
        put_manager_on_path(home.folder, monkeypatch, "systemctl")
        monkeypatch.setattr(login_service, "_hand_over", lambda *_: None)

    @pytest.mark.parametrize("flags", [(), ("--no-linger",), ("--linger", "--dry-run")])
    def test_without_a_yes_it_is_only_told_of(self, home, flags):
        assert "run `loginctl enable-linger`" in home.call("service", "install", *flags)
        assert not (home.folder / "lingers").exists()

    def test_a_yes_turns_it_on_and_is_not_asked_for_again(self, home):
        assert home.call("service", "install", "--linger", "--json")["warnings"] == []
        assert (home.folder / "lingers").exists()
        assert home.space.service_install(linger=lambda: pytest.fail("asked again")).warnings == []

    def test_a_refusal_is_told_with_its_remedy(self, home):
        (home.folder / "forbidden").touch()
        (warning,) = home.space.service_install(linger=lambda: True).warnings
        assert "Access denied" in warning and "sudo loginctl" in warning
