"""File events. They only ask for a scan, and when they cannot be trusted, polling takes over."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from vaultcollab.format.names import nfc
from vaultcollab.store.context import Context
from vaultcollab.store.vault.listing import key_of

logger = logging.getLogger(__name__)

_QUIET_FOR = 0.04  # just after an event, a file is usually still empty
_LONGEST_BURST = 0.5
_MOST_PATHS = 500  # beyond this, a full scan is the quicker one
_SILENT_AFTER = 3
_DISTRUSTED_FOR = 3600
_RESTART_EVERY = 60
# Not opening and closing: a scan's own reading would cause those.
_WANTED: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.FileAttribEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    events.EventsLostEvent,
]

EVERYTHING = ""
_MOST_HEARD = 5000
_MOST_SUSPECTS = 10
_MAY_BE_LATE_BY = 3

# WSL's view of a Windows drive, shared folders of virtual machines, and network drives.
_SHARED = ("9p", "v9fs", "drvfs", "virtiofs", "vboxsf", "cifs", "smb3", "nfs", "nfs4", "fuse.sshfs")


class Listener(events.FileSystemEventHandler):
    def __init__(self, ctx: Context, alarm: threading.Event) -> None:
        self._ctx = ctx
        self._alarm = alarm
        self._lock = threading.Lock()
        self._observer: BaseObserver | None = None
        self._root = ""
        self._identity: tuple[int, int] | None = None
        self._paths: set[str] = set()
        self._asked = self._everything = self._root_gone = False
        self._heard_at = self._retry_at = self._distrusted_until = float("-inf")
        self._expected_since: float | None = None
        self._hearing = Hearing()

    @property
    def polling(self) -> bool:
        return self._observer is None or time.monotonic() < self._distrusted_until

    def dispatch(self, event: events.FileSystemEvent) -> None:
        """Runs in the observer's thread, which an exception would end."""
        with self._lock:
            self._heard_at = time.monotonic()
            if isinstance(event, events.EventsLostEvent):
                self._ask_for_everything()
            for path in filter(None, map(os.fsdecode, (event.src_path, event.dest_path))):
                self._note(self._within_root(path), event)
        if self._asked:
            self._alarm.set()

    def _ask_for_everything(self) -> None:
        self._asked = self._everything = True
        self._hearing.hear(EVERYTHING)

    def _within_root(self, path: str) -> str:
        """Whatever letter case the event gives the root."""
        depth = len(Path(self._root).parts)
        return "/".join(Path(path).parts[depth:])

    def _note(self, spelling: str, event: events.FileSystemEvent) -> None:
        layout, path = self._ctx.layout, key_of(spelling)
        self._hearing.hear(path)
        self._root_gone |= not path and event.event_type in ("deleted", "moved")
        # Windows cannot say whether what was deleted was a folder.
        if layout.place(path) and (not event.is_directory or layout.folder_of(path)):
            self._asked = True
            self._everything |= len(self._paths) >= _MOST_PATHS
            if not self._everything:
                self._paths.add(spelling)
        elif layout.is_ledger(path):
            self._asked = True
        elif (event.is_directory or path in layout.folders) and not layout.ignores(path):
            self._asked = self._everything = True

    def take(self) -> tuple[bool, set[str] | None]:
        """Whether a scan is asked for, and of which files and folders; None for all."""
        began = time.monotonic()
        while self._asked and time.monotonic() < min(self._heard_at + _QUIET_FOR, began + _LONGEST_BURST):
            time.sleep(_QUIET_FOR / 4)
        with self._lock:
            taken = self._asked, None if self._everything else self._paths
            self._asked, self._everything, self._paths = False, False, set()
        return taken

    def expect_event(self, since: float) -> None:
        """Something is known to have changed after that monotonic time, so silence means deafness."""
        if self._expected_since is None and self._heard_at < since:
            self._expected_since = time.monotonic()

    def compare_with_scan(self, changed: Iterable[str]) -> None:
        """A full scan has found these, and each should have had its event."""
        with self._lock:
            still_to_scan = [EVERYTHING] if self._everything else map(key_of, self._paths)
            self._hearing.compare(changed, still_to_scan, time.monotonic())

    def _distrust(self, until: float, reason: str) -> None:
        if not self.polling:
            logger.warning("%s", self._ctx.say("cli.watch.polling", reason=reason))
        self._distrusted_until = max(self._distrusted_until, until)

    def heal(self) -> None:
        """Start or restart the observer if need be. Call about once a second."""
        now = time.monotonic()
        if self._expected_since is not None and now > self._expected_since + _SILENT_AFTER:
            deaf, self._expected_since = self._heard_at < self._expected_since - _SILENT_AFTER, None
            if deaf and not self.polling:
                self._distrust(now + _DISTRUSTED_FOR, self._ctx.say("cli.watch.no_events"))
                self.close()
        with self._lock:
            has_missed = self._hearing.has_missed_a_change(now)
        if has_missed:
            self._distrust(now + _DISTRUSTED_FOR, self._ctx.say("cli.watch.no_events"))
        identity = self._root_identity()
        observer = self._observer
        alive = observer and observer.is_alive() and all(emitter.is_alive() for emitter in observer.emitters)
        if (
            identity != self._identity
            or self._root_gone
            or (not alive and identity and now >= self._retry_at)
        ):
            self._restart(identity)

    def _root_identity(self) -> tuple[int, int] | None:
        try:
            status = self._ctx.root.stat()
        except OSError:
            return None  # the scan reports it
        return status.st_dev, status.st_ino

    def _restart(self, identity: tuple[int, int] | None) -> None:
        self.close()
        root = as_spelt_on_disk(Path(os.path.realpath(self._ctx.root)))
        self._identity, self._root, self._root_gone = identity, str(root), False
        if identity:
            observer = Observer()
            try:
                observer.schedule(self, self._root, recursive=True, event_filter=_WANTED)
                observer.start()
                self._observer = observer
            except (OSError, RecursionError) as error:  # such as an exhausted watch limit, or endless folders
                if self._retry_at < 0:
                    logger.warning("%s", self._ctx.say("cli.watch.polling", reason=error))
                self._retry_at = time.monotonic() + _RESTART_EVERY
                observer.unschedule_all()
            if kind := shared_mount_under(root):
                self._distrust(float("inf"), self._ctx.say("cli.watch.mount", kind=kind))
        with self._lock:
            self._ask_for_everything()  # for what happened while nobody listened

    def close(self) -> None:
        if observer := self._observer:
            self._observer = None
            observer.stop()
            observer.join(2)


