"""The small files through which a hook learns, without opening the journal, that nothing is new.

An agent pays for the hook after every tool call, so this module imports nothing that the
interpreter has not already loaded.
"""

import os
import time

BEAT_EVERY = 5.0
_BEAT_LASTS = 3 * BEAT_EVERY


def _heartbeat(folder: str) -> str:
    return os.path.join(folder, "heartbeat")


def _counter(folder: str, agent: str) -> str:
    return os.path.join(folder, "news-" + agent.encode("utf-8", "replace").hex())


def _read(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            return stream.readline().decode("ascii", "replace").strip()
    except FileNotFoundError:
        return ""


def _write(file: str, text: str) -> None:
    with open(file, "wb") as stream:
        stream.write(text.encode("ascii"))


def beat(folder: str) -> None:
    _write(_heartbeat(folder), str(os.getpid()))


def stop_beating(folder: str) -> None:
    if os.path.exists(_heartbeat(folder)):
        os.remove(_heartbeat(folder))


def is_beating(folder: str) -> bool:
    try:
        return abs(time.time() - os.stat(_heartbeat(folder)).st_mtime) < _BEAT_LASTS
    except (FileNotFoundError, NotADirectoryError, PermissionError):  # a sandbox may hide the folder
        return False


def announce_news(folder: str, agent: str) -> None:
    # Time and chance, not n + 1: writers need no lock, and a value never comes back.
    _write(_counter(folder, agent), f"{time.time_ns()}-{os.urandom(4).hex()}")


def news(folder: str, agent: str) -> str:
    """A value that differs whenever the agent has something new. Empty if unknown."""
    return _read(_counter(folder, agent))


def conversation_file(folder: str, agent: str, conversation: str) -> str:
    """Its first line is the value of `news` that the conversation has caught up with."""
    key = f"{agent}\n{conversation}".encode("utf-8", "replace")
    return os.path.join(folder, "conversations", f"{int.from_bytes(key) % (2**127 - 1):x}")


def is_caught_up(folder: str, agent: str, conversation: str) -> bool:
    latest = news(folder, agent)
    return bool(latest) and latest == _read(conversation_file(folder, agent, conversation))
