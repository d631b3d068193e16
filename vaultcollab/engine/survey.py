"""Reading all that a plan goes by. It writes no note, and decides nothing."""

import math
from collections.abc import Iterator

from vaultcollab.attention import problems
from vaultcollab.attention.answers_in_notes import find_edits
from vaultcollab.attention.kinds import KINDS
from vaultcollab.attention.kinds.base import Finding, Outstanding, Over
from vaultcollab.attention.numbers import told_key
from vaultcollab.attention.turns import Turn, overdue_turns
from vaultcollab.engine.actions import Owed
from vaultcollab.engine.plan import OwedEntry, Survey
from vaultcollab.errors import skipping
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending
from vaultcollab.store.journal.tasks import Need, Status, Typed
from vaultcollab.work.reviews.conclusion import is_over, needless_cards
from vaultcollab.work.reviews.signoff import answers_to
from vaultcollab.work.schedules.consent import was_typed_by_the_person
from vaultcollab.work.tasks.lease_expiry import correction
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import find_task


def survey(ctx: Context, *, watching: bool) -> Survey:
    """What it leaves out, the pass does not do. So a machine's part is settled here, and not in the plan.

    A sandbox only finds decisions. Only the primary acts on edits, as only it knows who was at work.
    """
    journal, table = ctx.journal, ctx.journal.decisions
    overdue = list(overdue_turns(ctx)) if ctx.config.primary else []
    turns = [each for each in overdue if isinstance(each, Turn)]
    outstanding = Outstanding(table.open(), current_tasks(ctx).needing_person(), turns)
    soonest = sorted(each for each in overdue if not isinstance(each, Turn))[:1]
    findings = [*_findings(ctx, outstanding), *soonest]
    known = {row.id: row for row in outstanding.open}
    closed = (each.id for each in findings if isinstance(each, DecisionRow) and each.id not in known)
    known |= {row.id: row for row in map(table.get, filter(None, closed)) if row}
    state = Survey(ctx.config.still_after, findings=findings, known=known)
    if not ctx.writable:
        return state
    state = state._replace(leads=[note for note in map(journal.index.get, table.leads()) if note])
    if not ctx.config.primary:
        return state._replace(to_follow_up=[row for row in table.to_follow_up() if row.route])
    to_tell = [row for row in outstanding.open if row.title]
    found = list(problems.of_the_space(ctx)) if watching else []
    keys = [key for row in to_tell for key in (told_key(row.id), told_key(row.id, again=True))]
    return state._replace(
        debts=[*_debts(ctx, outstanding, watching=watching), *_debts_to_the_clock(ctx, outstanding)],
        edits=list(find_edits(ctx, state.leads)),
        to_follow_up=table.to_follow_up(),
        to_tell=to_tell,
        problems=found,
        told=journal.events.times_of([*keys, *(matter.key for matter in found)]),
    )


def _findings(ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
    for kind in (kind for kind in KINDS if ctx.config.primary or not kind.is_the_primarys):
        own = outstanding._replace(open=[row for row in outstanding.open if row.cause in kind.causes])
        with skipping(type(kind).__name__):
            yield from (each for each in kind.find(ctx, own) if ctx.writable or not _is_final(each))


def _is_final(finding: Finding) -> bool:
    """A sandbox may have only the notes to go by, which is too little to end a decision for good."""
    return isinstance(finding, Over) and finding.ending is not Ending.LAPSED


def _debts(ctx: Context, outstanding: Outstanding, *, watching: bool) -> Iterator[OwedEntry]:
    tasks, now = current_tasks(ctx), ctx.clock()
    for task in tasks.to_check():
        if task.typed and (card := ctx.journal.index.get(task.path)):
            # A stop cannot wait until its card is still, but "done" may go on as "done by Friday".
            is_a_stop = task.typed in (Typed.HOLD, Typed.CANCELLED)
            due = 0 if is_a_stop else still_at(card.seen_at, now, ctx.config.still_after)
            yield OwedEntry(
                task.path, Owed.HANDOVER if task.typed is Typed.ADDRESSEE else Owed.TYPED_STATUS, due
            )
        if task.clock_ahead and correction(find_task(ctx, task.path).state, now, ctx.machine):
            yield OwedEntry(task.path, Owed.CLOCK_CORRECTION)
        if watching and (task.lapse_unlogged or task.expires):
            yield OwedEntry(task.path, Owed.EXPIRY, task.expires or 0)
    if watching:
        reminders = (OwedEntry(turn.task.path, Owed.REMINDER, turn.remind_at) for turn in outstanding.turns)
        yield from (debt for debt in reminders if debt.due < math.inf)
    if under_way := tasks.in_open_rounds():
        meetings = (row for row in under_way if row.is_a_meeting)
        yield from (
            OwedEntry(row.path, Owed.CONCLUSION) for row in meetings if is_over(ctx, find_task(ctx, row.path))
        )
        yield from (OwedEntry(row.path, Owed.CLOSURE) for row, _ in needless_cards(ctx))
    yield from (OwedEntry(task.path, Owed.RULING) for task in outstanding.needing if answers_to(ctx, task))


def _debts_to_the_clock(ctx: Context, outstanding: Outstanding) -> Iterator[OwedEntry]:
    """Those that are due, and the next, so that many schedules cost no more than one."""
    tasks, now = current_tasks(ctx), ctx.clock()
    for task in (*tasks.timed(now), *tasks.timed_after(now, 1)):
        owed = Owed.OCCURRENCE if task.status is Status.SCHEDULE else Owed.START
        yield OwedEntry(task.path, owed, task.acts_at or 0)
    for task in outstanding.needing:
        if task.need is Need.DELIVER:
            yield OwedEntry(task.path, Owed.DELIVERY)
        elif task.need is Need.SCHEDULE and was_typed_by_the_person(ctx, task):
            card = ctx.journal.index.get(task.path)
            yield OwedEntry(
                task.path, Owed.RULE, still_at(card.seen_at if card else 0, now, ctx.config.still_after)
            )
