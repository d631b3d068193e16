"""From settled events to reasons for waking an agent, and the pause that holds them back."""

from collections.abc import Sequence
from dataclasses import dataclass

from vaultcollab.agents import brake
from vaultcollab.context import Context
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.waking import Call
from vaultcollab.notes.names import USER
from vaultcollab.scan.audience import participants
from vaultcollab.tasks.catalog import load_task
from vaultcollab.tasks.plan import next_agents
from vaultcollab.vault.layout import card_of

_MESSAGES = ("new", "edited", "posted", "moved")
_REOPENING = ("released", "expired")
_PROGRESS = (
    *(*_REOPENING, "step_done", "submitted", "accepted", "rejected", "cancelled"),
    *("verdict", "signed", "declined", "stale"),
)
_AFTER_A_RUN = 60  # some hosts act only after their command has returned


@dataclass(frozen=True)
class Resumed:
    notes: list[str]


def note_calls(ctx: Context, events: Sequence[EventRow]) -> None:
    """Call in the transaction that took the events."""
    for event in events if ctx.config.wake else ():
        row = ctx.journal.index.get(event.path)
        if row is None or event.kind == "alert":
            continue
        thread = _follow_thread(ctx, event, row)
        if row.role == "log":
            _calls_from_log(ctx, event, row, thread)
        elif event.kind in _MESSAGES:
            _calls_from_note(ctx, event, row, thread)


def _calls_from_note(ctx: Context, event: EventRow, row: NoteRow, thread: str) -> None:
    waking, place = ctx.journal.waking, ctx.layout.place(row.path)
    named = {*event.detail.get("named", ()), place.owner if place and place.target == "letters" else ""}
    for agent, wake in ctx.config.wake.items():
        waiting = any(call.path == event.detail.get("origin") for call in waking.calls(agent))
        called = agent in named or (wake.when == "anything" and event.kind != "moved") or waiting
        if called and ctx.journal.reading.is_unread(row.path, agent):
            waking.put_call(Call(agent, row.path, thread, 0, 0, event.seq))


def _calls_from_log(ctx: Context, event: EventRow, log: NoteRow, thread: str) -> None:
    waking, card = ctx.journal.waking, ctx.journal.index.get(card_of(log.path))
    if card is None or event.kind not in (*_PROGRESS, "planned"):
        return
    following = next_agents(load_task(ctx, card).state.steps)
    for agent, wake in ctx.config.wake.items():
        if agent == event.actor:
            continue
        addressed = agent in card.facts.to or (wake.when == "anything" and card.facts.for_everyone)
        # A task that comes back keeps its count of tries; a step that has become ready starts anew.
        known = any(call.path == card.path for call in waking.calls(agent))
        if (event.kind in ("planned", "step_done") and agent in following) or (
            event.kind in _REOPENING and (addressed or agent in following) and not known
        ):
            waking.put_call(Call(agent, card.path, thread, 0, 0, event.seq))
        concerned = agent in (*card.facts.to, card.facts.sender, *participants(log.facts))
        if event.kind in _PROGRESS and (concerned or wake.when == "anything"):
            waking.put_call(Call(agent, log.path, thread, 0, 0, event.seq))


def _follow_thread(ctx: Context, event: EventRow, row: NoteRow) -> str:
    """What an agent writes while it is awake continues the thread that woke it, whatever its trace."""
    waking = ctx.journal.waking
    runs = waking.runs_since(event.at - (_AFTER_A_RUN if event.actor else 0))
    runs = [run for run in runs if run.started <= event.at and event.actor in ("", run.agent)]
    is_message = row.role in ("note", "attachment") and event.kind in _MESSAGES and event.kind != "moved"
    thread = runs[-1].thread if runs and is_message else waking.thread_of(event.trace) or event.trace
    by_person = event.actor == USER or not (event.actor or runs)
    if by_person:
        waking.resume(thread)
    said = brake.gist(event.excerpt or event.title) if is_message and not by_person else ""
    waking.add_utterance(event.seq, thread, event.trace, said, event.at)
    looping = said and runs and brake.is_looping(waking.utterances(thread, brake.REMEMBERED))
    if looping and waking.pause(thread, row.path):
        ctx.alert("paused", row.path, trace=event.trace)
    return thread


def resume(ctx: Context, note: NoteRow | None) -> Resumed:
    """Lift the pause on the note's thread, or on all, and give back spent tries."""
    waking = ctx.journal.waking
    ctx.require_state()
    with ctx.journal.transaction():
        thread = waking.thread_of(note.trace) if note else None
        lifted = {
            t: path for t, path in waking.pauses().items() if note is None or t == thread or path == note.path
        }
        for paused in lifted:
            waking.resume(paused)
        return Resumed(sorted({*lifted.values(), *waking.forgive(note.path if note else None)}))
