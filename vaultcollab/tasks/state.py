"""A task's state, from its log. Pure, so that every machine arrives at the same one."""

from collections.abc import Iterable
from typing import NamedTuple

from vaultcollab.journal.tasks import UNFINISHED, Status
from vaultcollab.notes.entry import Entry
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.steps import Step
from vaultcollab.notes.times import parse_utc
from vaultcollab.tasks import plan

_ON_A_TASK = {EntryKind.ACCEPTED: Status.DONE, EntryKind.REJECTED: Status.FAILED}
_ON_A_REVIEW = {EntryKind.SIGNED: Status.DONE, EntryKind.DECLINED: Status.FAILED}


class Lease(NamedTuple):
    holder: str
    token_hash: str
    expires: float
    ttl: float


class State(NamedTuple):
    status: Status = Status.OPEN
    lease: Lease | None = None  # after a submission, the lease under which it was made
    lapsed: tuple[Lease, ...] = ()
    expiries_logged: frozenset[str] = frozenset()
    rivals: tuple[Lease, ...] = ()  # claims made on another machine, which lost
    steps: tuple[Step, ...] = ()
    verdict: Entry | None = None
    signed: bool = False
    mismatches: int = 0
    active_at: float = 0  # of the last entry that was not a renewal
    last_at: float = 0

    @property
    def held(self) -> Lease | None:
        """The lease, while it is in force."""
        return self.lease if self.status is Status.CLAIMED else None

    @property
    def last_lapsed(self) -> Lease | None:
        """The lease that ran out, if the task has been open since."""
        return self.lapsed[-1] if self.lapsed and self.status is Status.OPEN else None

    @property
    def unlogged_lapse(self) -> Lease | None:
        lease = self.last_lapsed
        return lease if lease and lease.token_hash not in self.expiries_logged else None


def fold(entries: Iterable[Entry], now: float) -> State:
    """The entries may come from a log and its conflict copies, in any order and more than once."""
    state = State()
    distinct = {entry.id: entry for entry in entries}.values()
    # A ticked box has no machine and no time of its own: it comes last.
    for entry in sorted(distinct, key=lambda entry: (not entry.machine, entry.at, entry.id)):
        state = _apply(_expire(state, entry.at), entry)
    if distinct:
        active_at = max((entry.at for entry in distinct if entry.kind is not EntryKind.RENEWED), default=0)
        state = state._replace(last_at=max(entry.at for entry in distinct), active_at=active_at)
    return _expire(state, now)


def _expire(state: State, now: float) -> State:
    if (lease := state.held) and lease.expires <= now:
        return state._replace(status=Status.OPEN, lease=None, lapsed=(*state.lapsed, lease))
    return state


def _apply(state: State, entry: Entry) -> State:
    """An entry that was not possible at its time has no effect."""
    match entry.kind:
        case EntryKind.LOGGED:
            return state
        case EntryKind.CLAIMED:
            return _claim(state, entry)
        case EntryKind.EXPIRED:  # it only records what the clock has decided
            return state._replace(expiries_logged=state.expiries_logged | {entry.data.lease})
        case _ if state.status not in UNFINISHED:
            return state
        case EntryKind.CANCELLED:
            return state._replace(status=Status.CANCELLED, lease=None)
        case EntryKind.STALE if state.status is not Status.SUBMITTED:
            return state._replace(status=Status.STALE, lease=None)
        case EntryKind.PLANNED if entry.data.steps is not None:
            return state._replace(steps=plan.replanned(state.steps, entry.data.steps))
    if state.status is Status.SUBMITTED:
        return _decide(state, entry)
    if state.lease and state.lease.token_hash == entry.data.lease:
        return _by_holder(state, state.lease, entry)
    return state


def _claim(state: State, entry: Entry) -> State:
    expires = parse_utc(entry.data.expires)
    if expires is None or not entry.data.lease:
        return state
    lease = Lease(entry.by, entry.data.lease, expires, max(expires - entry.at, 0.001))
    if state.status is Status.OPEN:
        return state._replace(status=Status.CLAIMED, lease=lease)
    return state._replace(rivals=(*state.rivals, lease)) if state.lease else state


def _by_holder(state: State, lease: Lease, entry: Entry) -> State:
    match entry.kind:
        case EntryKind.RENEWED:
            expires = parse_utc(entry.data.expires) or lease.expires
            return state._replace(lease=lease._replace(expires=expires))
        case EntryKind.RELEASED:
            return state._replace(status=Status.OPEN, lease=None)
        case EntryKind.SUBMITTED:
            return state._replace(status=Status.SUBMITTED)
        case EntryKind.VERDICT:
            return state._replace(status=Status.SUBMITTED, verdict=entry)
        case EntryKind.MISMATCH:
            return state._replace(mismatches=state.mismatches + 1)
        case EntryKind.STEP_DONE:
            return state._replace(steps=plan.finish(state.steps, entry.data.step))
    return state


def _decide(state: State, entry: Entry) -> State:
    decisions = _ON_A_REVIEW if state.verdict else _ON_A_TASK
    if entry.kind not in decisions:
        return state
    if state.verdict and not entry.machine and not entry.id.startswith(f"{state.verdict.id}-"):
        return state  # the box under a verdict that did not count
    return state._replace(status=decisions[entry.kind], signed=entry.kind is EntryKind.SIGNED)
