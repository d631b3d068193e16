"""From settled events to reasons for waking an agent, and pausing a thread that goes round in circles."""

import logging
import unicodedata
from collections.abc import Iterator, Sequence

from vaultcollab.attention.kinds.brakes import open_for_loop
from vaultcollab.attention.turns import is_backlog
from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.model import Target, WakeWhen
from vaultcollab.format.entries.kinds import EntryKind, Wakes
from vaultcollab.format.names import USER
from vaultcollab.scan.inboxes import participants
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import ChangeKind, FileChange, NewEntry
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.journal.waking import WakeReason
from vaultcollab.store.vault.layout import Role, card_of
from vaultcollab.work.tasks.plan import next_agents
from vaultcollab.work.tasks.state import Handover
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import find_task, load_task

logger = logging.getLogger(__name__)

_AFTER_A_RUN = 60  # some hosts act only after their command has returned

REMEMBERED = 16
_IN_A_ROW = 4
_SAID_BEFORE = 0.8
_ON_THE_WAY = (EntryKind.VERDICT, EntryKind.CONCLUDED, EntryKind.OFFERED, EntryKind.SIGNED)


def note_reasons(ctx: Context, events: Sequence[EventRow]) -> None:
    """Call in the transaction that took the events."""
    if not ctx.config.wake:
        return
    for event in events:
        try:
            _note_reasons_in(ctx, event)
        except VaultcollabError:
            raise  # the journal has failed, and all of them are tried again
        except Exception:  # one bad event must not hold back the pushes that are handed over with it
            logger.exception("%s", ctx.say("cli.wakes_nobody", number=event.seq))


def note_earlier_tasks(ctx: Context, agent: str) -> None:
    """Once: those that it was given before it could be woken, or before the journal was lost."""
    journal, key = ctx.journal, f"first waking:{agent}"
    if journal.events.has_come_up(key):
        return
    with journal.transaction():
        journal.events.first_time(key, ctx.clock())
        if any(run.agent == agent for run in journal.waking.runs_since(0)):
            return
        for task in current_tasks(ctx).addressed_and_open(since=0):
            is_known = journal.waking.has_reason(agent, task.path) or journal.events.undispatched_at(
                task.path
            )
            if agent in task.to and agent in task.takers and not (is_known or is_backlog(ctx, task)):
                seq = journal.events.latest_seq()
                journal.waking.put_reason(WakeReason(agent, task.path, task.trace, 0, 0, seq))


def _note_reasons_in(ctx: Context, event: EventRow) -> None:
    row = ctx.journal.index.get(event.path)
    if row is None or not isinstance(what := event.what, FileChange | NewEntry):
        return
    thread = _follow_thread(ctx, event, row)
    if row.role is not Role.LOG:
        woken = _woken_by_note(ctx, what, row)
    elif isinstance(what, NewEntry) and what.kind.traits.wakes is Wakes.REMINDED:
        woken = _woken_by_reminder(ctx, what.holder or "", row)
    elif isinstance(what, NewEntry):
        wakes = Wakes.NOBODY if what.number or _goes_on_by_itself(ctx, what, row) else what.kind.traits.wakes
        woken = _woken_by_entry(ctx, wakes & Wakes.TAKERS if what.result else wakes, event.actor, row)
    else:
        return
    for agent, path in woken:
        ctx.journal.waking.put_reason(WakeReason(agent, path, thread, 0, 0, event.seq))


def _goes_on_by_itself(ctx: Context, entry: NewEntry, log: NoteRow) -> bool:
    """Like one that waits for an answer, a task on its way through a project's pipeline is no news."""
    if entry.kind is EntryKind.SUBMITTED:
        return bool(entry.project)
    task = task_named(ctx, card_of(log.path)) if entry.kind in _ON_THE_WAY else None
    if task and task.is_review:
        task = task_named(ctx, task.about) if entry.project else None
        return task is not None and task.status is Status.SUBMITTED
    return task is not None and bool(task.offered)


