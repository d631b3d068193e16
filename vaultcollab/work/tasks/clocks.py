"""Entries from a clock that is ahead. The primary machine's clock is the one that counts. Pure."""

from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.records import Skewed
from vaultcollab.format.times import utc
from vaultcollab.work.tasks.state import SKEW, State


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
