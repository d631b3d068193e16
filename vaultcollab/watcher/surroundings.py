"""What the watcher must notice though nothing announces it: the configuration, the clock and the journal."""

import logging
import time
from collections.abc import Callable

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.load import load_config
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import stamp_of

_CLOCK_JUMP = 5
_SURELY_ASLEEP = 60
# Commands write to the journal unannounced, and mostly just after something else has happened.
_LOOK_EVERY = ((2, 0.2), (17, 1.0))  # within so many seconds of the last change, this often
_IDLE_LOOK_EVERY = 2.0

logger = logging.getLogger(__name__)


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


class Reloader:
    """It picks up a changed configuration, and keeps the old one if the new one is wrong."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._seen = stamp_of(ctx.config.file)
        self._loaded: str | None = ""  # it may have changed since `ctx` was made

    def reload(self) -> bool:
        """True if `ctx` is new, or an alert was raised."""
        ctx = self.ctx
        previous, self._seen = self._seen, stamp_of(ctx.config.file)
        # A stamp must be seen twice, as an editor may be in mid-save.
        if self._seen != previous or self._seen == self._loaded:
            return False
        self._loaded = self._seen
        try:
            config = load_config(ctx.config.file)
            if config == ctx.config:
                return False
            self.ctx = Context(config, ctx.state_root, ctx.clock)
        except VaultcollabError as error:
            error.language = ctx.config.language
            logger.warning("%s", ctx.say("cli.watch.kept_config", reason=error.message))
            ctx.alert("config", reason=one_line(error.message, 300))
            return True
        ctx.journal.database.close()
        logger.info("%s", self.ctx.say("cli.watch.reloaded"))
        return True
