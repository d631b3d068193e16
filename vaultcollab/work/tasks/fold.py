"""What each entry of a log does to its task. Pure, so that every machine arrives at the same state."""

import math
from collections.abc import Iterable

from vaultcollab.format.entries.entry import APPROVED, Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import (
    Assigned,
    Claimed,
    Deferred,
    Delivered,
    Judged,
    Landed,
    Obstacle,
    Overdue,
    Placed,
    Planned,
    QuestionRef,
    Rejected,
    Released,
    Renewed,
    Reopened,
    Reported,
    RoundOpened,
    Ruled,
    Scheduled,
    Setback,
    Skewed,
    StepDone,
    Stopped,
    Submitted,
    Work,
)
from vaultcollab.format.times import parse_utc
from vaultcollab.store.journal.tasks import UNFINISHED, Status
from vaultcollab.work.reviews.rounds import Round, Rounds, Verdict, round_number
from vaultcollab.work.tasks import lease_expiry, plan
from vaultcollab.work.tasks.delivery import Delivery, are_commits, is_a_key
from vaultcollab.work.tasks.state import SKEW, Deferral, Handover, Lease, OpenQuestion, State

_ON_A_TASK = {EntryKind.ACCEPTED: Status.DONE, EntryKind.REJECTED: Status.FAILED}
_ON_A_REVIEW = {EntryKind.SIGNED: Status.DONE, EntryKind.DECLINED: Status.FAILED}


def fold(entries: Iterable[Entry], now: float) -> State:
    """The entries may come from a log and its conflict copies, in any order and more than once."""
    state = State()
    distinct = {entry.id: entry for entry in entries}.values()
    void = {entry.data.undoes for entry in distinct if isinstance(entry.data, Skewed)}
    # A ticked box has no machine and no time of its own: it comes last.
    for entry in sorted(distinct, key=lambda entry: (not entry.machine, entry.at, entry.id)):
        if isinstance(entry.data, Claimed):
            state = _claim(state, entry, entry.data, may_displace=entry.id not in void)
        elif isinstance(entry.data, Renewed):
            state = _renew(state, entry, entry.data)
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


def _claim(state: State, entry: Entry, terms: Claimed, *, may_displace: bool) -> State:
    expires, at = parse_utc(terms.expires), entry.written_at
    if expires is None or not terms.lease:
        return state
    lease, before = Lease(entry, terms, expires, ttl=max(expires - at, 0.001), granted_at=at), state.held
    state = (lease_expiry.expire(state, at) if may_displace else state)._replace(
        claims=(*state.claims, lease)
    )
    if state.status is Status.OPEN and may_displace:
        delivery = state.delivery._replace(obstacle=None)
        handover = state.handover._replace(
            formers=state.handover.formers - {lease.holder}, card=state.handover.card or terms.card
        )
        return state._replace(
            status=Status.CLAIMED, lease=lease, displaced=before, delivery=delivery, handover=handover
        )
    return state._replace(rivals=(*state.rivals, lease)) if state.lease else state


def _renew(state: State, entry: Entry, renewal: Renewed) -> State:
    if (lease := state.held) is None or lease.token_hash != renewal.lease:
        return state
    expires = parse_utc(renewal.expires) or lease.expires
    renewed = lease._replace(expires=expires, granted_at=entry.written_at, ends_early=None, outwaited=False)
    return state._replace(lease=renewed, expiries_logged=state.expiries_logged - {renewal.lease})


def _apply(state: State, entry: Entry, now: float) -> State:
    """An entry that was not possible in its turn has no effect. These count even once the task has ended."""
    kind = entry.kind
    match entry.data:
        case Overdue(lease=token_hash) if kind is EntryKind.EXPIRED and entry.written_at <= now + SKEW:
            return lease_expiry.with_logged_expiry(state, token_hash)
        case QuestionRef(decision=decision) if kind is EntryKind.ANSWERED:
            return _stop_waiting(state, decision, entry.written_at)
        case Reopened(undoes=ending) if state.was_ended_by(ending):
            # The cards of a meeting have ended, so it needs a new round.
            return _afresh(state)._replace(status=Status.STALE if state.rounds.opened else Status.OPEN)
        case Stopped(undoes=ending) if kind is EntryKind.CANCELLED and state.was_ended_by(ending):
            return _cancel(state, entry)  # also after its last rejection, or a yes elsewhere
        case Ruled(undoes=ending) | Rejected(undoes=ending) if _overrules_a_yes(state, entry, ending):
            return _decide(state, entry)
        case Obstacle():
            return _delivering(state, obstacle=entry)
        case _ if kind is EntryKind.TIDIED and state.status not in UNFINISHED:
            return _delivering(state, is_tidied=True, obstacle=None)
        case Landed(commit=commit) if state.delivery.offered and commit and are_commits(commit):
            # Even after a cancellation that came too late to stop it.
            return _delivering(state._replace(status=Status.DONE), landed=commit, obstacle=None)
        case RoundOpened() as opened:
            return _open_round(state, entry, opened)
        case Judged() as judged if kind in (EntryKind.CONCLUDED, EntryKind.DEADLOCKED):
            return _conclude_round(state, entry, judged)
        case _ if kind is EntryKind.RESUMED and state.rounds.is_deadlocked:
            return state._replace(rounds=Rounds(state.rounds.opened))
    return _while_unfinished(state, entry) if state.status in UNFINISHED else state


