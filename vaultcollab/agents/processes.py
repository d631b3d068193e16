"""Whose process this is: an agent's, which may not act as the person, or that of a chat's hook."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PureWindowsPath

import psutil

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host, ProcessKind
from vaultcollab.store.signals import MARKER


def is_an_agents_process() -> bool:
    """An editor may set a host's variable in the person's own terminal too."""
    is_under_a_host = any(os.environ.get(host.shell_variable) for host in HOSTS.values())
    return MARKER in os.environ or (is_under_a_host and not any(map(_is_a_terminal, (0, 1, 2))))


def _is_a_terminal(descriptor: int) -> bool:
    try:
        os.get_terminal_size(descriptor)  # `isatty` takes NUL for one on Windows
    except OSError:
        return False
    return True


def chat_process(host: Host) -> psutil.Process | None:
    """None if the host runs without a chat, or has none that can be woken."""
    kinds = ((parent, _kind_of(parent, host)) for parent in psutil.Process().parents())
    process, kind = next(((parent, kind) for parent, kind in kinds if kind), (None, None))
    if kind is ProcessKind.SERVER:
        return max(_chats_in(os.getcwd(), host), key=psutil.Process.create_time, default=None)
    return process if kind is ProcessKind.CHAT else None


def is_alive(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _kind_of(process: psutil.Process, host: Host) -> ProcessKind | None:
    """The program is the first word, or the second after an interpreter."""
    try:
        words = process.cmdline()
    except psutil.Error:
        return None  # gone, or another user's
    for position, word in enumerate(words[:2]):
        program = PureWindowsPath(word)  # which takes either kind of slash
        if program.stem.lower() == host.name or program.parent.name == f"{host.name}-code":
            return host.process_kind(words[position + 1 :])
    return None


def _chats_in(folder: str, host: Host) -> Iterator[psutil.Process]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # gone, or another user's
            if _kind_of(process, host) is ProcessKind.CHAT and os.path.samefile(process.cwd(), folder):
                yield process
