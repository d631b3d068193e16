"""When a lease expires, and its task is open again. Pure.

Only the present time or a later claim ends a lease. An `expired` entry merely records that. Where clocks
differ, the primary machine's is the one that counts.
"""

from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.records import Skewed
from vaultcollab.format.times import utc
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.tasks.state import SKEW, Lease, State


def expire(state: State, now: float) -> State:
    """A lease does not run out while its task waits for an answer."""
    if (lease := state.held) and _ends_at(lease, now) <= now and not state.questions:
        return state._replace(status=Status.OPEN, lease=None, lapsed=(*state.lapsed, lease))
    return state


def on_our_clock(state: State, now: float) -> State:
    """With the earlier end of a lease, if the clock that granted it is ahead of this one."""
    lease = state.held
    return state._replace(lease=lease._replace(expires=_ends_at(lease, now))) if lease else state


def _ends_at(lease: Lease, now: float) -> float:
    return lease.ends_early if lease.ends_early and lease.granted_at > now + SKEW else lease.expires


def after_waiting(lease: Lease, answered_at: float) -> Lease:
    """The time spent waiting for an answer does not count against it."""
    return lease._replace(
        expires=max(lease.expires, answered_at + lease.ttl),
        outwaited=lease.outwaited or lease.expires <= answered_at,
    )


def with_logged_expiry(state: State, token_hash: str) -> State:
    """A lease that ended early then does so on every clock."""
    if (lease := state.held) and lease.token_hash == token_hash and lease.ends_early:
        state = state._replace(lease=lease._replace(expires=lease.ends_early))
    return state._replace(expiries_logged=state.expiries_logged | {token_hash})


def from_the_future(state: State, now: float) -> Entry | None:
    return state.latest if state.latest and state.latest.written_at > now + SKEW else None


def correction(state: State, now: float, machine: str) -> Skewed | None:
    """For a `skewed` entry, which makes every machine see the lease as this one does."""
    lease = state.held
    if lease is None or lease.granted_at <= now + SKEW or lease.ends_early:
        return None
    displaced = state.displaced
    if (
        displaced
        and lease.claim.machine != machine
        and displaced.granted_at - SKEW <= now < displaced.expires
    ):
        return Skewed(undoes=lease.claim.id)  # it took a lease for run out that is still in force
    return Skewed(lease=lease.token_hash, expires=utc(now + lease.ttl))
