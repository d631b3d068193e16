"""How a task stands by its log alone. `fold` works that out."""

from typing import NamedTuple

from vaultcollab.format.entries.entry import APPROVED, Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Claimed
from vaultcollab.format.entries.steps import Step
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.reviews.rounds import Rounds, Verdict
from vaultcollab.work.tasks.delivery import Delivery

SKEW = 5 * 60  # seconds by which two machines' clocks may differ unremarked


class Lease(NamedTuple):
    claim: Entry
    terms: Claimed  # that entry's data
    expires: float
    ttl: float
    granted_at: float  # claimed or renewed, by the clock that `expires` is on
    ends_early: float | None = None  # when it runs out for those to whom that clock is ahead
    outwaited: bool = False  # it would have run out, had its task not been waiting for an answer

    @property
    def holder(self) -> str:
        return self.claim.by

    @property
    def token_hash(self) -> str:
        return self.terms.lease


class OpenQuestion(NamedTuple):
    by: str
    decision: str  # its id
    number: str


class Handover(NamedTuple):
    """Whom the log has given the task to. That outranks its card, until the card names others."""

    assignees: tuple[str, ...] = ()
    formers: frozenset[str] = frozenset()  # those that it was taken from
    card: str = ""  # whom its card named at its first claim or its last hand-over, if that was recorded
    at: float = 0


class Deferral(NamedTuple):
    """What the log last said of the task's start."""

    until: float  # infinite for no date, and 0 once it may start
    card: str  # the start that its card named then
    by: str
    at: float


class State(NamedTuple):
    status: Status = Status.OPEN
    lease: Lease | None = None  # after a submission, the lease under which it was made
    claims: tuple[Lease, ...] = ()  # every one that was ever made
    lapsed: tuple[Lease, ...] = ()
    displaced: Lease | None = None  # the lease that the present claim took for run out
    expiries_logged: frozenset[str] = frozenset()
    revoked: frozenset[str] = frozenset()  # the hashes of the tokens that a hold or a hand-over has ended
    rivals: tuple[Lease, ...] = ()  # claims made on another machine, which lost
    steps: tuple[Step, ...] = ()
    ended_by: Entry | None = None  # what took it out of anyone's hands, and what reopening it undoes
    verdict: Verdict | None = None
    ruling: Entry | None = None  # the person's signature under that verdict, or refusal
    rounds: Rounds = Rounds()
    delivery: Delivery = Delivery()
    handover: Handover = Handover()
    deferral: Deferral | None = None
    scheduled: Entry | None = None  # that has put a schedule's rule in force
    retry: str = ""  # the task that its rejection opened
    mismatches: int = 0
    questions: tuple[OpenQuestion, ...] = ()  # to the person, whose answers it waits for
    answered: frozenset[str] = frozenset()  # the ids of those that it no longer waits for
    askers: frozenset[str] = frozenset()  # whoever has asked one or has got it back, and may go on with it
    active_at: float = 0  # of the last entry that someone wrote
    last_at: float = 0
    latest: Entry | None = None  # by its writer's clock

    @property
    def held(self) -> Lease | None:
        """The lease, while it is in force."""
        return self.lease if self.status is Status.CLAIMED else None

    @property
    def ending_id(self) -> str:
        """Of the entry that ended it. Empty if none has."""
        return self.ended_by.id if self.ended_by else ""

    def was_ended_by(self, entry_id: str) -> bool:
        return self.ended_by is not None and self.ended_by.id == entry_id

    @property
    def was_ended_on_its_card(self) -> bool:
        return self.ended_by is not None and self.ended_by.is_typed

    @property
    def signed(self) -> bool:
        return self.ruling is not None and self.ruling.kind is EntryKind.SIGNED

    @property
    def is_approved(self) -> bool:
        return self.verdict is not None and self.verdict.word == APPROVED

    @property
    def may_have_another_round(self) -> bool:
        has_passed = self.status is Status.DONE and self.is_approved
        return self.status not in (Status.OPEN, Status.CLAIMED, Status.CANCELLED) and not has_passed

    @property
    def waiting_for(self) -> list[int]:
        """The numbers of the questions that hold the work up."""
        numbers = (asked.number for asked in self.questions if asked.number.isdecimal())
        return (
            [int(n[:9]) for n in dict.fromkeys(numbers)]
            if self.status in (Status.OPEN, Status.CLAIMED)
            else []
        )

    @property
    def last_lapsed(self) -> Lease | None:
        """The lease that ran out, if the task has been open since."""
        return self.lapsed[-1] if self.lapsed and self.status is Status.OPEN else None

    @property
    def unlogged_lapse(self) -> Lease | None:
        lease = self.last_lapsed
        return lease if lease and lease.token_hash not in self.expiries_logged else None
