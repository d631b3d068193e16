"""The watcher: its scans, a list of jobs, and a loop that runs those that are due."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Collection
from functools import partial

from vaultcollab.scan.scanner import Progress, Scan, Trust, refresh
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.watcher import jobs, schedule
from vaultcollab.watcher.file_events import Listener
from vaultcollab.watcher.jobs import log_scan, return_memory
from vaultcollab.watcher.schedule import Job, Prompt, Schedule
from vaultcollab.watcher.state_file import StateFile
from vaultcollab.watcher.surroundings import ClockWatch, JournalWatch, Reloader
from vaultcollab.watcher.workers import Workers

_POLL_EVERY = 1.0
_SHARE_OF_TIME = 10  # polling rests this many times as long as it took
_STAMPS_CAN_HIDE_AN_EDIT = sys.platform == "win32"  # which gives no time of the last change
_SHARE_FOR_HASHES = 100

logger = logging.getLogger(__name__)


class Scanner:
    def __init__(self, ctx: Context, alarm: threading.Event, progress: Progress | None) -> None:
        self.listener = Listener(ctx, alarm)
        self._alarm = alarm
        self._progress = progress
        self._has_scanned = False
        self._poll_at = self._hash_at = 0.0

    def listen_anew(self, ctx: Context) -> None:
        self.listener.close()
        self.listener = Listener(ctx, self._alarm)

    def scan_all(self, ctx: Context) -> float:
        self.listener.take()
        log_scan(ctx, self._periodic_scan(ctx) if self._has_scanned else self._first_scan(ctx))
        return ctx.clock() + ctx.config.scan_every

    def follow_events(self, ctx: Context) -> float | None:
        asked, paths = self.listener.take()
        polls = self.listener.polling and time.monotonic() >= self._poll_at
        if not self._has_scanned:
            return None  # the first scan has failed, and is tried again
        if asked or polls:
            scan = self._scan(ctx, None if polls else paths)
            if scan.changed:
                log_scan(ctx, scan)
        return ctx.clock() + self._poll_at - time.monotonic() if self.listener.polling else None

    def _first_scan(self, ctx: Context) -> Scan:
        ctx.journal.check_integrity()
        for agent in ctx.config.agents:  # a killed watcher may have recorded news unannounced
            signals.announce_news(str(ctx.state), agent)
        scan = refresh(ctx, trust=Trust.HASHES, progress=self._progress)
        self._has_scanned = True
        self.listener.compare_with_scan([])  # nobody was listening for what it has found
        return scan

    def _periodic_scan(self, ctx: Context) -> Scan:
        began = time.monotonic()
        if not _STAMPS_CAN_HIDE_AN_EDIT or began < self._hash_at:
            return self._scan(ctx, None)
        scan = self._scan(ctx, None, Trust.HASHES)
        self._hash_at = began + _SHARE_FOR_HASHES * (time.monotonic() - began)
        return scan

    def _scan(self, ctx: Context, only: Collection[str] | None, trust: Trust = Trust.STAMPS) -> Scan:
        began = time.monotonic()
        try:
            scan = refresh(ctx, only, trust=trust)
        finally:
            now = time.monotonic()
            self._poll_at = now + max(_SHARE_OF_TIME * (now - began), _POLL_EVERY)
        if only is None:
            self.listener.compare_with_scan(scan.changed)
        return scan


class Watcher:
    def __init__(self, reloader: Reloader, report: jobs.Report, progress: Progress | None = None) -> None:
        self._reloader = reloader
        self._state = self.ctx.state
        self._alarm = threading.Event()
        self._clock = ClockWatch(self.ctx.clock)
        self._journal = JournalWatch()
        self._scanner = Scanner(self.ctx, self._alarm, progress)
        self._workers = Workers(lambda: self.ctx)
        self._logged_failure = ""
        self._full_scan = Job(self._scan_all)
        self._schedule = Schedule(
            [
                Job(self._check_surroundings, Prompt.TURN, rest=0.5),
                self._full_scan,
                Job(self._scanner.follow_events, Prompt.TURN),
                Job(self._beat, Prompt.FULL_SCAN),
                *jobs.catching_up(),
                Job(partial(jobs.hand_over_when_gathered, report=report), Prompt.CHANGE),
                Job(self._workers.nudge, Prompt.CHANGE),
                *jobs.housekeeping(StateFile(after_writing=self._expect_an_event)),
                Job(return_memory, Prompt.CHANGE, rest=0.5),
                Job(self._count_failure, Prompt.FULL_SCAN),
                Job(self._notice_changes, Prompt.TURN),
            ]
        )

    @property
    def ctx(self) -> Context:
        return self._reloader.ctx

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Returns when told to stop, or when the configuration names another space."""
        try:
            while not should_stop() and self.ctx.state == self._state:
                self._alarm.clear()
                self.step()
                self._alarm.wait(max(self._schedule.seconds_to_next(), 0.005))
        finally:
            signals.stop_beating(str(self._state))
            self.close()

    def close(self) -> None:
        self._workers.close()
        self._scanner.listener.close()

    def step(self) -> None:
        self._schedule.prompt(Prompt.TURN)
        for job in self._schedule.due():
            if self.ctx.state == self._state:
                self._schedule.run(job, self.ctx)
        if failure := self._schedule.failure:  # it is the full scans that count failures
            self._schedule.bring_forward(self._full_scan, schedule.RETRY_AFTER)
            if str(failure) != self._logged_failure:
                logger.error("%s", failure, exc_info=failure)
        self._logged_failure = str(failure or "")

    def _check_surroundings(self, ctx: Context) -> None:
        jumped, reloaded = self._clock.has_jumped(), self._reloader.reload()
        if jumped or reloaded:
            self._scanner.listen_anew(self.ctx)
        if self.ctx.journal.database.follow_file() or jumped or reloaded:
            self._schedule.prompt(Prompt.UPSET)
        self._scanner.listener.heal()

    def _scan_all(self, ctx: Context) -> float:
        self._schedule.prompt(Prompt.FULL_SCAN | Prompt.CHANGE)  # even if it fails: that must be told
        return self._scanner.scan_all(ctx)

    def _beat(self, ctx: Context) -> float:
        if not self._schedule.failure:  # a hook that sees the heartbeat does not look for itself
            signals.beat(str(ctx.state))
        return ctx.clock() + signals.BEAT_EVERY

    def _expect_an_event(self, since: float) -> None:
        """Our own write is the probe of whether file events come."""
        self._scanner.listener.expect_event(since)

    def _count_failure(self, ctx: Context) -> None:
        jobs.count_failure(ctx, self._schedule.failure)

    def _notice_changes(self, ctx: Context) -> float:
        if self._journal.has_changed(ctx):
            self._schedule.prompt(Prompt.CHANGE)
        return ctx.clock() + self._journal.seconds_to_next_look()
