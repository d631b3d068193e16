"""The small files through which hooks and the watcher tell each other things without opening the journal.

An agent pays for the hook after every tool call, so this module imports nothing that the
interpreter has not already loaded.
"""

import os
import time

BEAT_EVERY = 5.0
_BEAT_LASTS = 3 * BEAT_EVERY
MARKER = "VAULTCOLLAB_RUN"  # in the environment of every process of a woken run
_BETWEEN_WORDS = str.maketrans("\\\"'`<>=|;", "/" + " " * 8)
_MOST_NAMES = 50
_LONGEST_REPORTS = 64 * 1024


class ChatTurn:
    """How far an open chat is. No enum, as that module is slow to load."""

    IDLE = "idle"
    CALLED = "called"  # by the watcher
    PROMPTED = "prompted"
    WORKING = "working"
    DEAF = "deaf"  # it did not respond to a call, and has done nothing since


def _heartbeat(folder: str) -> str:
    return os.path.join(folder, "heartbeat")


def _counter(folder: str, name: str, agent: str) -> str:
    return os.path.join(folder, f"{name}-{agent.encode('utf-8', 'replace').hex()}")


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


def _advance(file: str) -> str:
    # Time and chance, not n + 1: writers need no lock, and a value never comes back.
    _write(file, value := f"{time.time_ns()}-{os.urandom(4).hex()}")
    return value


def announce_news(folder: str, agent: str) -> None:
    _advance(_counter(folder, "news", agent))


def news(folder: str, agent: str) -> str:
    """A value that differs whenever the agent has something new. Empty if unknown."""
    return _read(_counter(folder, "news", agent))


def announce_use(folder: str, agent: str) -> None:
    _advance(_counter(folder, "used", agent))


def last_use(folder: str, agent: str) -> str:
    """A value that differs whenever the agent has reached one of our tools."""
    return _read(_counter(folder, "used", agent))


def _note_names(text: str) -> set[str]:
    """The last word of each file name. Every task's files have the same names, so they keep their folder."""
    names = set()
    for before in text.lower().split(".md")[:-1][:_MOST_NAMES]:
        words = before[-200:].translate(_BETWEEN_WORDS).replace("/", " / ").split()
        is_in_a_folder = words[-2:] in (["/", "session"], ["/", "task"])
        names.add("/".join([word for word in words if word != "/"][-1 - is_in_a_folder :]))
    return names - {""}


def report_tool_call(folder: str, agent: str, arguments: str) -> None:
    """Of its arguments, only the names of notes are kept."""
    if (names := _note_names(arguments)) and os.access(folder, os.W_OK):
        file = _counter(folder, "named", agent)
        is_old = os.path.exists(file) and os.path.getsize(file) > _LONGEST_REPORTS
        kept = _reports_in(file)[-_MOST_NAMES:] if is_old else []
        with open(file, "w" if is_old else "a", encoding="utf-8", errors="replace") as stream:
            stream.writelines([*kept, f"{time.time()} {' '.join(names)}\n"])


def _reports_in(file: str) -> list[str]:
    try:
        with open(file, encoding="utf-8", errors="replace") as stream:
            return [line for line in stream if line.endswith("\n")]
    except (FileNotFoundError, NotADirectoryError, PermissionError):  # a sandbox may hide the folder
        return []


def tool_calls_naming(folder: str, agent: str, path: str) -> list[float]:
    """When the agent's hook has reported one."""
    wanted = _note_names(path) | _note_names(path.rpartition("/")[2])
    reports = (line.split() for line in _reports_in(_counter(folder, "named", agent)))
    return [
        float(at) for at, *names in filter(None, reports) if wanted.intersection(names) and at[0].isdigit()
    ]


def digest(text: str) -> str:
    return f"{int.from_bytes(text.encode('utf-8', 'replace')) % (2**127 - 1):x}"


def conversation_file(folder: str, agent: str, conversation: str) -> str:
    """Its first line is the value of `news` that the conversation has caught up with."""
    return os.path.join(folder, "conversations", digest(f"{agent}\n{conversation}"))


def is_caught_up(folder: str, agent: str, conversation: str) -> bool:
    latest = news(folder, agent)
    return bool(latest) and latest == _read(conversation_file(folder, agent, conversation))


class ChatSignals:
    """Of one conversation that may be a chat at the desk."""

    def __init__(self, folder: str, agent: str, conversation: str) -> None:
        stem = conversation_file(folder, agent, conversation)
        self._turn, self._listener, self.call_file = f"{stem}.turn", f"{stem}.listener", f"{stem}.call"

    def begin(self) -> None:
        """Only from now on are its turns recorded."""
        os.makedirs(os.path.dirname(self._turn), exist_ok=True)
        if not os.path.exists(self._turn):
            _write(self._turn, ChatTurn.IDLE)

    def record(self, turn: str, tool_call: str = "") -> None:
        """`tool_call` is the digest of one that has just finished."""
        if os.access(self._turn, os.W_OK):
            _write(self._turn, f"{turn} {tool_call}")

    def turn(self) -> str:
        """Empty for a moment while it is being written."""
        return _read(self._turn).partition(" ")[0]

    def finished_call(self) -> str:
        return _read(self._turn).partition(" ")[2]

    def active_at(self) -> float:
        return os.stat(self._turn).st_mtime if os.path.exists(self._turn) else 0

    def begin_listening(self) -> str:
        """Returns what `listener` gives until another one begins."""
        return _advance(self._listener)

    def listener(self) -> str:
        return _read(self._listener)
