"""Running jobs when they are due. A job answers on the space's clock, and the timers are monotonic."""

import time
from collections.abc import Callable, Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.store.context import Context

RETRY_AFTER = 3.0
_NEVER = float("inf")
_SHARE_OF_TIME = 10
_LONGEST_REST = 5

Work = Callable[[Context], float | None]  # returns when it is next due; None: only when prompted


class Prompt(Flag):
    """What makes a job due before its time."""

    NONE = 0
    TURN = auto()  # the loop has woken, for whatever reason
    CHANGE = auto()  # the journal has changed
    FULL_SCAN = auto()  # one has been tried
    UPSET = auto()  # anything may have been missed


class Job(NamedTuple):
    work: Work
    prompted_by: Prompt = Prompt.NONE
    rest: float = 0  # after a run, a prompt waits this long, and ten times as long as the run took


def attempt(work: Work, ctx: Context) -> float | VaultcollabError | None:
    """One job that fails stops neither the others nor the watcher."""
    try:
        return work(ctx)
    except Exception as error:  # noqa: BLE001
        return explain(error, ctx.config.language)


class Schedule:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._due_at = dict.fromkeys(jobs, -_NEVER)
        self._rested_at = dict.fromkeys(jobs, -_NEVER)
        self._failures: dict[Job, VaultcollabError] = {}

    @property
    def failure(self) -> VaultcollabError | None:
        """Of a job that has not succeeded since."""
        return next(iter(self._failures.values()), None)

    def prompt(self, prompt: Prompt) -> None:
        for job, due_at in self._due_at.items():
            if job.prompted_by & prompt or prompt is Prompt.UPSET:
                self._due_at[job] = min(due_at, self._rested_at[job])

    def bring_forward(self, job: Job, seconds: float) -> None:
        self._due_at[job] = min(self._due_at[job], time.monotonic() + seconds)

    def due(self) -> Iterator[Job]:
        """In their order, so that a job can prompt a later one in the same turn."""
        return (job for job in self._due_at if self._due_at[job] <= time.monotonic())

    def run(self, job: Job, ctx: Context) -> None:
        began = time.monotonic()
        self._failures.pop(job, None)
        answer = attempt(job.work, ctx)
        now = time.monotonic()
        if isinstance(answer, VaultcollabError):
            self._failures[job] = answer
            self._due_at[job] = now + RETRY_AFTER
        else:
            self._due_at[job] = _NEVER if answer is None else now + answer - ctx.clock()
        if job.rest:
            self._rested_at[job] = now + job.rest + min(_SHARE_OF_TIME * (now - began), _LONGEST_REST)

    def seconds_to_next(self) -> float:
        return min(self._due_at.values()) - time.monotonic()
