"""A thread for each channel, each woken agent and large files, so that a slow one delays nothing else."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.push.courier import Courier
from vaultcollab.push.renaming import follow_channels
from vaultcollab.watch.jobs import hash_large_files
from vaultcollab.watch.schedule import attempt

logger = logging.getLogger(__name__)

_SlowWork = Callable[[threading.Event, Context], float | None]  # the event is set when it should end
_LONGEST_SLEEP = 30  # timers stand still while the machine sleeps
_AFTER_FAILURE = 5
_TIME_TO_END = 8


class _Worker(threading.Thread):
    def __init__(self, name: str, work: _SlowWork, current: Callable[[], Context]) -> None:
        super().__init__(name=name, daemon=True)
        self.alarm = threading.Event()
        self.stopping = threading.Event()
        self._work = partial(work, self.stopping)
        self._current = current

    def run(self) -> None:
        while not self.stopping.is_set():
            self.alarm.clear()
            due = attempt(self._work, ctx := self._current())
            ctx.journal.database.close()  # so that a damaged journal can be moved aside on Windows
            if isinstance(due, VaultcollabError):
                logger.error("%s: %s", self.name, due, exc_info=due)
                self.stopping.wait(_AFTER_FAILURE)
            elif not self.stopping.is_set():
                self.alarm.wait(None if due is None else min(max(due - ctx.clock(), 0), _LONGEST_SLEEP))


def _deliver(courier: Courier, name: str, _: threading.Event, ctx: Context) -> float | None:
    if (channel := ctx.config.channels.get(name)) is None:
        return None
    courier.prepare(ctx, channel)  # before the first message, and not on its time
    due = courier.deliver(ctx, channel)
    return due.at if due else None


def _wake(agent: str, stopping: threading.Event, ctx: Context) -> float | None:
    from vaultcollab.agents.waker import wake_once

    if agent not in ctx.config.wake or ctx.journal.standing.get().missing:
        return None
    return wake_once(ctx, agent, stopping)


class Workers:
    def __init__(self, current: Callable[[], Context]) -> None:
        self._current = current
        self._running: dict[str, _Worker] = {}

    def nudge(self, ctx: Context) -> None:
        """Have the workers that the configuration calls for, and alert those that may have work."""
        journal, config = ctx.journal, ctx.config
        follow_channels(ctx)
        wanted: dict[str, tuple[_SlowWork, bool]] = {
            "large files": (lambda _, ctx: hash_large_files(ctx), bool(journal.large_files.all()))
        }
        if config.primary:
            for name in config.channels:
                wanted[f"channel {name}"] = (
                    partial(_deliver, Courier(), name),
                    journal.outbox.pending_count(name) > 0,
                )
            for agent in config.wake:
                wanted[f"wake {agent}"] = partial(_wake, agent), bool(journal.waking.reasons(agent))
        self._end([name for name in self._running if name not in wanted])
        for name, (work, has_work) in wanted.items():
            if name not in self._running:
                self._running[name] = _Worker(name, work, self._current)
                self._running[name].start()
            elif has_work:
                self._running[name].alarm.set()

    def close(self) -> None:
        self._end(list(self._running))

    def _end(self, names: list[str]) -> None:
        ending = [self._running.pop(name) for name in names]
        for worker in ending:
            worker.stopping.set()
            worker.alarm.set()
        deadline = time.monotonic() + _TIME_TO_END
        for worker in ending:
            worker.join(max(deadline - time.monotonic(), 0))
