"""The one watcher of a space: running it here, finding it, starting and stopping it."""

import getpass
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.store import signals
from vaultcollab.store.context import Context

logger = logging.getLogger(__name__)

_PATIENCE = 20
_LINGERS = 5
_OF_A_RUN = tuple(f"VAULTCOLLAB_{name}" for name in ("AGENT", "RUN", "TRACE", "TASK", "TOKEN", "HOST"))
_BREAK_AWAY, _NO_WINDOW, _NEW_GROUP = 0x01000000, 0x08000000, 0x200

_PERSON, _AGENT = "person", "agent"


@dataclass(frozen=True)
class WatcherStatus:
    running: bool
    pid: int | None


def stop_file(state: Path) -> Path:
    """A file, since Windows has no signal with which to ask."""
    return state / "watcher.stop"


@contextmanager
def sole_watcher(ctx: Context) -> Iterator[None]:
    ctx.require_state()
    lock = FileLock(ctx.state / "watcher.lock")
    try:
        lock.acquire(timeout=0.5)  # whoever only asks holds it for a moment
    except Timeout:
        raise RefusedError("already_running", pid=watcher_status(ctx).pid or "?") from None
    try:
        stop_file(ctx.state).unlink(missing_ok=True)
        signals.stop_beating(str(ctx.state))
        (ctx.state / "watcher.config").write_bytes(bytes(ctx.config.file))
        (ctx.state / "watcher.pid").write_text(str(os.getpid()), "ascii")
        yield
    finally:
        (ctx.state / "watcher.pid").unlink(missing_ok=True)
        lock.release()


def watcher_status(ctx: Context) -> WatcherStatus:
    """By the lock. Probing a pid with a signal can send Ctrl+C on Windows, and pids are reused."""
    try:
        pid = (ctx.state / "watcher.pid").read_text("ascii", "replace")
    except (FileNotFoundError, PermissionError):
        pid = ""
    running = pid.isdecimal() and (_is_locked(ctx.state) if ctx.writable else ctx.is_watched)
    return WatcherStatus(running, int(pid) if running else None)


def _is_locked(state: Path) -> bool:
    try:
        with FileLock(state / "watcher.lock").acquire(timeout=0.03, poll_interval=0.01):
            return False
    except Timeout:
        return True


def start(ctx: Context, environment: Mapping[str, str] = os.environ) -> WatcherStatus:
    if (status := watcher_status(ctx)).running:
        return status
    ctx.require_state()
    errors = ctx.state / "watcher.err"
    process = _spawn(ctx, errors, environment)
    threading.Thread(target=process.wait, daemon=True).start()  # leaves no zombie in a long-lived caller
    if not (status := await_watcher(ctx, has_given_up=lambda: process.returncode is not None)).running:
        raise VaultcollabError("not_started", reason=errors.read_text("utf-8", "replace")[-500:].strip())
    return status


def await_watcher(ctx: Context, has_given_up: Callable[[], bool] = lambda: False) -> WatcherStatus:
    """For one that has just been started."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        is_last_look = has_given_up() or time.monotonic() > deadline
        if (status := watcher_status(ctx)).running or is_last_look:
            return status
        time.sleep(0.05)


def await_exit(watcher: WatcherStatus) -> None:
    """Its process outlasts its lock by a moment. A program that ran it in a thread need not exit at all."""
    import psutil

    deadline = time.monotonic() + _LINGERS
    with suppress(psutil.NoSuchProcess):
        while watcher.pid and time.monotonic() < deadline:
            if psutil.Process(watcher.pid).status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)


def revive(ctx: Context) -> None:
    """For the hook, which has mail to tell of whether or not this succeeds."""
    try:
        if not is_kept_stopped(ctx.state):
            start(ctx)
    except (VaultcollabError, OSError) as error:
        logger.warning("%s", error)


def replace_earlier_release(ctx: Context) -> None:
    """A watcher that was started before an upgrade cannot use the migrated journal, and would fall silent."""
    import psutil

    if (pid := watcher_status(ctx).pid) in (None, os.getpid()):
        return
    try:
        environment = psutil.Process(pid).environ()  # which may hold a channel's URL
        environment.pop("PYTHONPATH", None)  # it must run this release, wherever that is
        own_path = {name: value for name, value in os.environ.items() if name == "PYTHONPATH"}
        stop(ctx)
        start(ctx, environment | own_path)
    except (VaultcollabError, OSError, psutil.Error) as error:
        logger.warning("%s", ctx.say("cli.watcher.outdated", reason=error))


def _spawn(ctx: Context, errors: Path, inherited: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    environment = {name: value for name, value in inherited.items() if name not in _OF_A_RUN}

    def spawn(flags: int) -> "subprocess.Popen[bytes]":
        with errors.open("wb") as stderr:
            return subprocess.Popen(
                ctx.own_command("watch"),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                cwd=ctx.state_root,
                env={**environment, "PYTHONIOENCODING": "utf-8"},
                start_new_session=True,
                creationflags=flags,
            )

    if sys.platform != "win32":
        return spawn(0)
    try:
        return spawn(_NO_WINDOW | _NEW_GROUP | _BREAK_AWAY)  # an agent's host may end its whole job
    except PermissionError:
        return spawn(_NO_WINDOW | _NEW_GROUP)


def stop(ctx: Context) -> WatcherStatus:
    if not (status := watcher_status(ctx)).running:
        return status
    ctx.require_state()
    return _stop(ctx.state)


def stop_watchers_of(config_file: Path, state_root: Path, *, by_the_person: bool) -> WatcherStatus | None:
    """For when the configuration has become unreadable, and no longer leads to its space."""
    records = state_root.glob("*/watcher.config")
    states = [record.parent for record in records if record.read_bytes() == bytes(config_file)]
    for state in states:
        keep_stopped(state, by_the_person=by_the_person)
    stopped = [_stop(state) for state in states if _is_locked(state)]
    return next(iter(stopped), None)


def _stop(state: Path) -> WatcherStatus:
    stop_file(state).touch()
    deadline = time.monotonic() + _PATIENCE
    while _is_locked(state):
        if time.monotonic() > deadline:
            raise VaultcollabError("not_stopped")
        time.sleep(0.05)
    return WatcherStatus(False, None)


def _record(state: Path) -> Path:
    return state / "watcher.stopped"


def keep_stopped(state: Path, *, by_the_person: bool) -> None:
    """Until `start` or the next login. Meanwhile nothing starts the watcher of its own accord."""
    if by_the_person or not is_kept_stopped(state):
        _record(state).write_text(_PERSON if by_the_person else _AGENT, "ascii")


def is_kept_stopped(state: Path) -> bool:
    try:
        return _record(state).stat().st_mtime > _logged_in_at()
    except FileNotFoundError:
        return False


def allow_starting(state: Path, *, by_the_person: bool) -> None:
    """Agents run `start` in passing, which must not undo what the person has said."""
    if not by_the_person and is_kept_stopped(state) and _record(state).read_text("ascii") == _PERSON:
        raise RefusedError("kept_stopped")
    if _record(state).exists():  # in a sandbox, even deleting nothing fails
        _record(state).unlink(missing_ok=True)


def _logged_in_at() -> float:
    """The oldest login that lasts, as each terminal may count as one. Fast Startup keeps the boot time."""
    import psutil

    try:
        me = getpass.getuser().casefold()
        logins = [login.started for login in psutil.users() if login.name.casefold() == me]
    except (OSError, KeyError, ImportError) as error:  # no list of sessions, or an account without a name
        logger.info("Only a restart counts as a login: %s", error)
        logins = []
    return max(psutil.boot_time(), min(logins, default=0))
