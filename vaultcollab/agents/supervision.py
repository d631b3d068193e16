"""Watching over a run's process: its lease, its progress, and when it has to end."""

import logging
import threading
import time
from collections.abc import Callable
from enum import StrEnum

from vaultcollab.agents.hosts.events import Progress
from vaultcollab.agents.launch import HostProcess
from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, Typed
from vaultcollab.store.journal.waking import RunProgress, RunRow
from vaultcollab.work.tasks import leases
from vaultcollab.work.tasks.task import find_task

logger = logging.getLogger(__name__)

_LOOK_EVERY = 0.25
_SHOWN_AT_MOST_EVERY = 5  # seconds; each time, the overview is written and synced
_SHOWN_AT_LEAST_EVERY = 60
_TIME_TO_END = 60  # a stubborn process, and to save its work
_LONGEST_SUBJECT = 50


class End(StrEnum):
    """How a run ended."""

    DONE = "done"
    FAILED = "failed"
    TIMEOUT = "timeout"
    LEASE_LOST = "lease_lost"
    HANDED_OVER = "handed_over"
    SHUTDOWN = "shutdown"
    PAUSED = "paused"
    NOT_STARTED = "not_started"
    TAKEN = "taken"  # another agent claimed its task, or its folder, first
    ASLEEP = "asleep"  # its host waited for its model in silence
    LIMIT = "limit"
    OVERLOAD = "overload"


class Supervisor:
    def __init__(self, ctx: Context, run: RunRow, mask: Callable[[str], str]) -> None:
        self._ctx, self._run, self._mask = ctx, run, mask
        self._wake = ctx.config.wake[run.agent]
        self._renew_every = min(60, self._wake.lease / 3)
        self._shown_at = float("-inf")
        self._shown: Progress | None = None
        self._progress = run.progress

    def watch(self, process: HostProcess, stopping: threading.Event) -> tuple[End, int | None]:
        """Until it has ended, with all that it started. Returns how, and its exit status if it has one."""
        said, started = process.transcript, time.monotonic()
        signs, heard_at = 0, started
        try:
            while (status := process.child.wait(min(_LOOK_EVERY, self._renew_every))) is None:
                now = time.monotonic()
                if signs != said.signs_of_life:
                    signs, heard_at = said.signs_of_life, now
                if stopping.is_set():
                    return End.SHUTDOWN, None
                if self._run.agent in self._ctx.journal.waking.paused_agents():
                    return End.PAUSED, None
                if now - heard_at > said.patience:
                    return (End.FAILED if said.error else End.DONE) if said.has_ended else End.ASLEEP, None
                if now - started > self._wake.timeout:
                    return End.TIMEOUT, None
                if loss := self._keep_lease(self._wake.lease - self._renew_every):
                    return loss, None
                self._show(said.progress, now)
            return End.FAILED if status else End.DONE, status
        finally:
            self._keep_lease(_TIME_TO_END)
            process.end()

    def _show(self, latest: Progress | None, now: float) -> None:
        is_news = latest is not self._shown
        is_the_first = is_news and self._shown is None
        pause = 0 if is_the_first else _SHOWN_AT_MOST_EVERY if is_news else _SHOWN_AT_LEAST_EVERY
        if now - self._shown_at < pause:
            return
        moment = self._ctx.clock()
        if latest and is_news:
            subject = one_line(self._mask(latest.subject[:4000]).strip().partition("\n")[0], _LONGEST_SUBJECT)
            self._progress = RunProgress(latest.activity, subject, moment)
        self._ctx.journal.waking.set_progress(self._run.id, self._progress._replace(seen_at=moment))
        self._shown, self._shown_at = latest, now

    def _keep_lease(self, at_least: float) -> End | None:
        """For so many seconds more. Returns how it was lost. One that has let go by itself may run on."""
        if not (token := self._run.token):
            return None
        try:
            task = find_task(self._ctx, self._run.claimed)
            lease = task.state.held if leases.holds(task, token) else None
            if lease and lease.expires < self._ctx.clock() + at_least:
                leases.renew(self._ctx, task.id, token, None)
        except UsageError:
            return End.LEASE_LOST  # the card is gone
        except (VaultcollabError, OSError) as error:
            logger.warning("%s: %s", self._run.claimed, error)
            return None  # the next look tells whether the lease is lost
        state = task.state
        lost = {lease.token_hash for lease in (*state.lapsed, *state.rivals)} | state.revoked
        if leases.token_hash(token) in lost and self._run.agent in state.handover.formers:
            return End.HANDED_OVER
        is_stopped = task.status is Status.CANCELLED or task.typed is Typed.HOLD
        return End.LEASE_LOST if is_stopped or leases.token_hash(token) in lost else None
