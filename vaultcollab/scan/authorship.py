"""Which agent may have made an edit. A file does not say who has changed it."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.waking import Span

_BEFORE_A_REPORT = 60  # seconds; a hook hears of a tool call only when that has ended
_AFTER_A_REPORT = 10
_WAIT_LASTS = 6  # seconds past the last sign of life, as a process that is killed ends no wait


class Activity(NamedTuple):
    """What agents were doing while a note was edited."""

    runs: Sequence[Span] = ()
    waits: Sequence[Span] = ()  # in which an agent was blocked in `ask`
    tool_calls: Sequence[Span] = ()  # that named the note

    def suspect_at(self, moment: float) -> str:
        """The agent that makes an edit at that moment doubtful, if any. Pure."""
        blocked = {wait.agent for wait in self.waits if wait.holds(moment)}
        at_work = [*self.tool_calls, *(run for run in self.runs if run.agent not in blocked)]
        return next((span.agent for span in at_work if span.holds(moment)), "")


def on_our_clock(ctx: Context, file_time: float) -> float:
    """Never in the future, where another machine's clock may have put it."""
    age = max(time.time() - file_time, 0)
    return ctx.clock() - age


def activity_around(ctx: Context, path: str, parties: Collection[str], since: float) -> Activity:
    """Without parties, every agent's runs count."""
    waking = ctx.journal.waking
    runs = (run for run in waking.runs_since(since) if run.agent in parties or not parties)
    reports = [
        (agent, on_our_clock(ctx, moment))
        for agent in ctx.config.agents
        for moment in signals.tool_calls_naming(str(ctx.state), agent, path)
    ]
    return Activity(
        [Span(run.agent, run.started, run.ended or math.inf) for run in runs],
        waking.waits_since(since),
        [Span(agent, at - _BEFORE_A_REPORT, at + _AFTER_A_REPORT) for agent, at in reports],
    )


class Wait:
    """An agent that is blocked in `ask` edits nothing, so the person can answer in the note."""

    def __init__(self, ctx: Context, agent: str) -> None:
        self._ctx = ctx
        self._span = Span(agent, ctx.clock(), 0)

    def keep_up(self) -> None:
        if self._span.end < self._ctx.clock() + _WAIT_LASTS / 2:
            self.end_at(self._ctx.clock() + _WAIT_LASTS)

    def end_at(self, moment: float) -> None:
        self._span = self._span._replace(end=moment)
        self._ctx.journal.waking.put_wait(self._span)


@contextmanager
def waiting(ctx: Context, agent: str) -> Iterator[Wait]:
    (wait := Wait(ctx, agent)).keep_up()
    try:
        yield wait
    finally:
        wait.end_at(ctx.clock())
