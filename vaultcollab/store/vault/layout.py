"""Where the eight targets are, and what a path in the space is. Pure."""

import re
from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from vaultcollab.format.config.model import PER_AGENT_TARGETS, SINGLE_NOTE_TARGETS, Config, Target
from vaultcollab.format.patterns import regex

CARD_FILE = "task.md"
LOG_FILE = "session.md"
RETIRED_LOG = f"old.{LOG_FILE}"  # how the log ends of a deleted task whose name is used again
_LEDGER_FOLDER = {"zh": "已读记录", "en": "Receipts"}
_FILES_FOLDER = {"zh": "聊天附件", "en": "Chat Files"}
_REMOVED_RULES_FOLDER = {"zh": "已删除的规则", "en": "Removed Rules"}
_PAGES_FOLDER = {"zh": "任务档案", "en": "Task Pages"}
_BASE = {"zh": "任务看板.base", "en": "Tasks.base"}
_STATUS_NOTE = {"zh": "协作状态.md", "en": "Status.md"}

_TEMPORARY_STARTS = (".", "~$", "~syncthing~")
_TEMPORARY_ENDS = (
    *("~", ".tmp", ".temp", ".swp", ".swx", ".part", ".partial", ".crdownload", ".crswap", ".nsdownload"),
    *(".baiduyun.downloading", ".baiduyun.uploading.cfg", "___jb_tmp___", "___jb_old___"),
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "icon\r")
_NUMBERED_DRAFT = regex(r"\.tmp\.[\d.a-f]+$")
_COPY_MARK = regex(r"[ -]*(?:copy|副本)?(?: \d+| ?\(\d+\))?$")
_TASK_FOLDER = regex(r"(?:/[TR]-\d{6}-[0-9a-f]{6}|-retry\d)[^/]*+/")
_IN_BRACKETS = r"(?:[^()（）/]|[(（][^()（）/]*+[)）])"  # a device's name may have a pair of its own
_CONFLICT_MARK = regex(
    r"(?:\.sync-conflict-\d{8}-\d{6}(?:-\w+)?"
    rf"| ?[(（]{_IN_BRACKETS}*?(?:conflicted copy|冲突副本){_IN_BRACKETS}*+[)）]"
    r"|(?-i:-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(?:-\d+)?)"  # OneDrive's, with a name that Windows made up
    r"|\.dup|-冲突|-NSConflict[^./]*)+(?=(?:\.[^./]+)?$|\.session\.md$)",
    re.IGNORECASE,
)
# OneDrive adds the machine's name, and others a number. Only after a log's name is that no honest name.
_NUMBERED = r"(?: \d+| ?\(\d+\)| copy(?: \d+)?| - (?:副本|Copy)(?: \(\d+\))?)"
_COPY_OF_A_LOG = regex(rf"(?<=[^/]\.session)(?:-[^/]+|{_NUMBERED})(?=\.md$)")
_COPY_IN_A_TASK_FOLDER = regex(rf"(?<=/session)(?:-[^/a-z][^/]*|{_NUMBERED})(?=\.md$)")
_DECLARED_ID = regex(r"[TR]-\d{6}-[0-9a-f]{6}|.+-retry\d")
_NEVER_MAIL = ("node_modules", "__pycache__", "site-packages", "bower_components")
MAX_DEPTH = 32  # folders within the space


class Role(StrEnum):
    CARD = "card"  # says what a task or a review is
    LOG = "log"  # says what has become of it
    NOTE = "note"
    ATTACHMENT = "attachment"  # known only by its hash


class Place(NamedTuple):
    target: Target
    owner: str = ""  # the agent in `{agent}`


@lru_cache(256)
def is_ignored(name: str) -> bool:
    """Hidden files, the temporary files of editors and sync tools, and what package managers fetch."""
    lower = name.lower()
    return (
        lower.startswith(_TEMPORARY_STARTS)
        or lower.endswith(_TEMPORARY_ENDS)
        or lower in _SYSTEM_FILES
        or lower in _NEVER_MAIL
        or (".tmp." in lower and _NUMBERED_DRAFT.search(lower) is not None)
    )


