"""The kinds of entry, and what each means outside its note. `tasks.fold` has their effect on a task."""

from enum import Enum, Flag, StrEnum, auto
from typing import NamedTuple


class Told(Enum):
    """How the person hears of an entry. Only a decision that it opens makes the phone ring."""

    NEVER = auto()
    BY_ITS_DECISION = auto()
    COUNTED = auto()
    GATHERED = auto()
    QUIETLY = auto()


class Wakes(Flag):
    NOBODY = 0
    CONCERNED = auto()  # whoever gave the task or has a part in it, to read its log
    NEXT = auto()  # the assignees of the steps that are ready, to take the task
    TAKERS = auto()  # whoever may take a task that is open again
    REQUESTER = auto()  # whoever asked for a review, or gave a task
    REMINDED = auto()  # the agent that it names
    ASSIGNEES = auto()  # those that it is handed over to, to take the task


class Traits(NamedTuple):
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
    ASSIGNED = "assigned"
    DEFERRED = "deferred"
    READY = "ready"
    SCHEDULED = "scheduled"
    DELIVERED = "delivered"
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
    FILED = "filed"  # from here on, of a task in a project
    BEGUN = "begun"
    CHECKED = "checked"
    OFFERED = "offered"
    RETURNED = "returned"
    HALTED = "halted"
    OVERTAKEN = "overtaken"
    OBSTRUCTED = "obstructed"
    LANDED = "landed"
    TIDIED = "tidied"
    POST = "post"
    UNKNOWN = "unknown"  # a later release's, or made up by hand

    @classmethod
    def _missing_(cls, value: object) -> "EntryKind":
        return cls.UNKNOWN

    @property
    def traits(self) -> Traits:
        return _IN_A_LOG.get(self, _ELSEWHERE)

    @property
    def belongs_in_a_log(self) -> bool:
        return self in _IN_A_LOG


RULINGS = (EntryKind.ACCEPTED, EntryKind.REJECTED, EntryKind.CANCELLED, EntryKind.SIGNED, EntryKind.DECLINED)
_ELSEWHERE = Traits()  # a post, and the kinds that we do not know
_IN_A_LOG = {
    EntryKind.CLAIMED: Traits(Told.COUNTED),
    EntryKind.RENEWED: Traits(Told.NEVER, by_clock=True),
    EntryKind.RELEASED: Traits(Told.COUNTED, Wakes.CONCERNED | Wakes.TAKERS),
    EntryKind.EXPIRED: Traits(Told.GATHERED, Wakes.CONCERNED | Wakes.TAKERS, by_clock=True),
    EntryKind.LOGGED: Traits(Told.GATHERED, bulky=True),
    EntryKind.OUTPUT: Traits(Told.COUNTED),
    EntryKind.LATE: Traits(bulky=True),
    EntryKind.PLANNED: Traits(Told.GATHERED, Wakes.NEXT),
    EntryKind.REPLAN: Traits(Told.GATHERED),
    EntryKind.STEP_DONE: Traits(Told.GATHERED, Wakes.CONCERNED | Wakes.NEXT),
    EntryKind.ASKED: Traits(Told.BY_ITS_DECISION),
    EntryKind.ANSWERED: Traits(Told.BY_ITS_DECISION),
    EntryKind.SUBMITTED: Traits(wakes=Wakes.CONCERNED),
    EntryKind.ACCEPTED: Traits(),
    EntryKind.REJECTED: Traits(),
    EntryKind.CANCELLED: Traits(wakes=Wakes.CONCERNED),
    EntryKind.HELD: Traits(),
    EntryKind.ASSIGNED: Traits(wakes=Wakes.ASSIGNEES),
    EntryKind.DEFERRED: Traits(),
    EntryKind.READY: Traits(Told.COUNTED, Wakes.ASSIGNEES | Wakes.TAKERS),
    EntryKind.SCHEDULED: Traits(),
    EntryKind.DELIVERED: Traits(),
    EntryKind.VERDICT: Traits(wakes=Wakes.CONCERNED),
    EntryKind.MISMATCH: Traits(Told.GATHERED),
    EntryKind.STALE: Traits(wakes=Wakes.CONCERNED),
    EntryKind.SIGNED: Traits(wakes=Wakes.CONCERNED),
    EntryKind.DECLINED: Traits(wakes=Wakes.CONCERNED),
    EntryKind.ROUND: Traits(Told.GATHERED),
    EntryKind.CONCLUDED: Traits(wakes=Wakes.REQUESTER),
    EntryKind.DEADLOCKED: Traits(Told.BY_ITS_DECISION),
    EntryKind.RESUMED: Traits(wakes=Wakes.REQUESTER),
    EntryKind.VOTED: Traits(Told.GATHERED),
    EntryKind.CLOSED: Traits(Told.NEVER),  # its meeting tells why
    EntryKind.REOPENED: Traits(wakes=Wakes.CONCERNED | Wakes.TAKERS),
    EntryKind.REMINDED: Traits(Told.GATHERED, Wakes.REMINDED, by_clock=True),
    EntryKind.SKEWED: Traits(Told.NEVER, by_clock=True),  # an alert tells of the clock
    EntryKind.FILED: Traits(Told.GATHERED, Wakes.TAKERS),
    EntryKind.BEGUN: Traits(Told.NEVER),
    EntryKind.CHECKED: Traits(Told.NEVER),
    EntryKind.OFFERED: Traits(Told.BY_ITS_DECISION, Wakes.REQUESTER),
    EntryKind.RETURNED: Traits(Told.GATHERED, Wakes.REMINDED),
    EntryKind.HALTED: Traits(Told.BY_ITS_DECISION),
    EntryKind.OVERTAKEN: Traits(wakes=Wakes.REMINDED),
    EntryKind.OBSTRUCTED: Traits(),
    EntryKind.LANDED: Traits(wakes=Wakes.REQUESTER),
    EntryKind.TIDIED: Traits(Told.NEVER),
}
