"""A process: its output, and the end of everything it started."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import psutil

from vaultcollab.format.encoding import decode
from vaultcollab.format.patterns import regex
from vaultcollab.processes.environment import find_program
from vaultcollab.store.signals import MARKER

Listener = Callable[[bytes], None]  # it is called in a thread of its own
KEPT_BYTES = 32 * 1024
_GRACE = 1.5
_GIVE_UP = 4
_COLOURS = regex(r"\x1b\[[\d;]*m")


class Tail:
    """The end of what a process has printed."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._has_dropped_some = False

    def add(self, chunk: bytes) -> None:
        self._data += chunk
        if len(self._data) > KEPT_BYTES:
            del self._data[:-KEPT_BYTES]
            self._has_dropped_some = True

    def text(self) -> str:
        data = bytes(self._data)
        if self._has_dropped_some:  # neither half a character nor half a secret
            data = data.partition(b"\n")[2].strip() or data[200:].lstrip(bytes(range(0x80, 0xC0)))
        return ("…\n" if self._has_dropped_some else "") + _COLOURS.sub("", decode(data).text).strip()


def _pass_on(stream: IO[bytes], listener: Listener) -> None:
    with stream:
        for chunk in iter(partial(os.read, stream.fileno(), 65536), b""):
            listener(chunk)


class Child:
    def __init__(
        self,
        command: Sequence[str],
        notice: Path,
        folder: Path,
        environment: Mapping[str, str],
        on_output: Listener,
        on_errors: Listener,
    ) -> None:
        self._run = environment[MARKER]
        program = find_program(command[0], environment) or command[0]
        with notice.open("rb") as stdin:  # a file, which never blocks on a child that does not read
            self._process = subprocess.Popen(
                [program, *command[1:]],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env=environment,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert self._process.stdout and self._process.stderr
        streams = ((self._process.stdout, on_output), (self._process.stderr, on_errors))
        self._readers = [threading.Thread(target=_pass_on, args=each, daemon=True) for each in streams]
        for reader in self._readers:
            reader.start()
        self._family = {psutil.Process(self._process.pid)}

    def wait(self, seconds: float) -> int | None:
        """Its exit status, or None if it still runs."""
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            # Remembered now, as one that drops its environment and its parent cannot be found later.
            self._family = _with_descendants(self._family)
            return None

    def end(self) -> None:
        end_run(self._run, self._family, self._process.pid)
        self._process.poll()
        for reader in self._readers:
            reader.join(1)  # a process that has got away may hold its pipe open


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _with_descendants(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    for process in processes:
        if process not in found:
            with suppress(psutil.NoSuchProcess):
                found.update([process, *process.children(recursive=True)])
    return set(filter(_alive, found))


def _belongs(process: psutil.Process, run: str, session: int | None) -> bool:
    try:
        in_session = sys.platform != "win32" and os.getsid(process.pid) == session
        return in_session or process.environ().get(MARKER) == run
    except (psutil.Error, OSError):
        return False  # gone, or another user's


def end_run(run: str, known: Iterable[psutil.Process] = (), session: int | None = None) -> None:
    """End every process of a run, detached ones included: ask first, then insist."""
    started = time.monotonic()
    family = set(known)
    asked: set[psutil.Process] = set()
    while (waited := time.monotonic() - started) < _GIVE_UP:
        marked = (p for p in psutil.process_iter() if p.pid != os.getpid() and _belongs(p, run, session))
        if not (family := _with_descendants([*family, *marked])):
            return
        for process in family if waited > _GRACE else family - asked:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # the next sweep sees what is left
                (process.kill if waited > _GRACE else process.terminate)()
        asked |= family
        time.sleep(0.05)
