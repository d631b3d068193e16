"""Pausing agents, and lifting a pause, a rest or a brake."""

from collections.abc import Sequence
from dataclasses import dataclass

from vaultcollab.agents.open_chat import latest_open_chat
from vaultcollab.attention.rests import end_rest
from vaultcollab.format.names import match_name
from vaultcollab.scan.lookup import find_note, find_paths
from vaultcollab.scan.scanner import refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.ledger import write_pauses


@dataclass(frozen=True)
class Paused:
    agents: list[str]
    not_woken: list[str]  # those of them that the watcher does not start anyway
    in_a_chat: list[str]  # and those with an open chat, which can only be asked to stop


@dataclass(frozen=True)
class Resumed:
    notes: list[str]
    agents: list[str]


def pause(ctx: Context, agents: Sequence[str]) -> Paused:
    """A run sees it within a moment, and ends."""
    ctx.require_state()
    write_pauses(ctx, agents, paused=True)
    refresh(ctx, ())
    not_woken = [agent for agent in agents if ctx.config.primary and agent not in ctx.config.wake]
    in_a_chat = [agent for agent in agents if agent in ctx.config.wake and latest_open_chat(ctx, agent)]
    return Paused(list(agents), not_woken, in_a_chat)


def resume(ctx: Context, name: str) -> Resumed:
    """`name` is an agent's or a note's, or else both; without one, everything goes on."""
    ctx.require_state()
    if not name:
        return Resumed(_resume_threads(ctx, None), resume_agents(ctx, ctx.config.agents))
    agent = match_name(name, ctx.config.agents)
    agents = resume_agents(ctx, [agent]) if agent else []
    if agent and len(find_paths(ctx, name)) != 1:
        return Resumed([], agents)
    return Resumed(_resume_threads(ctx, find_note(ctx, name)), agents)


def resume_agents(ctx: Context, agents: Sequence[str]) -> list[str]:
    """Returns those that were paused or resting."""
    rested = [agent for agent in agents if end_rest(ctx, agent)]
    if paused := [agent for agent in agents if agent in ctx.journal.waking.paused_agents()]:
        write_pauses(ctx, paused, paused=False)
        refresh(ctx, ())
    return list(dict.fromkeys([*paused, *rested]))


def _resume_threads(ctx: Context, note: NoteRow | None) -> list[str]:
    """Lift the pause on the note's thread, or on all, and give back spent tries. Returns their notes."""
    waking = ctx.journal.waking
    with ctx.journal.transaction():
        thread = waking.thread_of(note.trace) if note else None
        lifted = {
            t: path for t, path in waking.pauses().items() if note is None or t == thread or path == note.path
        }
        for paused in lifted:
            waking.resume(paused)
        return sorted({*lifted.values(), *waking.reset_tries(note.path if note else None)})
