"""The watcher's loop. Its own timers are monotonic; what it shares with others is on the wall clock."""

import logging
import threading
import time
from collections.abc import Callable

from vaultcollab import signals
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.push.dispatch import gathered_at
from vaultcollab.scan.refresh import Progress
from vaultcollab.scan.stillness import settle
from vaultcollab.tasks.upkeep import tend
from vaultcollab.watch import generated, rounds
from vaultcollab.watch.listener import Listener
from vaultcollab.watch.reloading import Reloader
from vaultcollab.watch.workers import Workers

log = logging.getLogger(__name__)

_TICK = 1.0
_BUSY_TICK = 0.2  # just after something happened, as commands write to the journal unannounced
_IDLE_TICK = 2.0
_IDLE_AFTER = 15
_CLOCK_JUMP = 5
_RETRY_AFTER = 3
_TIDY_EVERY = 3600
_SHARE_OF_TIME = 10  # polling and generating each rest this many times as long as they took
_NEVER = float("inf")


class Watcher:
    def __init__(self, reloader: Reloader, report: rounds.Report, progress: Progress | None = None) -> None:
        self._reloader = reloader
        self._report = report
        self._progress = progress
        self._alarm = threading.Event()
        self._listener = Listener(self.ctx, self._alarm)
        self._workers = Workers(lambda: self.ctx)
        self._afresh = True
        self._scan_at = self._poll_at = self._beat_at = self._tidy_at = self._may_generate_at = 0.0
        self._looked_at = self._busy_until = self._checked_at = float("-inf")
        self._chores_at = _NEVER  # on the wall clock
        self._outdated = False
        self._writes = -1
        self._failure = ""
        self._clocks = self.ctx.clock(), time.monotonic()

    @property
    def ctx(self) -> Context:
        return self._reloader.ctx

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Returns when told to stop, or when the configuration names another space."""
        state = self.ctx.state
        try:
            while not should_stop() and self.ctx.state == state:
                self._alarm.clear()
                self.step()
                self._alarm.wait(self._rest())
        finally:
            signals.stop_beating(str(state))
            self.close()

    def close(self) -> None:
        self._workers.close()
        self._listener.close()

    def _rest(self) -> float:
        now = time.monotonic()
        idle = now > self._busy_until + _IDLE_AFTER and not self._listener.polling
        waits = (
            _BUSY_TICK if now < self._busy_until else _IDLE_TICK if idle else _TICK,
            self._scan_at - now,
            max(self._chores_at - self.ctx.clock(), _BUSY_TICK if self._failure else 0),
            self._may_generate_at - now if self._outdated else _NEVER,
        )
        return max(min(waits), 0.01)

    def step(self) -> None:
        failures: list[VaultcollabError] = []
        state = self.ctx.state
        with rounds.surviving(self.ctx, failures):
            self._check_surroundings()
        if self.ctx.state != state:
            return
        periodic = busy = time.monotonic() >= self._scan_at
        with rounds.surviving(self.ctx, failures):
            busy = self._scan(periodic)
        with rounds.surviving(self.ctx, failures):
            writes, self._writes = self._writes, self.ctx.journal.outside_writes()
            if busy or writes != self._writes or self.ctx.clock() >= self._chores_at:
                self._do_chores()
        if periodic or (self._outdated and time.monotonic() >= self._may_generate_at):
            with rounds.surviving(self.ctx, failures):
                self._generate(periodic)
        self._account(next(iter(failures), None), periodic)

    def _check_surroundings(self) -> None:
        now = time.monotonic()
        if now < self._checked_at + _TICK / 2:
            return
        self._checked_at = now
        (wall, monotonic), self._clocks = self._clocks, (self.ctx.clock(), now)
        slept_or_jumped = (
            abs(self._clocks[0] - wall - (now - monotonic)) > _CLOCK_JUMP or now - monotonic > 60
        )
        if self._reloader.reload() or slept_or_jumped:
            self._listener.close()
            self._listener = Listener(self.ctx, self._alarm)
            self._scan_at = 0
        if self.ctx.journal.database.follow_file():
            self._scan_at = 0
        self._listener.heal()

    def _scan(self, periodic: bool) -> bool:
        """Returns whether there is something to follow up."""
        ctx, listener = self.ctx, self._listener
        asked, paths = listener.take()
        started = time.monotonic()
        polled = listener.polling and started >= self._poll_at and not self._failure
        if asked or periodic or polled:
            if self._afresh:
                ctx.journal.check_integrity()
                for agent in ctx.config.agents:  # a killed watcher may have recorded news unannounced
                    signals.announce_news(str(ctx.state), agent)
            only = None if periodic or polled else paths
            result = rounds.scan(ctx, only, afresh=self._afresh, logged=periodic, progress=self._progress)
            if result.changed and not asked and not self._afresh:
                listener.expect_event(since=self._looked_at)
            self._afresh, self._progress, self._looked_at = False, None, started
            self._poll_at = time.monotonic() + _SHARE_OF_TIME * (time.monotonic() - started)
            asked = asked or bool(result.changed)
        # Only while scans succeed: a hook that sees the heartbeat does not look for itself.
        if started >= self._beat_at and not self._failure:
            signals.beat(str(ctx.state))
            self._beat_at = started + signals.BEAT_EVERY
        return asked or periodic

    def _do_chores(self) -> None:
        ctx = self.ctx
        self._chores_at, self._outdated, self._busy_until = _NEVER, True, time.monotonic() + 2
        try:
            self._chores_by(settle(ctx))
        finally:  # an alert about a failing scan must still go out
            span = ctx.journal.events.waiting_span()
            if span and gathered_at(*span, ctx.clock()) <= ctx.clock():
                rounds.hand_over(ctx, self._report)
            elif span:
                self._chores_by(gathered_at(*span, ctx.clock()))
            self._workers.nudge()

    def _chores_by(self, moment: float | None) -> None:
        self._chores_at = min(self._chores_at, _NEVER if moment is None else moment)

    def _generate(self, periodic: bool) -> None:
        """All that grows with the size of the space, and so is not done for every event."""
        ctx, started = self.ctx, time.monotonic()
        self._outdated, self._may_generate_at = False, started + _BUSY_TICK
        if ctx.journal.get("missing"):
            return
        if started >= self._tidy_at:
            self._tidy_at = started + _TIDY_EVERY
            rounds.tidy(ctx)
        if ctx.config.primary:
            self._chores_by(tend(ctx))
        if span := ctx.journal.events.waiting_span():
            self._chores_by(gathered_at(*span, ctx.clock()))
        generated.write_overview(ctx)
        if generated.write_state(ctx, even_if_same=periodic):
            self._listener.expect_event(since=started)  # our own write is the probe
        self._may_generate_at += _SHARE_OF_TIME * min(time.monotonic() - started, 0.5)

    def _account(self, failure: VaultcollabError | None, periodic: bool) -> None:
        """Any failure brings the periodic scan forward, and it is the periodic scans that are counted."""
        ctx, now = self.ctx, time.monotonic()
        if periodic:
            self._scan_at = now + ctx.config.scan_every
        if failure:
            self._scan_at = min(self._scan_at, now + _RETRY_AFTER)
            if str(failure) != self._failure:
                log.error("%s", failure, exc_info=failure)
        if periodic:
            uncounted: list[VaultcollabError] = []
            with rounds.surviving(ctx, uncounted):
                if rounds.count_failure(ctx, failure):
                    self._chores_by(ctx.clock())
            if uncounted and not failure:
                log.error("%s", uncounted[0], exc_info=uncounted[0])
        if failure or periodic:
            self._failure = str(failure or "")
