"""What each entry of a log does to its task. Pure, so that every machine arrives at the same state."""

from collections.abc import Iterable

from vaultcollab.format.entries.entry import APPROVED, TYPED, Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.times import parse_utc
from vaultcollab.store.journal.tasks import UNFINISHED, Status
from vaultcollab.work.reviews.rounds import Meeting, Round, round_number
from vaultcollab.work.tasks import lease_expiry, plan
from vaultcollab.work.tasks.state import SKEW, Lease, State

_ON_A_TASK = {EntryKind.ACCEPTED: Status.DONE, EntryKind.REJECTED: Status.FAILED}
_ON_A_REVIEW = {EntryKind.SIGNED: Status.DONE, EntryKind.DECLINED: Status.FAILED}


def fold(entries: Iterable[Entry], now: float) -> State:
    """The entries may come from a log and its conflict copies, in any order and more than once."""
    state = State()
    distinct = {entry.id: entry for entry in entries}.values()
    void = {entry.data.undoes for entry in distinct if entry.kind is EntryKind.SKEWED}
    # A ticked box has no machine and no time of its own: it comes last.
    for entry in sorted(distinct, key=lambda entry: (not entry.machine, entry.at, entry.id)):
        if entry.kind is EntryKind.CLAIMED:
            state = _claim(state, entry, may_displace=entry.id not in void)
        elif entry.kind is not EntryKind.LOGGED:
            state = _apply(state, entry, now)
    if distinct:
        by_people = [entry.written_at for entry in distinct if not entry.kind.traits.by_clock]
        state = state._replace(
            active_at=max(
                (moment for moment in by_people if moment <= now + SKEW), default=now if by_people else 0
            ),
            last_at=max(entry.at for entry in distinct),
            latest=max(distinct, key=lambda entry: entry.written_at),
        )
    return lease_expiry.expire(lease_expiry.on_our_clock(state, now), now)


def _claim(state: State, entry: Entry, *, may_displace: bool) -> State:
    expires, at = parse_utc(entry.data.expires), entry.written_at
    if expires is None or not entry.data.lease:
        return state
    lease, before = (
        Lease(entry.by, entry.data.lease, expires, max(expires - at, 0.001), entry, at),
        state.held,
    )
    state = (lease_expiry.expire(state, at) if may_displace else state)._replace(
        claims=(*state.claims, lease)
    )
    if state.status is Status.OPEN and may_displace:
        return state._replace(status=Status.CLAIMED, lease=lease, displaced=before)
    return state._replace(rivals=(*state.rivals, lease)) if state.lease else state


def _apply(state: State, entry: Entry, now: float) -> State:
    """An entry that was not possible in its turn has no effect."""
    match entry.kind:
        case EntryKind.EXPIRED if entry.written_at <= now + SKEW:
            return lease_expiry.with_logged_expiry(state, entry.data.lease)
        case EntryKind.REOPENED if state.is_undone_by(entry):
            # The cards of a meeting have ended, so it needs a new round.
            return _afresh(state)._replace(status=Status.STALE if state.meeting.round else Status.OPEN)
        case EntryKind.ROUND | EntryKind.CONCLUDED | EntryKind.DEADLOCKED | EntryKind.RESUMED:
            return _in_the_minutes(state, entry)
        case EntryKind.DECLINED if state.signed and not entry.machine:
            return _decide(state, entry)  # as when both boxes are ticked: a refusal always stops the gate
        case EntryKind.DECLINED | EntryKind.REJECTED if state.status is Status.DONE and state.is_undone_by(
            entry
        ):
            return _decide(state, entry)  # it did not know of the yes, or overrules it
        case EntryKind.CANCELLED if state.is_undone_by(
            entry
        ):  # also after its last rejection, or a yes elsewhere
            return _cancel(state, entry)
        case EntryKind.ANSWERED:
            return _stop_waiting(state, entry)
        case _ if state.status not in UNFINISHED:
            return state
        case EntryKind.CANCELLED | EntryKind.CLOSED:
            return _cancel(state, entry)._replace(lease=None)
        case EntryKind.HELD if lease := state.held:
            return state._replace(status=Status.OPEN, lease=None, revoked=state.revoked | {lease.token_hash})
        case EntryKind.SUBMITTED if entry.data.status == TYPED and state.status is not Status.SUBMITTED:
            lease = state.lease or next(reversed(state.claims), None)
            return state._replace(status=Status.SUBMITTED, lease=lease, ended_by=entry)
        case EntryKind.STALE if state.status is not Status.SUBMITTED:
            return state._replace(status=Status.STALE, lease=None, ended_by=entry)
        case EntryKind.ASKED if entry.data.decision not in state.answered:
            return state._replace(questions=(*state.questions, entry), askers=state.askers | {entry.by})
        case EntryKind.PLANNED if entry.data.steps is not None:
            return state._replace(steps=plan.replanned(state.steps, entry.data.steps))
    if state.status is Status.SUBMITTED:
        return _decide(state, entry)
    if state.lease and state.lease.token_hash == entry.data.lease:
        return _on_the_lease(state, state.lease, entry)
    return state