def _woken_by_note(ctx: Context, what: FileChange | NewEntry, row: NoteRow) -> Iterator[tuple[str, str]]:
    """Each agent, with the note that it is woken for."""
    if what.kind is ChangeKind.DELETED:
        return
    place = ctx.layout.place(row.path)
    named = {*what.named, place.owner if place and place.target is Target.LETTERS else ""}
    # The person adds to an answer. An unclear one waits until it is mended.
    if what.kind is ChangeKind.EDITED:
        named.update(
            each.agent for each in ctx.journal.decisions.at(row.path) if each.is_final and not each.part
        )
    for agent, wake in ctx.config.wake.items():
        waiting = isinstance(what, FileChange) and ctx.journal.waking.has_reason(agent, what.origin)
        hears_all = wake.when is WakeWhen.ANYTHING and what.kind is not ChangeKind.MOVED
        if (agent in named or hears_all or waiting) and ctx.journal.reading.is_unread(row.path, agent):
            yield agent, row.path


def _woken_by_entry(ctx: Context, wakes: Wakes, author: str, log: NoteRow) -> Iterator[tuple[str, str]]:
    card = ctx.journal.index.get(card_of(log.path))
    if card is None or not wakes:
        return
    task = load_task(ctx, card)
    card, following = task.card, next_agents(task.state.steps)
    with_a_part = participants(ctx, log.path) - task.state.handover.formers
    concerned = {*card.facts.to, card.facts.sender, *with_a_part}
    for agent, wake in ctx.config.wake.items():
        if Wakes.ASSIGNEES in wakes and agent in card.facts.to:
            yield agent, card.path
        if agent == author:
            continue
        hears_all = wake.when is WakeWhen.ANYTHING
        may_take = agent in (*card.facts.to, *following) or (hears_all and card.facts.for_everyone)
        # A task that comes back keeps its count of tries; a step that has become ready starts anew.
        comes_back = (
            Wakes.TAKERS in wakes and may_take and not ctx.journal.waking.has_reason(agent, card.path)
        )
        if comes_back or (Wakes.NEXT in wakes and agent in following):
            yield agent, card.path
        is_the_requester = Wakes.REQUESTER in wakes and agent == card.facts.sender
        if is_the_requester or (Wakes.CONCERNED in wakes and (agent in concerned or hears_all)):
            yield agent, log.path


def _woken_by_reminder(ctx: Context, agent: str, log: NoteRow) -> Iterator[tuple[str, str]]:
    """For the task itself, if it is the agent's to take."""
    task = task_named(ctx, card_of(log.path))
    handover = find_task(ctx, task.path).state.handover if task else Handover()
    for each in handover.assignees if agent in handover.formers else [agent]:
        if each in ctx.config.wake:
            yield each, task.path if task and each in task.takers else log.path


def _follow_thread(ctx: Context, event: EventRow, row: NoteRow) -> str:
    """What an agent writes while it is awake continues the thread that woke it, whatever its trace."""
    waking = ctx.journal.waking
    runs = waking.runs_since(event.at - (_AFTER_A_RUN if event.actor else 0))
    runs = [run for run in runs if run.started <= event.at and event.actor in ("", run.agent)]
    is_message = row.role in (Role.NOTE, Role.ATTACHMENT) and event.change not in (
        ChangeKind.MOVED,
        ChangeKind.DELETED,
    )
    thread = runs[-1].thread if runs and is_message else waking.thread_of(event.trace) or event.trace
    by_person = event.actor == USER or not (event.actor or runs)
    if by_person:
        waking.resume(thread)
    said = gist(event.excerpt or event.title) if is_message and not by_person else ""
    waking.add_utterance(event.seq, thread, event.trace, said, event.at)
    looping = said and runs and is_looping(waking.utterances(thread, REMEMBERED))
    if looping and waking.pause(thread, row.path):
        open_for_loop(ctx, thread, row.path)
    return thread


def gist(text: str) -> str:
    """Letters only, so that a counter or a timestamp does not make an echo new."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text).casefold())) or "?"


def is_looping(gists: Sequence[str]) -> bool:
    """Whether each of the latest messages says almost nothing that the thread had not said."""
    heard: set[str] = set()
    echoes = 0
    for grams in map(_grams, gists):
        echoes = echoes + 1 if len(grams & heard) >= _SAID_BEFORE * len(grams) else 0
        heard |= grams
    return echoes >= _IN_A_ROW


def _grams(text: str) -> set[str]:
    size = 4 if text.isascii() else 2  # about a word's worth
    return {text[start : start + size] for start in range(max(len(text) - size + 1, 1))}
