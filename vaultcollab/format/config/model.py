"""What can be configured, with the defaults."""

import os
import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from vaultcollab.format.names import comparable
from vaultcollab.format.patterns import regex


class Target(StrEnum):
    QUEUE = "queue"
    EXCHANGE = "exchange"
    RULES = "rules"
    RECORDS = "records"
    REVIEWS = "reviews"
    CREDENTIALS = "credentials"
    BOARD = "board"
    LETTERS = "letters"


class WakeWhen(StrEnum):
    ADDRESSED = "addressed"
    ANYTHING = "anything"


class WakeHost(StrEnum):
    """The hosts that have a recipe for waking."""

    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"
    QWEN = "qwen"
    OPENCODE = "opencode"
    OPENCLAW = "openclaw"


class ChatService(StrEnum):
    """Each is a folder in `phone.services`. They are offered in this order."""

    WECHAT = "wechat"
    FEISHU = "feishu"
    TELEGRAM = "telegram"
    NTFY = "ntfy"


NO_PROXY = "none"
LONGEST_PERMISSION_WAIT = 3600
REPLACED_WAKE = "before"  # the key under which `connect --wake` keeps an entry that was written by hand
DEFAULT_AGENTS = ("Agent A", "Agent B")
DEFAULT_SPACE = {"zh": "07-智能体协作", "en": "Agent Collaboration"}
DEFAULT_TARGETS = {
    "zh": {
        Target.QUEUE: "任务队列",
        Target.EXCHANGE: "交流记录",
        Target.RULES: "共享规则",
        Target.RECORDS: "{agent}工作记录",
        Target.REVIEWS: "{agent}审查",
        Target.CREDENTIALS: "共享凭证库.md",
        Target.BOARD: "监督板.md",
        Target.LETTERS: "致{agent}.md",
    },
    "en": {
        Target.QUEUE: "Task Queue",
        Target.EXCHANGE: "Exchange Log",
        Target.RULES: "Shared Rules",
        Target.RECORDS: "{agent} Work Records",
        Target.REVIEWS: "{agent} Reviews",
        Target.CREDENTIALS: "Credentials.md",
        Target.BOARD: "Supervision Board.md",
        Target.LETTERS: "To {agent}.md",
    },
}
TARGETS = tuple(Target)
SINGLE_NOTE_TARGETS = (Target.CREDENTIALS, Target.BOARD, Target.LETTERS)
PER_AGENT_TARGETS = (Target.RECORDS, Target.REVIEWS, Target.LETTERS)
VARIABLE = regex(r"\$\{(\w+)\}")

_UNITS = {
    "ms": 0.001,
    **dict.fromkeys(("s", "秒"), 1),
    **dict.fromkeys(("min", "m", "分钟"), 60),
    **dict.fromkeys(("h", "小时"), 3600),
    **dict.fromkeys(("d", "天"), 86400),
    **dict.fromkeys(("w", "周"), 7 * 86400),
}
_AMOUNT = rf"(\d{{1,9}}(?:\.\d+)?)({'|'.join(_UNITS)})"
_LONGEST_DURATION = 366 * 86400


class Channel(NamedTuple):
    name: str
    url: str
    cooldown: float = 60
    retry_after: float = 5
    quiet_hours: tuple[int, int] | None = None  # minutes after local midnight
    targets: tuple[Target, ...] = TARGETS
    excerpts: bool = True
    max_size: int | None = None  # these three override the service's own limits
    per_minute: int | None = None
    per_day: int | None = None
    gather: float = 900
    proxy: str = ""  # a URL or `NO_PROXY`; empty for the environment's
    chat: ChatService | None = None  # with it, `url` is the service's server, and `pair` has written the rest
    token: str = ""
    person: str = ""  # their id at the service; on ntfy, the topic that they read
    replies: str = ""  # on ntfy, the topic that they write to

    @property
    def address(self) -> str:
        """All that says where it leads, whatever it is called. It is a secret."""
        return " ".join(filter(None, (self.url, self.token, self.person, self.replies)))

    @property
    def route(self) -> str:
        """Where it leads, and through what."""
        return f"{self.address} {self.proxy}".strip()

    @property
    def variables(self) -> list[str]:
        return VARIABLE.findall(self.route)

    def __repr__(self) -> str:
        return f"Channel({self.name!r})"  # the URL is a secret