def _cancel(state: State, entry: Entry) -> State:
    """Only a reopening that knew of it can undo it."""
    return state._replace(
        status=Status.CANCELLED, ended_by=entry if entry.data.rules else state.ended_by or entry
    )


def _afresh(state: State) -> State:
    return State(
        claims=state.claims,
        expiries_logged=state.expiries_logged,
        steps=state.steps,
        answered=state.answered,
        meeting=state.meeting._replace(is_deadlocked=False),
    )


def _in_the_minutes(state: State, entry: Entry) -> State:
    meeting, number = state.meeting, round_number(entry.data.round)
    match entry.kind:
        case EntryKind.ROUND if number > meeting.number:
            is_the_first = number == 1 and state.status is Status.OPEN
            if is_the_first or (state.may_have_another_round and not meeting.is_deadlocked):
                return _afresh(state)._replace(meeting=meeting._replace(round=Round(number, entry)))
        case EntryKind.RESUMED if meeting.is_deadlocked:
            return state._replace(meeting=Meeting(meeting.round))
        case EntryKind.CONCLUDED | EntryKind.DEADLOCKED if meeting.round and number == meeting.number:
            if state.status is Status.OPEN and not entry.data.verdict:
                return state._replace(status=Status.STALE, ended_by=entry)
            if state.status is Status.OPEN:
                return _with_verdict(state, entry)
    return state


def _with_verdict(state: State, entry: Entry) -> State:
    failures = state.meeting.failures + (entry.data.verdict != APPROVED)
    meeting = Meeting(state.meeting.round, failures, is_deadlocked=entry.kind is EntryKind.DEADLOCKED)
    return state._replace(status=Status.SUBMITTED, ended_by=entry, verdict=entry, meeting=meeting)


def _stop_waiting(state: State, entry: Entry) -> State:
    left = tuple(asked for asked in state.questions if asked.data.decision != entry.data.decision)
    if left != state.questions and (lease := state.held):
        state = state._replace(lease=lease_expiry.after_waiting(lease, entry.written_at))
    return state._replace(questions=left, answered=state.answered | {entry.data.decision})


def _on_the_lease(state: State, lease: Lease, entry: Entry) -> State:
    match entry.kind:
        case EntryKind.RENEWED:
            expires = parse_utc(entry.data.expires) or lease.expires
            renewed = lease._replace(
                expires=expires, granted_at=entry.written_at, ends_early=None, outwaited=False
            )
            return state._replace(lease=renewed, expiries_logged=state.expiries_logged - {lease.token_hash})
        case EntryKind.SKEWED:
            return state._replace(lease=lease._replace(ends_early=parse_utc(entry.data.expires)))
        case EntryKind.RELEASED:
            return state._replace(status=Status.OPEN, lease=None)
        case EntryKind.SUBMITTED:
            return state._replace(status=Status.SUBMITTED, ended_by=entry)
        case EntryKind.VERDICT:
            return _with_verdict(state, entry)
        case EntryKind.VOTED:
            return state._replace(status=Status.DONE, ended_by=entry, verdict=entry)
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
    return state._replace(
        status=decisions[entry.kind],
        ruling=entry if state.verdict else None,
        retry=entry.data.retry or "",
        meeting=state.meeting._replace(is_deadlocked=False),
    )
