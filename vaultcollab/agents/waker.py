"""Deciding what an agent is woken for next, within its caps."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from vaultcollab.agents.conversations import work_that_is_meant
from vaultcollab.agents.diagnosis import Failure
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.last_words import after_a_broken_run
from vaultcollab.agents.notice import was_told
from vaultcollab.agents.open_chat import OpenChat, latest_open_chat
from vaultcollab.agents.run import Run
from vaultcollab.agents.supervision import End
from vaultcollab.agents.wake_reasons import note_earlier_tasks
from vaultcollab.attention.kinds.brakes import is_stuck_on, open_for_spent_tries
from vaultcollab.attention.rests import rest_until
from vaultcollab.errors import VaultcollabError, skipping
from vaultcollab.format.config.model import Wake
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Released
from vaultcollab.mail.talk import awaits_a_reply
from vaultcollab.memory.usage import close_run
from vaultcollab.processes.child import end_run
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import HeldBack, Status
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import RunRow, WakeReason
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.projects import workplace
from vaultcollab.work.projects.commands import InterruptedCommandError
from vaultcollab.work.projects.places import Workplace, own_workplace
from vaultcollab.work.projects.turns import is_free, turn_in
from vaultcollab.work.reviews.status import waits_for_review
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.endings import leaves_nothing_to_do
from vaultcollab.work.tasks.table import blockers, current_tasks, row_of, waits_its_turn
from vaultcollab.work.tasks.task import Task, find_task, load_task
from vaultcollab.work.tasks.views import place_of

_HOUR = 3600
_FIRST_RETRY = 5
_LOOK_AT_A_BUSY_CHAT = _LOOK_AT_A_BUSY_FOLDER = 1
_LOOK_AT_A_LEFT_TASK = 15
_COST_NO_TRY = (End.SHUTDOWN, End.PAUSED, End.TAKEN, End.HANDED_OVER, End.LIMIT, End.OVERLOAD)


class Errand(NamedTuple):
    task: tuple[WakeReason, Task] | None
    notes: list[WakeReason]
    place: Workplace
    is_kept_out: bool = False  # of a folder in which it has something to do

    @property
    def reasons(self) -> list[WakeReason]:
        return [self.task[0], *self.notes] if self.task else self.notes


def end_leftovers(ctx: Context) -> None:
    """Runs that outlived a watcher which was killed."""
    for run in ctx.journal.waking.runs_under_way():
        end_run(run.id)
        _release_what_it_held(ctx, run)
        after_a_broken_run(ctx, run)
        close_run(ctx, run, Spending(), lasted_until=run.progress.seen_at or run.started)


def _release_what_it_held(ctx: Context, run: RunRow) -> None:
    """Or its task would lie until the lease has run out."""
    for row in current_tasks(ctx).with_status(Status.CLAIMED):
        with skipping(row.id):
            task = find_task(ctx, row.path)
            if (lease := task.state.held) and lease.terms.run == run.id:
                _take_back(ctx, task, "shutdown")


def wake_once(ctx: Context, agent: str, stopping: threading.Event) -> float | None:
    """At most one run, or one turn of an open chat. Returns when to call again; None if nothing waits."""
    wake, waking, now = ctx.config.wake[agent], ctx.journal.waking, ctx.clock()
    if agent in waking.paused_agents():
        return None
    note_earlier_tasks(ctx, agent)
    while (work := _choose(ctx, agent, wake)).task and _needs_a_place(task := work.task[1]):
        in_place = wake.host is not None and not HOSTS[wake.host].works_in_worktrees
        _unless_obstructed(ctx, work.task, partial(workplace.begin, ctx, task, in_place=in_place))
        if stopping.is_set():
            return now
    if not work.reasons:
        rest = waking.rest(agent)
        if rest and rest.until <= now and not work.is_kept_out:
            waking.remove_rest(agent)  # no run will show that it is over
        due = [*(reason.not_before for reason in waking.reasons(agent)), rest.until if rest else 0]
        moments = [moment for moment in due if moment > now]
        return now + _LOOK_AT_A_BUSY_FOLDER if work.is_kept_out else min(moments, default=None)
    if until := rest_until(ctx, agent):
        return until
    is_at_home = work.place.folder == own_workplace(ctx, agent).folder
    chat = latest_open_chat(ctx, agent, work.place.project) if is_at_home else None
    if chat and _set_aside_what_it_knows(ctx, chat, work):
        return now
    if chat and chat.is_at_work:
        return now + _LOOK_AT_A_BUSY_CHAT
    if not _is_talk(ctx, work) and (until := _capped_until(ctx, agent, wake)):
        return until
    with turn_in(ctx, work.place.folder) as has_the_turn:
        if not has_the_turn:
            return now + _LOOK_AT_A_BUSY_FOLDER
        if chat:
            _call(ctx, chat, work, stopping)
        elif _make_ready(ctx, agent, work, stopping):
            _run(ctx, agent, wake, work, stopping)
    return now


def _needs_a_place(task: Task) -> bool:
    return bool(task.project) and not (task.is_review or task.begun_in)


def _make_ready(ctx: Context, agent: str, work: Errand, stopping: threading.Event) -> bool:
    if work.task is None or not (task := work.task[1]).begun_in:
        return True

    def should_stop() -> bool:
        row = current_tasks(ctx).get(task.card.path)
        is_wanted = row is not None and row.status is Status.OPEN and not row.held_back
        return stopping.is_set() or agent in ctx.journal.waking.paused_agents() or not is_wanted

    is_ready = _unless_obstructed(
        ctx, work.task, partial(workplace.make_ready, ctx, task, agent, should_stop)
    )
    return is_ready and not should_stop()


def _unless_obstructed(ctx: Context, errand: tuple[WakeReason, Task], step: Callable[[], object]) -> bool:
    """An obstacle costs no try. The person is told of it, and the agent goes on to its other work."""
    reason, task = errand
    try:
        with workplace.telling_of_obstacles(ctx, task):
            step()
    except InterruptedCommandError:
        return False
    except VaultcollabError:
        due = workplace.next_try_at(find_task(ctx, task.card.path), ctx.clock())
        ctx.journal.waking.postpone(reason._replace(not_before=due))
        return False
    return True


def _is_talk(ctx: Context, work: Errand) -> bool:
    """No brake is needed for that, as each run takes a message from the person."""
    return not work.task and any(awaits_a_reply(ctx, reason.path, reason.agent) for reason in work.notes)


def _capped_until(ctx: Context, agent: str, wake: Wake) -> float:
    now = ctx.clock()
    if until := ctx.journal.waking.capped_until(agent, wake.runs_per_hour, now):
        ctx.alert(
            "capped", once=f"capped:{agent}:{now // (24 * _HOUR)}", agent=agent, count=wake.runs_per_hour
        )
    return until


def _set_aside_what_it_knows(ctx: Context, chat: OpenChat, work: Errand) -> bool:
    """A chat is woken once for each thing. A task that it has left lying waits until the chat is closed."""
    journal = ctx.journal
    told = [
        reason
        for reason in work.notes
        if (note := journal.index.get(reason.path)) and was_told(ctx, reason.agent, chat.conversation, note)
    ]
    for reason in told:
        journal.waking.remove_reason(reason)
    if work.task and journal.events.has_come_up(_occasion(chat, work.task[0])):
        journal.waking.postpone(work.task[0]._replace(not_before=ctx.clock() + _LOOK_AT_A_LEFT_TASK))
        return True
    return bool(told)


def _occasion(chat: OpenChat, reason: WakeReason) -> str:
    return f"called:{chat.conversation}:{reason.path}:{reason.seq}"


def _call(ctx: Context, chat: OpenChat, work: Errand, stopping: threading.Event) -> None:
    """If the chat does not respond, the reasons stay for a run."""
    first = work.reasons[0]
    if chat.call(
        first.thread, work.task[1] if work.task else None, ctx.journal.index.get(first.path), stopping
    ):
        for reason in work.notes:
            ctx.journal.waking.remove_reason(reason)
        if work.task:
            ctx.journal.events.first_time(_occasion(chat, first), ctx.clock())


def _run(ctx: Context, agent: str, wake: Wake, work: Errand, stopping: threading.Event) -> None:
    waking = ctx.journal.waking
    for reason in work.reasons:  # beforehand, so that a run which takes the watcher down is counted
        waking.postpone(reason._replace(tries=reason.tries + 1, not_before=ctx.clock() + _FIRST_RETRY))
    run = Run(ctx, agent, work.reasons[0].thread, [reason.path for reason in work.notes], work.place)
    ending = run.perform(work.task[1] if work.task else None, stopping)
    with ctx.journal.transaction():
        for reason in work.reasons:
            is_task = work.task is not None and reason is work.task[0]
            if is_task and ending.finished:
                waking.remove_reason(reason)
            elif ending.how in _COST_NO_TRY or (is_task and ending.waits):
                waking.postpone(reason._replace(not_before=ctx.clock() + 1))
            elif is_task and ending.progressed:
                waking.postpone(reason._replace(tries=0))
            elif ending.failure is Failure.BLOCKED and is_stuck_on(ctx, agent, ending.summary):
                waking.postpone(reason._replace(not_before=ctx.clock() + _HOUR))  # or until that is answered
            elif ending.failure is Failure.BLOCKED or (is_task and ending.failure is Failure.IDLE):
                _give_up(ctx, reason, wake, ending.explanation)
            elif not is_task and ending.how is End.DONE:
                waking.remove_reason(reason)
            else:
                _try_later(ctx, reason, wake, ending.explanation)
        if ending.failure is Failure.IDLE and not work.task:
            _tell_of_unread_mail(ctx, work.notes[0], ending.explanation)


def _tell_of_unread_mail(ctx: Context, reason: WakeReason, summary: str) -> None:
    """Once a day, and without ringing: the agent may rightly have found nothing to do."""
    once, agent = f"no_tool:{reason.agent}:{ctx.clock() // (24 * _HOUR)}", reason.agent
    ctx.alert(
        "no_tool", reason.path, trace=reason.thread, urgent=False, once=once, agent=agent, reason=summary
    )


def _try_later(ctx: Context, reason: WakeReason, wake: Wake, summary: str) -> None:
    if reason.tries + 1 >= wake.tries:
        _give_up(ctx, reason, wake, summary)
        return
    pause = min(_FIRST_RETRY * 3**reason.tries, _HOUR)
    ctx.journal.waking.postpone(reason._replace(tries=reason.tries + 1, not_before=ctx.clock() + pause))


def _give_up(ctx: Context, reason: WakeReason, wake: Wake, summary: str) -> None:
    """A reason that has spent its tries stays, so that `resume` can give them back."""
    ctx.journal.waking.postpone(reason._replace(tries=wake.tries))
    current = ctx.journal.waking.reason(reason.agent, reason.path)  # a newer event may have renewed it
    if current and current.tries >= wake.tries:
        open_for_spent_tries(ctx, reason, summary)


def _choose(ctx: Context, agent: str, wake: Wake) -> Errand:
    """One task with its thread's notes, or else all notes for one place. Drops reasons that are answered."""
    journal, now = ctx.journal, ctx.clock()
    paused = journal.waking.pauses()
    tasks, notes, coming = [], [], set()
    for reason in journal.waking.reasons(agent):
        row = journal.index.get(reason.path)
        task = load_task(ctx, row) if row and row.role is Role.CARD else None
        due = (
            reason.thread not in paused
            and reason.tries < wake.tries
            and not now < reason.not_before <= now + _HOUR
        )
        if task and task.lacks_only_its_project:
            continue  # until the person has said which
        if task and task.status in (Status.OPEN, Status.CLAIMED) and task.is_for(agent):
            if due and _was_left_holding(ctx, task, agent):
                task = _take_back(ctx, task, "taken_back")
            is_ready = task.status is Status.OPEN and not (
                task.state.questions or waits_for_review(ctx, task, agent)
            )
            if due and is_ready and not blockers(ctx, task.fields.after):
                tasks.append((reason, task))
            elif not reason.tries and now < reason.not_before <= now + _FIRST_RETRY:
                coming.add(task.id)
        elif (
            not journal.reading.is_unread(reason.path, agent)
            or (task and _is_anothers_turn(task, agent))
            or (row and leaves_nothing_to_do(ctx, row, agent))
        ):
            journal.waking.remove_reason(reason)
        elif due:
            notes.append(reason)
    # An answer comes with its task, or the agent would start on it twice.
    early = {row.answer_path for row in journal.decisions.unread_answers(agent) if row.task in coming}
    is_kept_out = False
    for errand in _errands(ctx, agent, tasks, notes, early):
        if (errand.task and _needs_a_place(errand.task[1])) or is_free(ctx, errand.place.folder):
            return errand
        is_kept_out = True
    return Errand(None, [], own_workplace(ctx, agent), is_kept_out)