def _while_unfinished(state: State, entry: Entry) -> State:
    kind, is_submitted = entry.kind, state.status is Status.SUBMITTED
    match entry.data:
        case QuestionRef(decision, number) if decision not in state.answered:
            asked = OpenQuestion(entry.by, decision, number)
            return state._replace(questions=(*state.questions, asked), askers=state.askers | {entry.by})
        case Planned(steps=steps) if steps is not None:
            return state._replace(steps=plan.replanned(state.steps, steps))
        case Assigned() as assigned if assigned.holder:
            return _hand_over(state, assigned, entry.written_at)
        case Deferred() as deferred if not is_submitted:
            return _defer(state, entry, deferred)
        case Scheduled():
            return state._replace(scheduled=entry)
        case Delivered(submission) if is_submitted and state.was_ended_by(submission):
            return state._replace(status=Status.DONE) if state.delivery.may_be_accepted else state
        case Placed() as placed if not state.delivery.begun and is_a_key(placed.key):
            if kind is EntryKind.FILED:
                return _delivering(state, filed_under=placed.project)
            return _delivering(state, begun=placed, obstacle=None)
        case Submitted() if entry.is_typed and not is_submitted:
            return _submit(state._replace(lease=state.lease or next(reversed(state.claims), None)), entry)
        case Stopped() if kind is EntryKind.HELD and (lease := state.held):
            return state._replace(status=Status.OPEN, lease=None, revoked=state.revoked | {lease.token_hash})
        case _ if kind in (EntryKind.CANCELLED, EntryKind.CLOSED):
            return _cancel(state, entry)._replace(lease=None)
        case _ if kind is EntryKind.STALE and not is_submitted:
            return state._replace(status=Status.STALE, lease=None, ended_by=entry)
    if is_submitted:
        return _on_its_way(state, entry) if state.delivery.begun else _decide(state, entry)
    return _while_held(state, state.lease, entry) if state.lease else state


def _while_held(state: State, lease: Lease, entry: Entry) -> State:
    """Only an entry that names the lease has an effect."""
    match entry.data:
        case Skewed(lease=lease.token_hash, expires=expires):
            return state._replace(lease=lease._replace(ends_early=parse_utc(expires)))
        case Released(lease=lease.token_hash):
            return state._replace(status=Status.OPEN, lease=None)
        case StepDone(lease=lease.token_hash, step=step):
            return state._replace(steps=plan.finish(state.steps, step))
        case Submitted(lease=lease.token_hash):
            return _submit(state, entry)
        case Judged(lease=lease.token_hash) as judged:
            verdict = Verdict(entry, judged.verdict, judged.pins)
            if entry.kind is EntryKind.VOTED:  # its round's verdict is the one that the person signs
                return state._replace(status=Status.DONE, ended_by=entry, verdict=verdict)
            return _with_verdict(state, verdict)
        case Reported(lease=lease.token_hash) if entry.kind is EntryKind.MISMATCH:
            return state._replace(mismatches=state.mismatches + 1)
    return state


def _hand_over(state: State, assigned: Assigned, at: float) -> State:
    assignees = tuple(assigned.holder.split(", "))
    formers = (state.handover.formers | set(assigned.former.split(", "))) - {*assignees, ""}
    if (lease := state.held) and lease.holder in formers:
        state = state._replace(status=Status.OPEN, lease=None, revoked=state.revoked | {lease.token_hash})
    return state._replace(
        handover=Handover(assignees, formers, assigned.card, at),
        steps=plan.handed_over(state.steps, assigned.former.split(", "), assignees[0]),
        questions=tuple(asked for asked in state.questions if asked.by not in formers),
        askers=state.askers - formers,
    )


def _defer(state: State, entry: Entry, deferred: Deferred) -> State:
    """A holder that lets go by itself may run on, and is the one to go on later."""
    until = 0 if entry.kind is EntryKind.READY else parse_utc(deferred.until) or math.inf
    state = state._replace(deferral=Deferral(until, deferred.card, entry.by, entry.written_at))
    if not until or (lease := state.held) is None:
        return state
    revoked = state.revoked if lease.holder == entry.by else state.revoked | {lease.token_hash}
    return state._replace(
        status=Status.OPEN, lease=None, revoked=revoked, askers=state.askers | {lease.holder}
    )


def _submit(state: State, entry: Entry) -> State:
    return state._replace(status=Status.SUBMITTED, ended_by=entry, delivery=state.delivery.anew())


def _delivering(state: State, **fields: object) -> State:
    return state._replace(delivery=Delivery._make({**state.delivery._asdict(), **fields}.values()))


