"""What a marker says beyond who did what and when: a record for each kind of entry, or family of kinds.

A field has the name that it has in the marker, and is not written while it is at its default.
"""

from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.steps import Step, read_steps, write_steps
from vaultcollab.format.records import from_plain, to_plain

ANYONE = "*"


class NoData(NamedTuple):
    """Of a kind that has no fields, or that we do not know."""


class Claimed(NamedTuple):
    lease: str = ""  # the hash of its token, by which the other kinds name it
    expires: str = ""
    version: str = ""  # of the card
    status: str = ""  # `hold`, if the card was on hold already
    run: str = ""  # the watcher's run that it is for
    rules: str = ""
    card: str = ""  # whom its card named, with commas between; `ANYONE` for nobody


class Renewed(NamedTuple):
    lease: str = ""
    expires: str = ""


class Released(NamedTuple):
    lease: str = ""
    number: str = ""  # of the question that the task waits for
    result: str = ""  # of the run at whose end the watcher has released it


class Skewed(NamedTuple):
    """Corrects for a clock that is ahead: it shortens a lease, or voids a claim."""

    lease: str = ""
    expires: str = ""
    undoes: str = ""  # the id of that claim


class Overdue(NamedTuple):
    """A lease has run out, or an agent is reminded of its turn."""

    lease: str = ""
    holder: str = ""


class Reported(NamedTuple):
    lease: str = ""
    decided: str = ""  # the ids of signed verdicts that did not accept the task, with spaces between


class Planned(NamedTuple):
    steps: tuple[Step, ...] | None = None
    next: str | None = None  # the assignees of the steps that are ready now


class StepDone(NamedTuple):
    lease: str = ""
    step: str = ""
    next: str | None = None


class Submitted(NamedTuple):
    lease: str = ""
    decided: str = ""  # the ids of verdicts that the person decided on before, and that were not about this
    status: str = ""
    rules: str = ""
    project: str = ""  # whose check and reviewers come next
    amends: str = ""  # the id of the submission whose place it takes


class Rejected(NamedTuple):
    retry: str | None = None  # the task that it opened; "" at the last rejection
    undoes: str = ""  # the id of the entry that ended the work


class Stopped(NamedTuple):
    """Cancelled, or put on hold."""

    undoes: str = ""
    status: str = ""
    rules: str = ""


class Reopened(NamedTuple):
    undoes: str = ""


class Assigned(NamedTuple):
    """Names have commas between them."""

    holder: str = ""  # who is to do it from now on
    former: str = ""  # who it is taken from
    card: str = ""  # as in `Claimed`


class Deferred(NamedTuple):
    """A task is put off, or may start."""

    until: str = ""  # empty for no date
    card: str = ""  # the start that its card named


class Scheduled(NamedTuple):
    """A schedule's rule is in force."""

    rule: str = ""  # as an RRULE, with its start
    repeat: str = ""  # these two as its card had them
    start: str = ""
    task: str = ""  # its id, if we gave that, as a copy of such a card is another schedule


class Delivered(NamedTuple):
    """The result of a schedule's task needs no acceptance."""

    submission: str = ""
    holder: str = ""


class RoundOpened(NamedTuple):
    pins: str = ""  # how their digest begins
    round: str = ""  # from 1
    cards: str = ""  # their ids, with spaces between
    task: str = ""


class Judged(NamedTuple):
    """A reviewer's verdict has `lease` and `pins`, and a whole round's has `round`."""

    lease: str = ""
    verdict: str = ""  # none, if the round is void
    pins: str = ""  # their digest
    round: str = ""
    task: str = ""
    status: str = ""
    rules: str = ""
    project: str = ""  # if it is signed with its task, and has no decision of its own


class Ruled(NamedTuple):
    """The person's signature, or refusal."""

    undoes: str = ""  # the id of the verdict that is refused
    task: str = ""  # that it decides too
    commit: str = ""  # in a task's own log: the work that may land


class QuestionRef(NamedTuple):
    """The question that is asked of the person, or answered."""

    decision: str = ""  # its id
    number: str = ""


