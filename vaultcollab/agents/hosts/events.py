"""The few things that a run's output can say, whatever its host."""

import re
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from vaultcollab.format.ledger import LARGEST_FIGURE
from vaultcollab.format.patterns import regex
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import Activity

CONVERSATION_ID = regex(r"\w[\w-]{0,199}", re.ASCII)  # it goes on a command line


class Conversation(NamedTuple):
    id: str  # by which a later run can continue it


class Progress(NamedTuple):
    """A tool call."""

    activity: Activity
    subject: str = ""


class AwaitsModel(NamedTuple):
    is_so: bool = True


class Reply(NamedTuple):
    """An empty one only says that the model has answered."""

    text: str
    is_a_piece: bool = False  # to be joined to those just before it


class Usage(NamedTuple):
    spending: Spending
    step: str = ""  # the id of one request to the model. Empty for the host's own total


class Error(NamedTuple):
    """In the host's or the vendor's words, and never the agent's. `refusals` says what they mean."""

    text: str
    is_a_limit: bool = False  # these two if the host says so apart from its words
    resets_at: float = 0


class End(NamedTuple):
    """It has no more to say, unless something else follows."""

    needs_a_reply: bool = False  # after a tool call, it may be none


Event = Conversation | Progress | AwaitsModel | Reply | Usage | Error | End

_TOOLS = {
    Activity.READING: ("read", "read_file", "read_many_files", "webfetch", "web_fetch"),
    Activity.SEARCHING: ("grep", "grep_search", "glob", "websearch", "web_search", "google_web_search"),
    Activity.EDITING: ("edit", "multiedit", "notebookedit", "write", "write_file", "replace", "apply_patch"),
    Activity.RUNNING: ("bash", "powershell", "run_shell_command"),
}
_SERVERS_NAME = regex(r"\A(?:mcp_+)?vaultcollab_+")
_FILE_KEYS = ("file_path", "filePath", "notebook_path", "absolute_path")
_OTHER_KEYS = ("command", "pattern", "query")


def progress_of(tool: str, arguments: object) -> Progress:
    activity = next((each for each, names in _TOOLS.items() if tool.lower() in names), None)
    if activity is None:
        return Progress(Activity.USING, _SERVERS_NAME.sub("", tool))
    given = arguments if isinstance(arguments, Mapping) else {}
    files = (name_of_file(given[key]) for key in _FILE_KEYS if isinstance(given.get(key), str))
    others = (given[key] for key in _OTHER_KEYS if isinstance(given.get(key), str))
    return Progress(activity, next(files, "") or next(others, ""))


def name_of_file(path: str) -> str:
    return PureWindowsPath(path).name  # which takes either kind of slash


def amount(value: object) -> float | None:
    """None for anything but a plausible figure."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value < LARGEST_FIGURE else None


def tokens(figures: object, *keys: str) -> int | None:
    """The sum of those that are there. None if the first is not."""
    counts = [amount(figures.get(key)) for key in keys] if isinstance(figures, Mapping) else [None]
    return None if counts[0] is None else int(sum(filter(None, counts)))
