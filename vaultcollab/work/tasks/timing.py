"""When a task may start and is due, and when a schedule next opens one, by card and log together. Pure."""

from __future__ import annotations

import math
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from vaultcollab.format.cards.meanings import StatedTime
from vaultcollab.format.cards.times import moment_of
from vaultcollab.format.entries.records import Scheduled
from vaultcollab.store.journal.index import Facts
from vaultcollab.work.tasks.state import State

if TYPE_CHECKING:
    from vaultcollab.format.timing.recurrence import Rule

NO_DATE = math.inf
_NOTICE = 3600  # before a time that is due
_REMINDING_HOURS = (9, 18)  # of a day that is due


class Timing(NamedTuple):
    not_before: float = 0  # `NO_DATE` until it is released
    put_off_by: str = ""  # empty if its card says so
    is_early: bool = False
    awaits_its_start: bool = False  # which its log has still to record
    due: float = 0
    remind_at: float = 0

    @property
    def just_before_its_start(self) -> float:
        """So that a schedule's time which falls on its start counts."""
        return self.not_before - 1 if self.not_before < NO_DATE else 0


class Recurrence(NamedTuple):
    """Of a schedule that the person has agreed to, as its card now has it."""

    rule: Rule
    key: str  # names it in the ledger, and stays if its card is renamed
    counts_from: float  # no time up to this opens a task


def timing_of(facts: Facts, state: State, watched_since: float, now: float) -> Timing:
    """The log outranks the card, until the card names another start."""
    times, deferral = facts.card.times, state.deferral
    if deferral and deferral.card == times.start.words:
        not_before, by, was_ahead = deferral.until, deferral.by, True
    else:
        start, by = moment_of(times.start), ""
        not_before = 0 if start is None else start.at if times.repeat.words else start.for_work
        was_ahead = not_before > max(times.start.said_at, watched_since)
    is_early = not_before > now
    awaits_its_start = not_before < NO_DATE and (is_early or (was_ahead and not_before > state.active_at))
    return Timing(not_before, by, is_early, awaits_its_start, *_due(times.due, watched_since))


def _due(stated: StatedTime, watched_since: float) -> tuple[float, float]:
    """With when to remind, which is never for what was overdue when we first saw the vault."""
    if (due := moment_of(stated)) is None:
        return 0, 0
    if max(due.end, stated.said_at) <= watched_since:
        return due.end, 0
    day = datetime.fromtimestamp(due.at)
    hours = [day.replace(hour=hour).timestamp() for hour in _REMINDING_HOURS]
    choices = hours if due.is_a_whole_day else [due.at - _NOTICE]
    return due.end, next((moment for moment in choices if moment > stated.said_at), due.end)


def as_scheduled(rule: str, facts: Facts, task_id: str) -> Scheduled:
    times = facts.card.times
    return Scheduled(rule, times.repeat.words, times.start.words, facts.card.id and task_id)


def recurrence_of(facts: Facts, task_id: str, state: State, timing: Timing) -> Recurrence | None:
    """What was missed in a pause is not caught up."""
    from vaultcollab.format.timing.recurrence import stored_rule

    entry = state.scheduled
    if not (entry and isinstance(entry.data, Scheduled)):
        return None
    if entry.data != as_scheduled(entry.data.rule, facts, task_id):
        return None
    resumed_at = state.deferral.at if state.deferral else 0
    since = (entry.written_at, timing.just_before_its_start, resumed_at, facts.status_changed_at)
    return Recurrence(rule, entry.id, max(since)) if (rule := stored_rule(entry.data.rule)) else None
