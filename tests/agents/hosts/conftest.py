"""Each test here starts itself again in isolation, and only there is it given a desk."""

import os
import subprocess
import sys

import pytest

from tests.support.hosts.desk import Desk, installed_copy
from tests.support.hosts.isolation import can_isolate, is_isolated, isolated
from tests.support.hosts.programs import PROGRAMS
from tests.support.needs import PROJECT, absent, program

OUTSIDE_CI = ("gemini", "qwen", "opencode", "openclaw")


@pytest.fixture
def desk(tmp_path, monkeypatch):
    return Desk(tmp_path, monkeypatch) if is_isolated() else None


def require(names):
    if sys.platform != "linux":
        pytest.skip("real agent hosts are run only in a Linux network namespace")
    for name in (name for name in names if not installed_copy(name)):
        if name in OUTSIDE_CI:
            pytest.skip(f"{name} belongs to the longer run, and is not in VAULTCOLLAB_TEST_HOSTS")
        absent(f"{name}, in the folder VAULTCOLLAB_TEST_HOSTS,")
    program("tmux")
    if not can_isolate():
        absent("`unshare` with `ip`, allowed to make a network namespace,")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if is_isolated():
        return None
    require([value for value in pyfuncitem.callspec.params.values() if value in PROGRAMS])
    folder = pyfuncitem.funcargs["tmp_path"]
    test = [sys.executable, "-m", "pytest", pyfuncitem.nodeid, "-q", "-p", "no:cacheprovider"]
    hosts = os.environ["VAULTCOLLAB_TEST_HOSTS"]
    command = isolated([*test, "--basetemp", folder / "i"], HOME=folder, VAULTCOLLAB_TEST_HOSTS=hosts)
    done = subprocess.run(command, cwd=PROJECT, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode or " passed" not in done.stdout:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
    return True