def _errands(
    ctx: Context, agent: str, tasks: list[tuple[WakeReason, Task]], notes: list[WakeReason], early: set[str]
) -> Iterator[Errand]:
    """The most pressing first. The person's words are not mixed with colleagues' notes of other threads."""
    threads = {reason.thread for reason, _ in tasks}
    free = [note for note in notes if note.path not in early and note.thread not in threads]
    for spoken in (note for note in free if awaits_a_reply(ctx, note.path, agent)):
        in_its_thread = [note for note in free if note.thread == spoken.thread]
        yield Errand(None, in_its_thread, _place_for_a_note(ctx, agent, spoken.path))
    for reason, task in sorted(tasks, key=lambda pair: pair[1].rank):
        row = row_of(task, ctx.config.agents, ctx.clock())
        if not waits_its_turn(ctx, row):
            in_its_thread = [note for note in notes if note.thread == reason.thread]
            yield Errand((reason, task), in_its_thread, place_of(ctx, row, agent))
    by_place: dict[Workplace, list[WakeReason]] = {}
    for note in (note for note in free if not awaits_a_reply(ctx, note.path, agent)):
        by_place.setdefault(_place_for_a_note(ctx, agent, note.path), []).append(note)
    yield from (Errand(None, its_notes, place) for place, its_notes in by_place.items())