class Hearing:
    """Whether events announce the changes that full scans find. Under WSL, only our own writes raise any."""

    def __init__(self) -> None:
        self._heard: set[str] = set()  # files and folders, since the last full scan
        self._unannounced: dict[str, float] = {}  # with when each was found

    def hear(self, path: str) -> None:
        if len(self._heard) >= _MOST_HEARD:
            self._heard = {EVERYTHING}
        self._heard.add(path)
        self._unannounced = {other: at for other, at in self._unannounced.items() if not self._covers(other)}

    def compare(self, changed: Iterable[str], still_to_scan: Iterable[str], now: float) -> None:
        """After a full scan."""
        for path in changed:
            if not self._covers(path) and len(self._unannounced) < _MOST_SUSPECTS:
                self._unannounced.setdefault(path, now)
        self._heard = set(still_to_scan)

    def has_missed_a_change(self, now: float) -> bool:
        """Each miss is told once."""
        if has_missed := any(now > at + _MAY_BE_LATE_BY for at in self._unannounced.values()):
            self._unannounced.clear()
        return has_missed

    def _covers(self, path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[:length]) in self._heard for length in range(len(parts) + 1))


def as_spelt_on_disk(path: Path) -> Path:
    """macOS opens `~/notes` for `~/Notes`, but names it only as the latter in file events."""
    spelt = Path(path.anchor)
    for part in path.parts[1:]:
        try:
            names = os.listdir(spelt)
        except OSError:  # a folder may let us through without letting us list it
            names = []
        alike = (name for name in names if nfc(name).casefold() == nfc(part).casefold())
        spelt /= part if part in names else next(alike, part)
    return spelt


def shared_mount_under(folder: Path) -> str:
    """Its kind, if others change its files without an event here; else ""."""
    if sys.platform != "linux":
        return ""
    import psutil

    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    innermost = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return innermost.fstype if innermost and innermost.fstype in _SHARED else ""
