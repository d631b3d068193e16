"""The table of tasks. A scan notes which cards and logs changed, and only those are folded again."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Obstacle
from vaultcollab.format.ledger import Departed
from vaultcollab.format.names import USER
from vaultcollab.scan import ledgers
from vaultcollab.store.context import Context
from vaultcollab.store.journal.departures import Departure
from vaultcollab.store.journal.tasks import UNFINISHED, HeldBack, Need, Status, TaskRow, TaskTable
from vaultcollab.store.vault.layout import Role, log_of
from vaultcollab.work.tasks.lease_expiry import from_the_future
from vaultcollab.work.tasks.lookup import find_departure, look_up
from vaultcollab.work.tasks.plan import ready_steps
from vaultcollab.work.tasks.state import SKEW
from vaultcollab.work.tasks.task import MOST_RETRIES, Task, load_task
from vaultcollab.work.tasks.timing import NO_DATE


class DeadEnd(NamedTuple):
    name: str  # as the waiting card has it
    task: TaskRow | None  # None if no one task has that name; an unfinished one waits in a circle


def current_tasks(ctx: Context) -> TaskTable:
    """As the index and the clock have them now."""
    table = ctx.journal.tasks
    if table.outdated(ctx.clock()):
        with ctx.journal.transaction():
            related = {other for path in table.outdated(ctx.clock()) for other in _fold_again(ctx, path)}
            for path in related:
                _fold_again(ctx, path)
            table.mark_current()
    return table


def _fold_again(ctx: Context, path: str) -> list[str]:
    """Returns the cards whose rows depend on it: its other tries, and copies with its id."""
    index, table = ctx.journal.index, ctx.journal.tasks
    before, card = table.get(path), index.get_even_if_gone(path)
    now = (
        row_of(load_task(ctx, card), ctx.config.agents, ctx.clock())
        if card and card.role is Role.CARD
        else None
    )
    if now and card and not card.gone_at:
        table.put(now)
        _note_return(ctx, now)
    elif last := now or before:
        table.remove(path)
        _note_departure(ctx, last._replace(id=(before or last).id), card.version if card else "")
    rows = [row for row in (before, now) if row]
    tries = [name for row in rows for name in (row.retry_of, row.retry) if name]
    retried = [other for name in tries for other in _cards_with_id(ctx, name)]
    last_tries = [row.retry for row in map(table.get, retried) if row and row.retry]
    retried += [other for name in last_tries for other in _cards_with_id(ctx, name) if other != path]
    declared = {*(row.id for row in rows), card.facts.card.id if card else ""}
    return retried + [
        twin.path
        for name in filter(None, declared)
        for twin in index.cards_with_id(name)
        if twin.path != path and not twin.gone_at
    ]


def _cards_with_id(ctx: Context, name: str) -> list[str]:
    return [card.path for card in look_up(ctx, name)]


def _note_return(ctx: Context, task: TaskRow) -> None:
    """From now on, an edit of its card does not make it pass for a copy."""
    departures = ctx.journal.departures
    if task.id not in task.path and (departure := departures.find(task.id, [])) and departure.version:
        ledgers.record(ctx, Departed(departure.path, departure.id, departure.status, departure.retry))


def _note_departure(ctx: Context, last: TaskRow, version: str) -> None:
    """A card that only moved within the queue has not departed."""
    status = Status.FAILED if last.status is Status.DONE and not last.has_succeeded else last.status
    journal, departure = ctx.journal, Departure(last.path, last.id, status, last.retry, version)
    moved_to = map(journal.index.get, journal.renames.card_once_at([last.path]))
    if any(card and card.role is Role.CARD for card in moved_to):
        return
    if journal.departures.find(last.id, [last.path]) == departure:
        return
    if last.status in (Status.DONE, Status.FAILED):
        ledgers.record(ctx, Departed(*departure))
    else:
        journal.departures.put(departure)  # it blocks what depends on it, as an unknown task does


def row_of(task: Task, agents: Sequence[str], now: float) -> TaskRow:
    """Pure."""
    state, facts, delivery, timing = task.state, task.card.facts, task.state.delivery, task.timing
    is_free = task.status is Status.OPEN and not state.questions
    return TaskRow(
        path=task.card.path,
        log=log_of(task.card.path),
        id=task.id,
        is_review=task.is_review,
        title=task.card.title,
        sender=facts.sender,
        trace=task.trace,
        retry_of=task.fields.retry_of,
        priority=task.priority,
        queued_at=task.queued_at,
        dated=facts.dated,
        status_word=task.fields.status if task.status_from == task.fields.status_from else "",
        status_from=task.status_from,
        holder=_holder_of(task),
        lease=state.lease.token_hash if state.lease else "",
        expires=state.held.expires if state.held and state.held.expires > now else None,
        verdict=state.verdict.word if state.verdict else "",
        active_at=state.active_at,
        last_at=state.last_at,
        contested=bool(state.rivals),
        lapse_unlogged=state.unlogged_lapse is not None,
        has_ready_steps=bool(ready_steps(state.steps)),
        clock_ahead=from_the_future(state, now) is not None,
        retry=state.retry,
        ended_by=state.ending_id,
        ended_at=state.ended_by.at if state.ended_by else 0,
        about=task.about,
        meeting=task.meeting_id,
        round=task.round if task.meeting_id or state.rounds.opened else 0,
        valid_from=_valid_from(task, now),
        status=task.status,
        need=_need_of(task),
        held_back=task.held_back,
        to=facts.to,
        takers=[agent for agent in (*agents, USER) if is_free and task.is_for(agent)],
        after=task.fields.after,
        questions=state.waiting_for,
        typed=task.typed,
        project=task.project or "",
        has_begun=delivery.begun is not None,
        key=delivery.key,
        stage=task.stage,
        offered=delivery.offered.commit if delivery.offered else "",
        landed=delivery.landed,
        obstacle=_obstacle_of(task),
        not_before=timing.not_before if 0 < timing.not_before < NO_DATE else None,
        acts_at=_acts_at(task),
        due=timing.due or None,
        remind_at=timing.remind_at
        if timing.remind_at and task.status in (Status.OPEN, Status.CLAIMED)
        else None,
        rule=task.fields.times.repeat.words,
        from_schedule=task.fields.from_schedule,
    )


def _acts_at(task: Task) -> float | None:
    if task.status is Status.SCHEDULE:
        return task.next_time
    is_waiting = task.status is Status.OPEN and task.held_back in (None, HeldBack.LATER)
    return task.timing.not_before if is_waiting and task.timing.awaits_its_start else None


def _obstacle_of(task: Task) -> str:
    entry = task.state.delivery.obstacle
    is_waiting = task.status is Status.OPEN or task.stage is not None
    return entry.data.code if is_waiting and entry and isinstance(entry.data, Obstacle) else ""


def _holder_of(task: Task) -> str:
    """A card can be handed in by being marked as done, with no claim."""
    lease, ended_by = task.state.lease, task.state.ended_by
    if (
        lease is None
        and ended_by
        and ended_by.kind is EntryKind.SUBMITTED
        and task.status is not Status.CANCELLED
    ):
        return ended_by.by
    return lease.holder if lease else ""


def _need_of(task: Task) -> Need | None:
    if task.status is Status.CANCELLED and task.state.was_ended_on_its_card and not task.meeting_id:
        return None if task.fields.progress and task.fields.progress.closes else Need.CONFIRM
    if task.lacks_only_its_project:
        return Need.PROJECT
    if task.status is Status.SCHEDULE:
        return Need.SCHEDULE if task.recurrence is None and task.held_back in (None, HeldBack.LATER) else None
    if task.status is not Status.SUBMITTED:
        return Need.DECIDE if task.is_rejected_for_good else None
    if task.state.rounds.is_deadlocked:
        return Need.ARBITRATE
    if task.state.verdict:
        return Need.SIGN if task.state.is_approved else None
    if task.stage:
        return None
    if task.state.delivery.is_halted:
        return Need.UNBLOCK
    if not task.state.delivery.may_be_accepted:
        return Need.LAND
    if task.fields.from_schedule:
        return Need.DELIVER
    return Need.ACCEPT if task.is_the_persons else None


def _valid_from(task: Task, now: float) -> float | None:
    """A clock that goes back may bring a lease back, or put entries into the future."""
    state = task.state
    if task.status not in UNFINISHED or state.latest is None:
        return None
    return max(
        min(state.latest.written_at - SKEW, now), state.last_lapsed.expires if state.last_lapsed else 0
    )


def task_named(ctx: Context, name: str) -> TaskRow | None:
    cards = look_up(ctx, name) if name else []
    return current_tasks(ctx).get(cards[0].path) if len(cards) == 1 else None


def tries_up_to(ctx: Context, name: str) -> list[str]:
    """The ids of the tasks that it is a retry of, the first first, and then its own."""
    tries = [name]
    for _ in range(MOST_RETRIES):
        if (task := task_named(ctx, tries[0])) and task.retry_of:
            tries.insert(0, task.retry_of)
    return tries


def first_try(ctx: Context, name: str) -> str:
    return tries_up_to(ctx, name)[0]


def work_of(ctx: Context, task: TaskRow) -> TaskRow:
    """The first try of the task that it is, is a retry of, or reviews. A review of no task is its own."""
    for name in (task.meeting, task.about):
        task = task_named(ctx, name) or task
    return (task.retry_of and task_named(ctx, first_try(ctx, task.id))) or task


def latest_try(ctx: Context, name: str) -> TaskRow | None:
    """The task, or the retry that has taken its place. For a card of a meeting, its review."""
    asked = set()
    while name not in asked and (task := task_named(ctx, name)):
        asked.add(name)
        if not (name := task.meeting or (task.retry if task.status is Status.FAILED else "")):
            return task
    return None


def blockers(ctx: Context, after: Sequence[str]) -> list[str]:
    """Those of the tasks that are not done, either themselves or through a retry."""
    return [name for name in after if not is_done(ctx, name)]


def waits_its_turn(ctx: Context, task: TaskRow) -> TaskRow | None:
    """Behind that one. In place, a task has the folder from its claim until it is checked and reviewed."""
    if not task.has_begun or task.key:
        return None
    others = (
        row for row in current_tasks(ctx).begun() if row.project == task.project and row.path != task.path
    )
    return next((row for row in others if not row.key and _has_the_folder(ctx, row)), None)


def _has_the_folder(ctx: Context, task: TaskRow) -> bool:
    is_read = any(
        review.status in (Status.OPEN, Status.CLAIMED) for review in ctx.journal.tasks.reviews_of(task.id)
    )
    return is_read or task.stage is not None or (task.status is Status.CLAIMED and not task.questions)


def is_done(ctx: Context, name: str) -> bool:
    """Even if it has been archived or deleted since. A review is done when its approval is signed."""
    table, asked = current_tasks(ctx), set()
    while name and name not in asked:
        asked.add(name)
        cards = look_up(ctx, name)
        if len(cards) > 1:  # whichever of them is meant
            return all((row := table.get(card.path)) and row.has_succeeded for card in cards)
        task = table.get(cards[0].path) if cards else find_departure(ctx, name)
        if task is None:
            return False
        if isinstance(task, TaskRow) and task.meeting:
            name = task.meeting
        elif task.status is Status.FAILED:
            name = task.retry
        else:
            return task.has_succeeded if isinstance(task, TaskRow) else task.status is Status.DONE
    return False


def dead_end_of(ctx: Context, waiting: TaskRow) -> DeadEnd | None:
    for name in blockers(ctx, waiting.after):
        task = latest_try(ctx, name)
        if task is None or _waits_for(ctx, task, waiting):
            return DeadEnd(name, task)
        was_reopened = task.status is Status.STALE and not task.ended_by  # and waits for its next round
        is_asked_about = task.need is Need.DECIDE  # in a decision of its own
        if not (task.status in UNFINISHED or was_reopened or is_asked_about):
            return DeadEnd(name, task)
    return None


def _waits_for(ctx: Context, task: TaskRow, other: TaskRow) -> bool:
    """Directly or not. A circle is reported once, for its first task."""
    seen, left = set(), [task]
    while left:
        current = left.pop()
        if current.path == other.path:
            return True
        if current.status is Status.OPEN and current.path not in seen and current.rank > other.rank:
            seen.add(current.path)
            left += filter(None, (latest_try(ctx, name) for name in current.after))
    return False