@lru_cache(256)  # a scan asks often about the few files that it has in hand
def original_of(path: str) -> str:
    """The note that `path` is a conflict copy of; `path` itself for any other note."""
    original = _CONFLICT_MARK.sub("", path)
    if "session" in original:
        original = _COPY_OF_A_LOG.sub("", original)
        if _TASK_FOLDER.search(original):
            original = _COPY_IN_A_TASK_FOLDER.sub("", original)
    return original


def is_task_id(text: str) -> bool:
    """One that vaultcollab gave. It stays the task's id, wherever its card is."""
    return _DECLARED_ID.fullmatch(text) is not None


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


def _compile_ignored(patterns: Sequence[str]) -> re.Pattern[str]:
    import fnmatch

    cleaned = (
        pattern.replace("\\", "/").strip("/").removeprefix("**/").removesuffix("/**") for pattern in patterns
    )
    return re.compile("|".join(map(fnmatch.translate, cleaned)), re.IGNORECASE)


class Layout:
    def __init__(self, config: Config) -> None:
        self._patterns = config.targets
        self._ignored = _compile_ignored(config.ignore) if config.ignore else None
        self.folders: dict[str, Place] = {}
        self.single_notes: dict[str, Place] = {}
        for target in config.targets:
            places = self.single_notes if target in SINGLE_NOTE_TARGETS else self.folders
            for owner in config.agents if target in PER_AGENT_TARGETS else ("",):
                places[self.path(target, owner)] = Place(target, owner)
        self._single_by_case = {path.casefold(): place for path, place in self.single_notes.items()}
        self._innermost_first = sorted(self.folders, key=len, reverse=True)
        self.ledger_folder = _LEDGER_FOLDER[config.language]
        self.files_folder = _FILES_FOLDER[config.language]
        self.removed_rules_folder = _REMOVED_RULES_FOLDER[config.language]
        self.pages_folder = _PAGES_FOLDER[config.language]
        self.base = _BASE[config.language]
        self.status_note = _STATUS_NOTE[config.language]
        self.state_file = f"{self.path(Target.RULES)}/.watchdog_state.json"
        self.scan_trigger = f"{self.path(Target.RULES)}/.scan_trigger"
        self.active_tasks = f"{self.path(Target.QUEUE)}/active.json"

    def path(self, target: Target, owner: str = "") -> str:
        return self._patterns[target].replace("{agent}", owner)

    def place(self, path: str) -> Place | None:
        """The target that a file belongs to, if any."""
        original = original_of(path)
        if original in (self.active_tasks, self.status_note) or self.ignores(path):
            return None
        if single := self._single_by_case.get(original.casefold()):
            return single
        return self.folders.get(self.folder_of(path))

    @property
    def ignores_more(self) -> bool:
        return self._ignored is not None

    def ignores(self, path: str) -> bool:
        return any(map(is_ignored, path.split("/"))) or self.is_configured_away(path)

    def is_configured_away(self, path: str) -> bool:
        """By the configuration's `ignore`: the path itself, or a folder that it is in."""
        if self._ignored is None:
            return False
        parts = path.split("/")
        folders = ("/".join(parts[:count]) for count in range(2, len(parts) + 1))
        return any(map(self._ignored.match, (*parts, *folders)))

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


def role_of(path: str, target: Target, *, declares_id: bool = False) -> Role:
    if not is_markdown(path):
        return Role.ATTACHMENT
    if target not in (Target.QUEUE, Target.REVIEWS):
        return Role.NOTE
    name = original_of(path).rpartition("/")[2]
    if name == LOG_FILE or name.endswith(f".{LOG_FILE}"):
        return Role.LOG
    # What an agent leaves in a task's own folder is no further task.
    typed = target is Target.QUEUE and not _TASK_FOLDER.search(path)
    return (
        Role.CARD if (typed or declares_id or name == CARD_FILE) and original_of(path) == path else Role.NOTE
    )