class Placed(NamedTuple):
    """The project that the person has chosen, or in which the work has begun."""

    project: str = ""
    key: str = ""  # names its worktree and its branch; empty in place


class Work(NamedTuple):
    """What a submission holds. Without a commit, there is nothing to land."""

    submission: str = ""  # the id of that entry
    base: str = ""  # the commit that its changes start from
    commit: str = ""
    onto: str = ""  # the branch that it is for
    check: str = ""  # `passed`, if the project has one
    reviewers: str = ""  # who have approved it, with commas between


class Setback(NamedTuple):
    """A submission goes back to its author."""

    submission: str = ""
    holder: str = ""


class Obstacle(NamedTuple):
    code: str = ""  # of the error that its text explains


class Landed(NamedTuple):
    commit: str = ""
    onto: str = ""


EntryData = (
    NoData
    | Claimed
    | Renewed
    | Released
    | Skewed
    | Overdue
    | Reported
    | Planned
    | StepDone
    | Submitted
    | Rejected
    | Stopped
    | Reopened
    | Assigned
    | Deferred
    | Scheduled
    | Delivered
    | RoundOpened
    | Judged
    | Ruled
    | QuestionRef
    | Placed
    | Work
    | Setback
    | Obstacle
    | Landed
)
NO_DATA = NoData()
_RECORDS: dict[EntryKind, type[EntryData]] = {
    EntryKind.CLAIMED: Claimed,
    EntryKind.RENEWED: Renewed,
    EntryKind.RELEASED: Released,
    EntryKind.SKEWED: Skewed,
    EntryKind.EXPIRED: Overdue,
    EntryKind.REMINDED: Overdue,
    EntryKind.LOGGED: Reported,
    EntryKind.REPLAN: Reported,
    EntryKind.MISMATCH: Reported,
    EntryKind.PLANNED: Planned,
    EntryKind.STEP_DONE: StepDone,
    EntryKind.SUBMITTED: Submitted,
    EntryKind.REJECTED: Rejected,
    EntryKind.CANCELLED: Stopped,
    EntryKind.HELD: Stopped,
    EntryKind.REOPENED: Reopened,
    EntryKind.ASSIGNED: Assigned,
    EntryKind.DEFERRED: Deferred,
    EntryKind.READY: Deferred,
    EntryKind.SCHEDULED: Scheduled,
    EntryKind.DELIVERED: Delivered,
    EntryKind.ROUND: RoundOpened,
    EntryKind.VERDICT: Judged,
    EntryKind.VOTED: Judged,
    EntryKind.CONCLUDED: Judged,
    EntryKind.DEADLOCKED: Judged,
    EntryKind.SIGNED: Ruled,
    EntryKind.DECLINED: Ruled,
    EntryKind.ASKED: QuestionRef,
    EntryKind.ANSWERED: QuestionRef,
    EntryKind.FILED: Placed,
    EntryKind.BEGUN: Placed,
    EntryKind.CHECKED: Work,
    EntryKind.OFFERED: Work,
    EntryKind.RETURNED: Setback,
    EntryKind.HALTED: Setback,
    EntryKind.OVERTAKEN: Setback,
    EntryKind.OBSTRUCTED: Obstacle,
    EntryKind.LANDED: Landed,
}


def record_of(kind: EntryKind) -> type[EntryData]:
    return _RECORDS.get(kind, NoData)


def read_data(kind: EntryKind, fields: Mapping[str, object]) -> EntryData:
    """Steps are all or nothing, where the codec would keep what it can of a damaged one."""
    record = record_of(kind)
    data = from_plain(record, {name: fields[name] for name in record._fields if name in fields})
    return data._replace(steps=read_steps(fields.get("steps"))) if isinstance(data, Planned) else data


def write_data(data: EntryData) -> dict[str, object]:
    fields: dict[str, object] = to_plain(data)
    if isinstance(data, Planned) and data.steps is not None:
        fields["steps"] = write_steps(data.steps)
    return fields
