"""The watcher's scans: of what file events name, of everything now and then, and by polling."""

import sys
import threading
import time
from collections.abc import Collection

from vaultcollab.scan.scanner import Progress, Scan, Trust, refresh
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.watcher.file_events import Listener
from vaultcollab.watcher.jobs import log_scan

_POLL_EVERY = 1.0
_SHARE_OF_TIME = 10  # polling rests this many times as long as it took
_STAMPS_CAN_HIDE_AN_EDIT = sys.platform == "win32"  # which gives no time of the last change
_SHARE_FOR_HASHES = 100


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
