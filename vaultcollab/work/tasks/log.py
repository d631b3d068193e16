"""Changing a task: one short compare-and-set that ends in an append to its log."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.format.entries.entry import APPROVED, Entry, marker_of, new_entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.parser import checkbox
from vaultcollab.format.entries.records import (
    NO_DATA,
    Assigned,
    Deferred,
    EntryData,
    Judged,
    Overdue,
    Placed,
    QuestionRef,
    Rejected,
    Released,
    Scheduled,
    Skewed,
    Submitted,
    Work,
)
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.patterns import regex
from vaultcollab.format.times import local_time, parse_utc, utc
from vaultcollab.mail.read import load_note
from vaultcollab.scan.scanner import refresh
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.layout import log_of
from vaultcollab.words import status_named
from vaultcollab.work.tasks.lease_expiry import correction
from vaultcollab.work.tasks.table import latest_try
from vaultcollab.work.tasks.task import Task, find_task, load_task
from vaultcollab.writer.edits import LogEntry, blank_log
from vaultcollab.writer.restoration import restore
from vaultcollab.writer.writes import write

_QUOTED = regex(r"\s++> ?(.*)")


def reload(ctx: Context, task: Task) -> Task:
    """From the files, and not the index: a writer may have crashed between the two."""
    log = log_of(task.card.path)
    refresh(ctx, [task.card.spelling, log_of(task.card.spelling)])
    if ctx.journal.problems.at(log) & {Fault.UNREADABLE, Fault.TOO_LARGE}:
        raise VaultcollabError("unreadable", note=log)
    card = ctx.journal.index.get(task.card.path)
    if card is None:
        refresh(ctx)  # to find where it went
        return find_task(ctx, task.id)
    return load_task(ctx, card)


@contextmanager
def changing(ctx: Context, name: str) -> Iterator[Task]:
    ctx.require_state()
    with ctx.writing():
        yield corrected(ctx, reload(ctx, find_task(ctx, name)))


def changing_latest_try(ctx: Context, task: Task) -> AbstractContextManager[Task]:
    """For what is asked of the work itself, which goes on in a retry."""
    return changing(ctx, (latest_try(ctx, task.card.path) or task.card).path)


def corrected(ctx: Context, task: Task) -> Task:
    """With its lease put right, if a clock that is ahead has granted that."""
    data = correction(task.state, ctx.clock(), ctx.machine) if ctx.config.primary else None
    return append(ctx, task, EntryKind.SKEWED, "vaultcollab", data=data) if data else task


def record_expiry(ctx: Context, task: Task) -> None:
    """Call inside `changing`. The lease has ended already: see `lease_expiry`."""
    if lease := task.state.unlogged_lapse:
        append(ctx, task, EntryKind.EXPIRED, "vaultcollab", data=Overdue(lease.token_hash, lease.holder))


def require_status(task: Task, *allowed: Status) -> None:
    if task.status not in allowed:
        raise RefusedError(
            "wrong_status", id=task.id, status=status_named(task.status), allowed=status_named(*allowed)
        )


def append(
    ctx: Context,
    task: Task,
    kind: EntryKind,
    by: str,
    text: str = "",
    data: EntryData = NO_DATA,
    *,
    follows: Entry | None = None,
) -> Task:
    """Call inside `changing`. Returns the task as it is afterwards.

    An entry that `follows` another gets its id from it, as two machines may both write it.
    """
    # Never before the last entry, whatever this machine's clock says.
    now = ctx.clock()
    at = max(now, task.state.last_at + 0.002)
    is_in_the_card = bool(task.fields.id) and task.trace == task.card.trace
    entry = new_entry(kind, by, at, ctx.machine, data, text)._replace(
        clock=utc(now) if at > now + 1 else "", trace="" if is_in_the_card else task.trace
    )
    if follows:
        entry = entry._replace(id=locations.short_hash(f"{task.id} {follows.id} {kind}", 12))
    markdown = spelt_out(ctx, entry) + _boxes(ctx, task, entry)
    restore(ctx, log_of(task.card.path))  # first, so that the log reads in order
    opening = blank_log(ctx, task.card.title)
    is_repeatable = bool(follows) or kind is EntryKind.ASSIGNED  # one message may hand several tasks over
    write(ctx, LogEntry(log_of(task.card.spelling), entry, markdown, opening, is_repeatable))
    return load_task(ctx, task.card)


def words_of(ctx: Context, task: Task, entry: Entry) -> str:
    """What was written with an entry, and not what has been typed below it. The journal keeps no text."""
    found = (load_note(ctx, log).entries.find(entry.id) for log in task.logs)
    lines = next((each.block for each in found if each), "").split("\n")
    return "\n".join(match[1] for line in lines if (match := _QUOTED.fullmatch(line))).strip()


def spelt_out(ctx: Context, entry: Entry) -> str:
    opening = f"- {local_time(entry.written_at)} {prose_of(ctx, entry)} {marker_of(entry)}"
    return f"{opening}\n{markup.quoted(entry.text)}"


def _boxes(ctx: Context, task: Task, entry: Entry) -> str:
    """Under an entry that the person must decide on. In a project, they name the submission."""
    is_theirs = task.is_the_persons and not task.fields.from_schedule
    match entry.data:
        case Judged(verdict=verdict, project="") if verdict == APPROVED and entry.kind is not EntryKind.VOTED:
            kind = "verdict"
        case Submitted(project="") if is_theirs:
            kind = "submitted"
        case Work(commit=commit) if entry.kind is EntryKind.OFFERED and (commit or is_theirs):
            kind, entry = "work" if commit else "submitted", task.state.ended_by or entry
        case _ if entry.kind is EntryKind.HALTED:
            kind, entry = "stuck", task.state.ended_by or entry
        case Judged() if entry.kind is EntryKind.DEADLOCKED:
            kind = "stuck"
        case Rejected(retry=""):
            kind = "stuck"
        case _:
            return ""
    labels = {choice: ctx.say(f"note.box.{kind}.{choice}") for choice in ("accept", "reject")}
    return "".join(f"{checkbox(label, choice, entry)}\n" for choice, label in labels.items())


def prose_of(ctx: Context, entry: Entry) -> str:
    """A sentence has a slot for each field that it tells of."""
    fields = {name: value for name, value in entry.data._asdict().items() if isinstance(value, str)}
    sentence = ctx.say(
        f"note.entry.{entry.kind}{_variant(entry)}",
        who=ctx.say("note.person") if entry.by == USER else markup.literal(entry.by),
        until=local_time(parse_utc(fields.get("expires") or fields.get("until")) or 0),
        **{
            name: markup.literal(fields.get(name, ""))
            for name in ("step", "retry", "holder", "number", "round", "project")
        },
    )
    names = fields.get("next")
    return f"{sentence} {ctx.say('note.entry.next', names=names)}" if names else sentence


def _variant(entry: Entry) -> str:
    match entry.data:
        case Rejected(retry=""):
            return ".last"
        case Placed(key=key) if key:
            return ".worktree"
        case Submitted(amends=earlier) if earlier:
            return ".again"
        case Work(check=check) if entry.kind is EntryKind.CHECKED and check:
            return ".passed"
        case Skewed(undoes=claim) if claim:
            return ".claim"
        case Assigned() if entry.by == "vaultcollab":
            return ".typed"
        case Deferred(until="") if entry.kind is EntryKind.DEFERRED:
            return ".no_date"
        case Deferred() | Scheduled() if entry.by == "vaultcollab":
            return ".by_itself"
        case Released(number=number) if number:
            return ".waiting"
        case QuestionRef() if entry.kind is EntryKind.ANSWERED and not entry.text:
            return ".without"
        case Judged(verdict=""):
            return ".stale"
        case Judged(verdict=verdict) if verdict == APPROVED:
            return ".approved"
    return ""
