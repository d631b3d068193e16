"""One pass: scan, fold, plan, apply."""

import time
from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.attention import answers_in_notes, problems, turns
from vaultcollab.attention.answers import follow_up
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.numbers import open_decision
from vaultcollab.engine import actions
from vaultcollab.engine.actions import Action, Owed
from vaultcollab.engine.plan import Plan, plan
from vaultcollab.engine.survey import survey
from vaultcollab.errors import VaultcollabError, skipping
from vaultcollab.format.config.model import Target
from vaultcollab.scan.scanner import Progress, Trust, refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.ledger import write_queued
from vaultcollab.work.reviews.conclusion import close_needless_cards, conclude
from vaultcollab.work.reviews.signoff import decided_before, settle_task
from vaultcollab.work.schedules import occurrences
from vaultcollab.work.schedules.consent import put_in_force
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.cards import record_typed_status
from vaultcollab.work.tasks.deferral import record_start
from vaultcollab.work.tasks.handover import record_new_addressees
from vaultcollab.work.tasks.log_moves import follow_renames
from vaultcollab.work.tasks.table import task_named
from vaultcollab.writer.restoration import restore_vanished

_MOST_WAITS = 3
_MOST_STAGES = 50  # far more than a pass needs, unless its notes never rest


class Passed(NamedTuple):
    due: float | None = None  # when the next one has something to do, even if nothing changes
    seen_until: int = 0  # the latest event that it knew of
    has_acted: bool = False


def run_pass(
    ctx: Context,
    *,
    scan: Trust | None = Trust.STAMPS,
    patient: bool = False,
    watching: bool = False,
    progress: Progress | None = None,
) -> Passed:
    """Without `scan`, the caller has just scanned or written.

    A `patient` pass waits for a note that the person may still be typing in. Only a `watching` one tells of
    problems and logs expiries, which would be old news by the time that a watcher came to send them.
    """
    if scan is not None:
        refresh(ctx, trust=scan, progress=progress)
    standing = ctx.journal.scan_state.get()
    if standing.missing or not standing.scanned:
        return Passed(seen_until=ctx.journal.events.latest_seq())
    has_acted = False
    for waits_left in range(_MOST_WAITS * patient, -1, -1):
        restore_at = restore_vanished(ctx)
        with skipping(ctx.layout.path(Target.QUEUE)):
            follow_renames(ctx)
        seen_until, last = _work_off(ctx, tried := set[Action](), watching=watching)
        has_acted |= bool(tried)
        unstill = [each for each in last.later if each.unstill]
        if not (unstill and waits_left and ctx.writable):
            break
        time.sleep(max(min(each.at for each in unstill) - ctx.clock(), 0) + 0.02)
        refresh(ctx, [each.unstill for each in unstill])
    with skipping(ctx.layout.ledger_folder):
        write_queued(ctx)
    moments = (restore_at, *(each.at for each in last.later), ctx.clock() if last.actions else None)
    return Passed(min(filter(None, moments), default=None), seen_until, has_acted)


def _work_off(ctx: Context, tried: set[Action], *, watching: bool) -> tuple[int, Plan]:
    """Until the plan is empty, adding to `tried`. The lock is taken only if there is something to do."""
    revision = ctx.journal.database.revision()
    seen_until, current = _planned(ctx, tried, watching=watching)
    if current.actions:
        with ctx.writing():
            if ctx.journal.database.revision() != revision:
                seen_until, current = _planned(ctx, tried, watching=watching)
            for _ in range(_MOST_STAGES):
                for action in current.actions:
                    with skipping(action.subject):
                        _apply(ctx, action)
                tried.update(current.actions)
                seen_until, current = _planned(ctx, tried, watching=watching)
                if not current.actions:
                    break
    return seen_until, current


def _planned(ctx: Context, tried: Collection[Action], *, watching: bool) -> tuple[int, Plan]:
    return ctx.journal.events.latest_seq(), plan(survey(ctx, watching=watching), ctx.clock(), tried)


def _apply(ctx: Context, action: Action) -> None:
    match action:
        case actions.WriteEntry(card, owed):
            _write_entry(ctx, card, owed)
        case actions.Open(row=row):
            _open(ctx, row)
        case actions.Close(decision_id, ending):
            _close(ctx, decision_id, ending)
        case actions.Rescan(spelling):
            refresh(ctx, [spelling])
        case actions.NoteTimes(edit=edit):
            answers_in_notes.note_times(ctx, edit)
        case actions.SetAside(edit=edit, lines=lines, agent=agent):
            answers_in_notes.set_aside(ctx, edit, lines, agent)
        case actions.Respond(edit=edit, reading=reading):
            answers_in_notes.respond(ctx, edit, reading)
        case actions.MarkExamined(edit=edit):
            answers_in_notes.mark_examined(ctx, edit)
        case actions.FollowUp(row=row):
            _follow_up(ctx, row)
        case actions.Tell(matter=matter):
            problems.tell(ctx, matter)
        case actions.DropLead(path, version):
            ctx.journal.decisions.drop_lead(path, version)


def _write_entry(ctx: Context, card: str, owed: Owed) -> None:
    with log.changing(ctx, card) as task:  # which corrects its lease for a clock that is ahead
        match owed:
            case Owed.TYPED_STATUS:
                record_typed_status(ctx, task, decided_before(ctx, task.id))
            case Owed.HANDOVER:
                record_new_addressees(ctx, task)
            case Owed.CONCLUSION:
                conclude(ctx, card)
            case Owed.CLOSURE:
                close_needless_cards(ctx)
            case Owed.RULING if row := task_named(ctx, card):
                settle_task(ctx, row)
            case Owed.EXPIRY:
                log.record_expiry(ctx, task)
            case Owed.REMINDER:
                turns.remind(ctx, task)
            case Owed.START if task.timing.awaits_its_start and not task.timing.is_early:
                record_start(ctx, task)
            case Owed.RULE if task.status is Status.SCHEDULE and task.recurrence is None:
                put_in_force(ctx, task, "vaultcollab")
            case Owed.OCCURRENCE:
                occurrences.open_the_latest(ctx, task)
            case Owed.DELIVERY if task.status is Status.SUBMITTED:
                occurrences.deliver(ctx, task)


def _open(ctx: Context, row: DecisionRow) -> None:
    table, described = ctx.journal.decisions, kind_of(row).adopt(ctx, row)
    with ctx.journal.transaction():
        if (stored := table.get(row.id)) is None:
            open_decision(ctx, described)
        elif not stored.is_final:  # a scan may have brought its answer meanwhile
            table.put(described._replace(number=stored.number))


def _close(ctx: Context, decision_id: str, ending: Ending) -> None:
    with ctx.journal.transaction():
        if (row := ctx.journal.decisions.get(decision_id)) and not row.is_final:
            ctx.journal.decisions.put(row.ended(ending, ctx.clock() if row.title else row.opened_at))


def _follow_up(ctx: Context, row: DecisionRow) -> None:
    try:
        follow_up(ctx, row)
    except (OSError, VaultcollabError) as error:
        if row.route:  # the person has answered, and it is tried again with every pass
            answers_in_notes.tell_of_failure(ctx, row, error)
        raise