def _on_its_way(state: State, entry: Entry) -> State:
    """For a submission in a project. It is offered once, so that a signature is for what was shown."""
    kind, delivery = entry.kind, state.delivery
    match entry.data:
        case Work() as work if state.was_ended_by(work.submission) and are_commits(work.base, work.commit):
            if kind is EntryKind.CHECKED:
                return _delivering(state, checked=work, obstacle=None)
            return _delivering(state, offer=delivery.offer or entry, obstacle=None)
        case Ruled(commit=commit) if kind is EntryKind.SIGNED and delivery.offered and commit:
            return _delivering(state, is_signed=delivery.is_signed or commit == delivery.offered.commit)
        case Submitted(amends=earlier) if state.was_ended_by(earlier) and not delivery.is_signed:
            return _submit(state, entry)
        case Setback() as setback if state.was_ended_by(setback.submission):
            return _set_back(state, entry, setback.holder)
        case _ if kind is EntryKind.ACCEPTED and not delivery.may_be_accepted:
            return state
    return _decide(state, entry)


def _set_back(state: State, entry: Entry, author: str) -> State:
    if entry.kind is EntryKind.HALTED:
        return _delivering(state, setback=entry, is_halted=True, obstacle=None)
    # The count begins again whenever the person has had a say.
    has_had_a_say = state.delivery.is_halted or state.delivery.is_signed
    setbacks = 0 if has_had_a_say else state.delivery.setbacks + 1
    delivery = state.delivery.anew()._replace(setback=entry, setbacks=setbacks)
    askers = (state.askers | {author}) - state.handover.formers
    return state._replace(status=Status.OPEN, lease=None, ended_by=None, askers=askers, delivery=delivery)


def _stop_waiting(state: State, decision: str, answered_at: float) -> State:
    left = tuple(asked for asked in state.questions if asked.decision != decision)
    if left != state.questions and (lease := state.held):
        state = state._replace(lease=lease_expiry.after_waiting(lease, answered_at))
    return state._replace(questions=left, answered=state.answered | {decision})


def _cancel(state: State, entry: Entry) -> State:
    """Only a reopening that knew of it can undo it."""
    return _delivering(state, obstacle=None)._replace(
        status=Status.CANCELLED, ended_by=entry if entry.has_rules else state.ended_by or entry
    )


def _afresh(state: State) -> State:
    return State(
        claims=state.claims,
        expiries_logged=state.expiries_logged,
        steps=state.steps,
        answered=state.answered,
        handover=state.handover,
        delivery=Delivery(state.delivery.filed_under, state.delivery.begun),
        rounds=state.rounds._replace(is_deadlocked=False),
    )


def _open_round(state: State, entry: Entry, opened: RoundOpened) -> State:
    rounds, number = state.rounds, round_number(opened.round)
    is_later = number > (rounds.opened.number if rounds.opened else 0)
    is_the_first = number == 1 and state.status is Status.OPEN
    may_follow = state.may_have_another_round and not rounds.is_deadlocked
    if not (is_later and (is_the_first or may_follow)):
        return state
    latest = Round(number, opened.cards.split(), opened.pins, opened.task, entry)
    return _afresh(state)._replace(rounds=rounds._replace(opened=latest))


def _conclude_round(state: State, entry: Entry, judged: Judged) -> State:
    latest = state.rounds.opened
    if latest is None or latest.number != round_number(judged.round) or state.status is not Status.OPEN:
        return state
    if not judged.verdict:
        return state._replace(status=Status.STALE, ended_by=entry)
    return _with_verdict(state, Verdict(entry, judged.verdict, judged.pins))


def _with_verdict(state: State, verdict: Verdict) -> State:
    failures = state.rounds.failures + (verdict.word != APPROVED)
    rounds = Rounds(state.rounds.opened, failures, verdict.entry.kind is EntryKind.DEADLOCKED)
    return state._replace(status=Status.SUBMITTED, ended_by=verdict.entry, verdict=verdict, rounds=rounds)


def _overrules_a_yes(state: State, entry: Entry, undoes: str) -> bool:
    """A no that names what the yes was for. A ticked one always does, so that it stops the gate."""
    if entry.kind is EntryKind.DECLINED and state.signed and not entry.machine:
        return True
    return entry.kind is not EntryKind.SIGNED and state.status is Status.DONE and state.was_ended_by(undoes)


def _decide(state: State, entry: Entry) -> State:
    decisions = _ON_A_REVIEW if state.verdict else _ON_A_TASK
    if entry.kind not in decisions:
        return state
    if state.verdict and not entry.machine and not entry.id.startswith(f"{state.verdict.entry.id}-"):
        return state  # the box under a verdict that did not count
    return state._replace(
        status=decisions[entry.kind],
        ruling=entry if state.verdict else None,
        retry=(entry.data.retry or "") if isinstance(entry.data, Rejected) else "",
        rounds=state.rounds._replace(is_deadlocked=False),
    )
