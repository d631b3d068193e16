"""Where the eight targets are, and what a path in the space is. Pure."""

import re
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.config.model import PER_AGENT_TARGETS, SINGLE_NOTE_TARGETS, Config, Target

CARD_FILE = "task.md"
LOG_FILE = "session.md"
_LEDGER_FOLDER = {"zh": "已读记录", "en": "Receipts"}
_STATUS_NOTE = {"zh": "协作状态.md", "en": "Status.md"}

_TEMPORARY_STARTS = (".", "~$", "~syncthing~")
_TEMPORARY_ENDS = (
    *("~", ".tmp", ".temp", ".swp", ".swx", ".part", ".partial", ".crdownload", ".crswap", ".nsdownload"),
    *(".baiduyun.downloading", ".baiduyun.uploading.cfg", "___jb_tmp___", "___jb_old___"),
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "icon\r")
_NUMBERED_DRAFT = re.compile(r"\.tmp\.[\d.a-f]+$")
_COPY_MARK = re.compile(r"[ -]*(?:copy|副本)?(?: \d+| ?\(\d+\))?$")
_TASK_FOLDER = re.compile(r"(?:/T-\d{6}-[0-9a-f]{6}|-retry\d)/")
_CONFLICT_MARK = re.compile(
    r"(?:\.sync-conflict-\d{8}-\d{6}(?:-\w+)?| ?[(（][^()/]*(?:conflicted copy|冲突副本)[^()/]*[)）]"
    r"|\.dup|-冲突|-NSConflict[^./]*)+(?=(?:\.[^./]+)?$|\.session\.md$)",
    re.IGNORECASE,
)


class Role(StrEnum):
    CARD = "card"  # says what a task or a review is
    LOG = "log"  # says what has become of it
    NOTE = "note"
    ATTACHMENT = "attachment"  # known only by its hash


class Place(NamedTuple):
    target: Target
    owner: str = ""  # the agent in `{agent}`


def is_ignored(name: str) -> bool:
    """Hidden files, and the temporary files of editors and sync tools."""
    lower = name.lower()
    return (
        lower.startswith(_TEMPORARY_STARTS)
        or lower.endswith(_TEMPORARY_ENDS)
        or lower in _SYSTEM_FILES
        or (".tmp." in lower and _NUMBERED_DRAFT.search(lower) is not None)
    )


def original_of(path: str) -> str:
    """The note that `path` is a conflict copy of; `path` itself for any other note."""
    return _CONFLICT_MARK.sub("", path)


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def name_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] if is_markdown(name) else name


def log_of(card: str) -> str:
    folder, _, name = card.rpartition("/")
    return f"{folder}/{LOG_FILE}" if name == CARD_FILE else f"{folder}/{name_of(name)}.{LOG_FILE}"


def card_of(log: str) -> str:
    folder, _, name = original_of(log).rpartition("/")
    return f"{folder}/{CARD_FILE}" if name == LOG_FILE else f"{folder}/{name.removesuffix(LOG_FILE)}md"


class Layout:
    def __init__(self, config: Config) -> None:
        self._patterns = config.targets
        self.folders: dict[str, Place] = {}
        self.single_notes: dict[str, Place] = {}
        for target in config.targets:
            places = self.single_notes if target in SINGLE_NOTE_TARGETS else self.folders
            for owner in config.agents if target in PER_AGENT_TARGETS else ("",):
                places[self.path(target, owner)] = Place(target, owner)
        self._single_by_case = {path.casefold(): place for path, place in self.single_notes.items()}
        self._innermost_first = sorted(self.folders, key=len, reverse=True)
        self.ledger_folder = _LEDGER_FOLDER[config.language]
        self.status_note = _STATUS_NOTE[config.language]
        self.state_file = f"{self.path(Target.RULES)}/.watchdog_state.json"
        self.scan_trigger = f"{self.path(Target.RULES)}/.scan_trigger"
        self.active_tasks = f"{self.path(Target.QUEUE)}/active.json"

    def path(self, target: Target, owner: str = "") -> str:
        return self._patterns[target].replace("{agent}", owner)

    def place(self, path: str) -> Place | None:
        """The target that a file belongs to, if any."""
        original = original_of(path)
        if original in (self.active_tasks, self.status_note) or any(map(is_ignored, path.split("/"))):
            return None
        if single := self._single_by_case.get(original.casefold()):
            return single
        return self.folders.get(self.folder_of(path))

    def folder_of(self, path: str) -> str:
        """The folder target that holds it; "" if none does."""
        return next((top for top in self._innermost_first if path.startswith(top + "/")), "")

    def is_ledger(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return folder == self.ledger_folder and is_markdown(name) and not is_ignored(name)

    def is_secret(self, path: str) -> bool:
        """The credentials note, its copies, and any of them wherever it was moved."""
        name = name_of(original_of(path)).casefold()
        return name_of(self.path(Target.CREDENTIALS)).casefold() in (name, _COPY_MARK.sub("", name))


def role_of(path: str, target: Target) -> Role:
    if not is_markdown(path):
        return Role.ATTACHMENT
    if target not in (Target.QUEUE, Target.REVIEWS):
        return Role.NOTE
    name = original_of(path).rpartition("/")[2]
    if name == LOG_FILE or name.endswith(f".{LOG_FILE}"):
        return Role.LOG
    # What an agent leaves in a task's own folder is no further task.
    typed = target is Target.QUEUE and not _TASK_FOLDER.search(path)
    return Role.CARD if (typed or name == CARD_FILE) and original_of(path) == path else Role.NOTE
