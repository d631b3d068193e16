"""What the watcher must notice though nothing announces it: a clock's jump, and writes to the journal."""

import time
from collections.abc import Callable

from vaultcollab.store.context import Context

_CLOCK_JUMP = 5
_SURELY_ASLEEP = 60
# Commands write to the journal unannounced, and mostly just after something else has happened.
_LOOK_EVERY = ((2, 0.2), (17, 1.0))  # within so many seconds of the last change, this often
_IDLE_LOOK_EVERY = 2.0


class ClockWatch:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._wall, self._monotonic = clock(), time.monotonic()

    def has_jumped(self) -> bool:
        """Since the last call; a machine that slept counts too."""
        wall, monotonic = self._clock(), time.monotonic()
        passed = monotonic - self._monotonic
        jumped = abs(wall - self._wall - passed) > _CLOCK_JUMP or passed > _SURELY_ASLEEP
        self._wall, self._monotonic = wall, monotonic
        return jumped


class JournalWatch:
    def __init__(self) -> None:
        self._revision: tuple[int, int] | None = None
        self._changed_at = time.monotonic()

    def has_changed(self, ctx: Context) -> bool:
        before, self._revision = self._revision, ctx.journal.database.revision()
        if changed := before != self._revision:
            self._changed_at = time.monotonic()
        return changed

    def seconds_to_next_look(self) -> float:
        quiet_for = time.monotonic() - self._changed_at
        return next((pause for within, pause in _LOOK_EVERY if quiet_for < within), _IDLE_LOOK_EVERY)
