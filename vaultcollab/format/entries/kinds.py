"""The kinds of entry, and what each means outside its note. `tasks.state` has their effect on a task."""

from enum import Enum, Flag, StrEnum, auto
from typing import NamedTuple


class Told(Enum):
    """How the person hears of an entry. Only a decision that it opens makes the phone ring."""

    NEVER = auto()
    BY_ITS_DECISION = auto()
    GATHERED = auto()
    QUIETLY = auto()


class Wakes(Flag):
    NOBODY = 0
    CONCERNED = auto()  # whoever gave the task or has a part in it, to read its log
    NEXT = auto()  # the assignees of the steps that are ready, to take the task
    TAKERS = auto()  # whoever may take a task that is open again
    REQUESTER = auto()  # whoever asked for a review
    REMINDED = auto()  # the agent that it names


class Meaning(NamedTuple):
    told: Told = Told.QUIETLY
    wakes: Wakes = Wakes.NOBODY
    by_clock: bool = False  # it records the passing of time, and holds nobody's words
    bulky: bool = False  # text alone, refused early so that a full log has room for its status


class EntryKind(StrEnum):
    CLAIMED = "claimed"
    RENEWED = "renewed"
    RELEASED = "released"
    EXPIRED = "expired"
    LOGGED = "logged"
    OUTPUT = "output"
    LATE = "late"
    PLANNED = "planned"
    REPLAN = "replan"
    STEP_DONE = "step_done"
    SUBMITTED = "submitted"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    CANCELLED = "cancelled"
    HELD = "held"
    VERDICT = "verdict"
    MISMATCH = "mismatch"
    STALE = "stale"
    SIGNED = "signed"
    DECLINED = "declined"
    ROUND = "round"  # these four are in the minutes of a meeting
    CONCLUDED = "concluded"
    DEADLOCKED = "deadlocked"
    RESUMED = "resumed"
    VOTED = "voted"  # and these two in the log of one reviewer's card
    CLOSED = "closed"
    REOPENED = "reopened"
    SKEWED = "skewed"
    REMINDED = "reminded"
    ASKED = "asked"
    ANSWERED = "answered"
    POST = "post"
    READ = "read"
    TYPED = "typed"
    RENAMED = "renamed"
    DEPARTED = "departed"
    SECRET = "secret"
    DECISION = "decision"
    PAUSE = "pause"
    UNKNOWN = "unknown"  # a later release's, or made up by hand

    @classmethod
    def _missing_(cls, value: object) -> "EntryKind":
        return cls.UNKNOWN

    @property
    def meaning(self) -> Meaning:
        return _IN_A_LOG.get(self, _ELSEWHERE)

    @property
    def belongs_in_a_log(self) -> bool:
        return self in _IN_A_LOG


RULINGS = (EntryKind.ACCEPTED, EntryKind.REJECTED, EntryKind.CANCELLED, EntryKind.SIGNED, EntryKind.DECLINED)
_ELSEWHERE = Meaning()  # a post, the ledger's kinds, and those that we do not know
_IN_A_LOG = {
    EntryKind.CLAIMED: Meaning(Told.GATHERED),
    EntryKind.RENEWED: Meaning(Told.NEVER, by_clock=True),
    EntryKind.RELEASED: Meaning(Told.GATHERED, Wakes.CONCERNED | Wakes.TAKERS),
    EntryKind.EXPIRED: Meaning(Told.GATHERED, Wakes.CONCERNED | Wakes.TAKERS, by_clock=True),
    EntryKind.LOGGED: Meaning(Told.GATHERED, bulky=True),
    EntryKind.OUTPUT: Meaning(Told.GATHERED),
    EntryKind.LATE: Meaning(bulky=True),
    EntryKind.PLANNED: Meaning(Told.GATHERED, Wakes.NEXT),
    EntryKind.REPLAN: Meaning(Told.GATHERED),
    EntryKind.STEP_DONE: Meaning(Told.GATHERED, Wakes.CONCERNED | Wakes.NEXT),
    EntryKind.ASKED: Meaning(Told.BY_ITS_DECISION),
    EntryKind.ANSWERED: Meaning(Told.BY_ITS_DECISION),
    EntryKind.SUBMITTED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.ACCEPTED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.REJECTED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.CANCELLED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.HELD: Meaning(),
    EntryKind.VERDICT: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.MISMATCH: Meaning(Told.GATHERED),
    EntryKind.STALE: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.SIGNED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.DECLINED: Meaning(wakes=Wakes.CONCERNED),
    EntryKind.ROUND: Meaning(Told.GATHERED),
    EntryKind.CONCLUDED: Meaning(wakes=Wakes.REQUESTER),
    EntryKind.DEADLOCKED: Meaning(Told.BY_ITS_DECISION),
    EntryKind.RESUMED: Meaning(wakes=Wakes.REQUESTER),
    EntryKind.VOTED: Meaning(Told.GATHERED),
    EntryKind.CLOSED: Meaning(Told.NEVER),  # its meeting tells why
    EntryKind.REOPENED: Meaning(wakes=Wakes.CONCERNED | Wakes.TAKERS),
    EntryKind.REMINDED: Meaning(Told.GATHERED, Wakes.REMINDED, by_clock=True),
    EntryKind.SKEWED: Meaning(Told.NEVER, by_clock=True),  # an alert tells of the clock
}