def _place_for_a_note(ctx: Context, agent: str, path: str) -> Workplace:
    """One about work that the agent has in a project is read there, in the same conversation."""
    note = ctx.journal.index.get(path) if ctx.config.projects else None
    task = work_that_is_meant(ctx, agent, note) if note else None
    if task and (place := place_of(ctx, task, agent)).folder.is_dir():
        return place
    return own_workplace(ctx, agent)


def _was_left_holding(ctx: Context, task: Task, agent: str) -> bool:
    """Its answer has come, and whatever asked is gone: a killed run, or a chat that was closed."""
    lease = task.state.held
    if lease is None or lease.holder != agent or task.state.questions:
        return False
    is_answered = any(row.task == task.id for row in ctx.journal.decisions.unread_answers(agent))
    return is_answered and (lease.outwaited or bool(lease.terms.run))


def _take_back(ctx: Context, seen: Task, why: str) -> Task:
    with log.changing(ctx, seen.card.path) as task:
        if (lease := task.state.held) is None or lease != seen.state.held:
            return task
        data = Released(lease.token_hash, str(next(iter(task.state.waiting_for), "")), why)
        return log.append(ctx, task, EntryKind.RELEASED, lease.holder, ctx.say(f"note.run.{why}"), data)


def _is_anothers_turn(task: Task, agent: str) -> bool:
    """As opposed to a card that only mentions the agent, which is mail like any other."""
    return (
        task.status not in (Status.OPEN, Status.CLAIMED)
        or bool(task.state.steps)
        or task.fields.is_on_hold
        or task.timing.is_early
        or task.held_back is HeldBack.TIME
        or agent in (task.card.facts.sender, *task.state.handover.formers)
    )
