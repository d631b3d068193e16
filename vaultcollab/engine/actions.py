"""What a plan can ask for. Two are equal if they do the same to the same thing, which a pass does once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from vaultcollab.attention.edits import Edit, Line
from vaultcollab.attention.meaning import Reading
from vaultcollab.attention.problems import Attention
from vaultcollab.store.journal.decisions import DecisionRow, Ending


class Owed(Enum):
    """An entry that a log lacks."""

    TYPED_STATUS = auto()  # what has been typed on its card
    HANDOVER = auto()  # to the agents that its card has come to name
    CONCLUSION = auto()  # of a round whose last verdict came from another machine, or before a crash
    CLOSURE = auto()  # of a reviewer's card whose round is over
    RULING = auto()  # on a task whose review the person has signed or declined
    CLOCK_CORRECTION = auto()
    EXPIRY = auto()
    REMINDER = auto()  # to an agent that has let its turn lie
    START = auto()  # its time has come
    RULE = auto()  # of a schedule that the person has typed
    OCCURRENCE = auto()  # a schedule's task, which the ledger records
    DELIVERY = auto()  # of the result of such a task


@dataclass(frozen=True)
class WriteEntry:
    subject: str  # a card's path
    owed: Owed


@dataclass(frozen=True)
class Open:
    """Or open again, or describe anew."""

    subject: str
    row: DecisionRow = field(compare=False)


@dataclass(frozen=True)
class Close:
    subject: str  # a decision's id
    ending: Ending


@dataclass(frozen=True)
class Rescan:
    """Before acting on a note that is still, since no event may have said that it changed again."""

    subject: str  # its spelling


@dataclass(frozen=True)
class OnAnEdit:
    subject: str
    edit: Edit = field(compare=False)


@dataclass(frozen=True)
class NoteTimes(OnAnEdit):
    pass


@dataclass(frozen=True)
class SetAside(OnAnEdit):
    lines: Sequence[Line] = field(compare=False)
    agent: str = field(compare=False)  # that may have written them


@dataclass(frozen=True)
class Respond(OnAnEdit):
    reading: Reading = field(compare=False)


@dataclass(frozen=True)
class MarkExamined(OnAnEdit):
    pass


@dataclass(frozen=True)
class FollowUp:
    subject: str
    row: DecisionRow = field(compare=False)


@dataclass(frozen=True)
class Tell:
    subject: str
    matter: Attention = field(compare=False)


@dataclass(frozen=True)
class DropLead:
    subject: str  # a note's path
    version: str


Action = WriteEntry | Open | Close | Rescan | OnAnEdit | FollowUp | Tell | DropLead
