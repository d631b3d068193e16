"""What an event can be about. Each record's fields are the `detail` that `history` shows."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.store.journal.decisions import Ending
from vaultcollab.store.vault.layout import Role


class ChangeKind(StrEnum):
    NEW = "new"
    EDITED = "edited"
    MOVED = "moved"
    DELETED = "deleted"


class Unheeded(StrEnum):
    """Why nothing will come of what the person has typed."""

    UNADDRESSED = "unaddressed"
    ADDRESSEE = "addressee"
    CLOSED = "closed"
    STATUS = "status"
    TIME = "time"


class FileChange(NamedTuple):
    kind: ChangeKind
    origin: str = ""  # the path and the version under which the note was last told of
    base: str = ""
    version: str = ""
    role: Role = Role.NOTE
    named: Sequence[str] = ()  # those to whom the change speaks
    unheeded: str | None = None  # an `Unheeded`
    starts_at: float | None = None  # of a card that has come to name a later time
    is_scheduled: bool = False  # a schedule has opened its task
    is_a_lesson: bool | None = None


class NewEntry(NamedTuple):
    """In a task's log, or else a post."""

    kind: EntryKind
    role: Role = Role.LOG
    entry: str = ""  # its id
    named: Sequence[str] = ()
    verdict: str | None = None  # these as in its marker
    step: str | None = None
    next: str | None = None
    retry: str | None = None
    holder: str | None = None
    number: str | None = None
    round: str | None = None
    project: str | None = None
    result: str | None = None
    until: str | None = None
    is_scheduled: bool = False  # as in `FileChange`


class Asked(NamedTuple):
    """A decision has opened, or is still open."""

    decision: str  # its id
    number: int
    cause: str
    part: str
    options: Sequence[str] = ()
    again: bool = False
    is_over: bool = False  # it closed while this waited to be sent
    project: str = ""  # of its task


class Answered(NamedTuple):
    number: int
    ending: Ending
    was_typed: bool = False  # so that the person should see how it was understood


class Replied(NamedTuple):
    """To the person's message in a chat. Its text is the event's excerpt."""

    channel: str
    decisions: Sequence[str] = ()  # the ids of those that it names
    presents: bool = False  # it shows one whole, as its push does
    agent: str | None = None  # whose words they are, if not ours


class Attached(NamedTuple):
    """A file for one channel. Without a `file`, it is made of the event's excerpt."""

    name: str
    file: str  # its path in the space
    follows: int  # the number of the event whose message goes first
    failures: int = 0


class Alert(NamedTuple):
    code: str  # names its sentence in `words.pushes`
    values: Mapping[str, str | int]


class Summary(NamedTuple):
    """Of a first scan."""

    counts: Mapping[Target, int]


class Backlog(NamedTuple):
    """In the place of events that waited too long for a channel."""

    changes: int


class Push(NamedTuple):
    channel: str
    changes: int
    traces: Sequence[str]


class AgentRun(NamedTuple):
    result: str | None = None  # None at its start
    chat: bool | None = None  # True for a turn of a chat that was open


Happening = (
    FileChange
    | NewEntry
    | Asked
    | Answered
    | Replied
    | Attached
    | Alert
    | Summary
    | Backlog
    | Push
    | AgentRun
)
POSTED = "posted"
DAILY_REPORT = "report"  # the code of its alert
UNTELLABLE = Alert("untellable", {})  # in place of an event that is damaged


def kind_of(what: Happening) -> str:
    """Its word in the history."""
    match what:
        case NewEntry(role=role) if role is not Role.LOG:
            return POSTED
        case FileChange() | NewEntry():
            return what.kind.value
        case Asked():
            return "decision"
        case Answered():
            return "decided"
        case AgentRun():
            return "run" if what.result is None else "run_ended"
    return type(what).__name__.lower()


def detail_of(what: Happening) -> dict[str, object]:
    match what:
        case Alert():
            return {"code": what.code, **what.values}
        case Backlog():
            return {"count": what.changes}
    return {name: value for name, value in what._asdict().items() if name != "kind" and value is not None}