class Wake(NamedTuple):
    command: tuple[str, ...]
    when: WakeWhen = WakeWhen.ADDRESSED
    timeout: float = 1800
    lease: float = 300
    pass_env: tuple[str, ...] = ()
    cwd: str = ""
    runs_per_hour: int = 20
    tokens_per_day: int | None = None
    tries: int = 3
    host: WakeHost | None = None  # with it, the arguments of that host's recipe follow `command`


class Project(NamedTuple):
    """A folder in which tasks are done."""

    name: str
    path: Path  # a real one
    reviewers: tuple[str, ...] = ()
    prepare: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    in_place: bool | None = None  # None: only where git cannot give a task a worktree
    push: bool = False


class Config(NamedTuple):
    file: Path
    vault: Path
    language: str
    space: str
    agents: tuple[str, ...]
    targets: Mapping[Target, str]
    channels: Mapping[str, Channel]
    wake: Mapping[str, Wake]
    primary: bool = True
    machine: str = ""
    scan_every: float = 300
    still_after: float = 3
    autostart: bool = True
    ignore: tuple[str, ...] = ()
    permission_wait: float = 300
    words: Mapping[str, tuple[str, ...]] = MappingProxyType({})  # by meaning, agent or `USER`
    projects: Mapping[str, Project] = MappingProxyType({})
    library: tuple[Path, ...] = ()  # real folders in the vault, which may be missing
    report_at: int | None = None  # minutes after local midnight

    def project_named(self, name: str) -> Project | None:
        wanted = comparable(name)
        return next((each for each in self.projects.values() if comparable(each.name) == wanted), None)

    def beside_the_file(self, path: str) -> Path:
        """A folder as the configuration gives it."""
        return Path(os.path.realpath(self.file.parent / os.path.expanduser(path)))

    @property
    def only_project(self) -> str:
        """Empty if there are several, or if a host is woken in a folder that is no project."""
        if len(self.projects) != 1:
            return ""
        (project,) = self.projects.values()
        folders = (self.beside_the_file(wake.cwd) for wake in self.wake.values() if wake.host and wake.cwd)
        return project.name if all(each == project.path for each in folders) else ""

    @property
    def active_channels(self) -> Mapping[str, Channel]:
        """Only the primary machine pushes and listens."""
        return self.channels if self.primary else {}

    @property
    def active_wake(self) -> Mapping[str, Wake]:
        """Only the primary machine wakes agents."""
        return self.wake if self.primary else {}

    @property
    def hearing_everything(self) -> list[str]:
        """The agents that follow the logs of tasks in which they have no part."""
        return [agent for agent, wake in self.wake.items() if wake.when is WakeWhen.ANYTHING]


def parse_duration(text: str) -> float | None:
    """Seconds, from `500ms`, `3s`, `5m`, `1h30m` or `7d`. Only zero needs no unit."""
    compact = "".join(text.lower().split())
    if compact == "0":
        return 0
    if not re.fullmatch(f"(?:{_AMOUNT})+", compact):
        return None
    seconds = sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_AMOUNT, compact))
    return seconds if seconds <= _LONGEST_DURATION else None


def count_targets(folder: Path, language: str) -> int:
    return sum((folder / name).exists() for name in DEFAULT_TARGETS[language].values())


def detect_language(vault: Path, space: str | None) -> str | None:
    """The language of a space that is already there, by how many of its targets exist."""

    def evidence(language: str) -> int:
        folder = vault / (space or DEFAULT_SPACE[language])
        return count_targets(folder, language) + (space is None and folder.is_dir())

    best = max(DEFAULT_SPACE, key=evidence)
    return best if evidence(best) else None
