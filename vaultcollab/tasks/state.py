"""A task's state, from its log. Pure, so that every machine arrives at the same one."""

from collections.abc import Iterable
from typing import NamedTuple

from vaultcollab.notes.entry import RENEWED, Entry, parse_utc
from vaultcollab.tasks import plan

UNFINISHED = ("open", "claimed", "submitted")
STATUSES = (*UNFINISHED, "done", "failed", "cancelled", "stale")
_DECISIONS = {"accepted": "done", "signed": "done", "rejected": "failed", "declined": "failed"}


class Lease(NamedTuple):
    holder: str
    token_hash: str
    expires: float
    ttl: float


class State(NamedTuple):
    status: str = "open"
    lease: Lease | None = None  # after a submission, the lease under which it was made
    lapsed: tuple[Lease, ...] = ()
    expiries_logged: frozenset[str] = frozenset()
    rivals: tuple[Lease, ...] = ()  # claims made on another machine, which lost
    steps: tuple[plan.Step, ...] = ()
    verdict: Entry | None = None
    signed: bool = False
    mismatches: int = 0
    active_at: float = 0  # of the last entry that was not a renewal
    last_at: float = 0

    @property
    def held(self) -> Lease | None:
        """The lease, while it is in force."""
        return self.lease if self.status == "claimed" else None


def fold(entries: Iterable[Entry], now: float) -> State:
    """The entries may come from a log and its conflict copies, in any order and more than once."""
    state = State()
    distinct = {entry.id: entry for entry in entries}.values()
    # A ticked box has no machine and no time of its own: it comes last.
    for entry in sorted(distinct, key=lambda entry: (not entry.machine, entry.at, entry.id)):
        state = _apply(_expire(state, entry.at), entry)
    if distinct:
        active_at = max((entry.at for entry in distinct if entry.kind != RENEWED), default=0)
        state = state._replace(last_at=max(entry.at for entry in distinct), active_at=active_at)
    return _expire(state, now)


def _expire(state: State, now: float) -> State:
    if (lease := state.held) and lease.expires <= now:
        return state._replace(status="open", lease=None, lapsed=(*state.lapsed, lease))
    return state


def _apply(state: State, entry: Entry) -> State:
    """An entry that was not possible at its time has no effect."""
    kind, status = entry.kind, state.status
    if kind == "claimed":
        return _claim(state, entry)
    if kind == "expired":  # it only records what the clock has decided
        return state._replace(expiries_logged=state.expiries_logged | {entry.string("lease")})
    if status not in UNFINISHED:
        return state
    if kind == "cancelled" or (kind == "stale" and status != "submitted"):
        return state._replace(status=kind, lease=None)
    if kind == "planned":
        return state._replace(steps=plan.from_log(entry.data.get("steps"), state.steps))
    if status == "submitted":
        return _decide(state, entry)
    if state.lease and state.lease.token_hash == entry.string("lease"):
        return _by_holder(state, state.lease, entry)
    return state


def _claim(state: State, entry: Entry) -> State:
    expires = parse_utc(entry.string("expires"))
    if expires is None or not entry.string("lease"):
        return state
    lease = Lease(entry.by, entry.string("lease"), expires, max(expires - entry.at, 0.001))
    if state.status == "open":
        return state._replace(status="claimed", lease=lease)
    return state._replace(rivals=(*state.rivals, lease)) if state.lease else state


def _by_holder(state: State, lease: Lease, entry: Entry) -> State:
    match entry.kind:
        case "renewed":
            expires = parse_utc(entry.string("expires")) or lease.expires
            return state._replace(lease=lease._replace(expires=expires))
        case "released":
            return state._replace(status="open", lease=None)
        case "submitted":
            return state._replace(status="submitted")
        case "verdict":
            return state._replace(status="submitted", verdict=entry)
        case "mismatch":
            return state._replace(mismatches=state.mismatches + 1)
        case "step_done":
            return state._replace(steps=plan.finish(state.steps, entry.string("step")))
    return state


def _decide(state: State, entry: Entry) -> State:
    on_review = entry.kind in ("signed", "declined")
    if entry.kind not in _DECISIONS or on_review != (state.verdict is not None):
        return state
    if state.verdict and not entry.machine and not entry.id.startswith(f"{state.verdict.id}-"):
        return state  # the box under a verdict that did not count
    return state._replace(status=_DECISIONS[entry.kind], signed=entry.kind == "signed")
