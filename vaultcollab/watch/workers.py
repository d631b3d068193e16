"""A thread for each channel and each woken agent, so that a slow one delays nothing else."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.push.courier import Courier
from vaultcollab.watch.rounds import surviving

log = logging.getLogger(__name__)

Step = Callable[[Context, threading.Event], float | None]
_LONGEST_SLEEP = 30  # timers stand still while the machine sleeps
_AFTER_FAILURE = 5
_TIME_TO_END = 8


class _Worker(threading.Thread):
    def __init__(self, name: str, step: Step, current: Callable[[], Context]) -> None:
        super().__init__(name=name, daemon=True)
        self._step = step
        self._current = current
        self.alarm = threading.Event()
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            self.alarm.clear()
            ctx, failures, due = self._current(), list[VaultcollabError](), None
            with surviving(ctx, failures):
                due = self._step(ctx, self.stopping)
            ctx.journal.database.close()  # so that a damaged journal can be moved aside on Windows
            if failures:
                log.error("%s: %s", self.name, failures[0], exc_info=failures[0])
                self.stopping.wait(_AFTER_FAILURE)
            elif not self.stopping.is_set():
                self.alarm.wait(None if due is None else min(max(due - ctx.clock(), 0), _LONGEST_SLEEP))


def _deliver(courier: Courier, name: str, ctx: Context, _: threading.Event) -> float | None:
    if (channel := ctx.config.channels.get(name)) is None:
        return None
    courier.prepare(ctx, channel)  # before the first message, and not on its time
    plan = courier.deliver(ctx, channel)
    return plan.at if plan else None


def _wake(agent: str, ctx: Context, stopping: threading.Event) -> float | None:
    from vaultcollab.agents.waker import wake_once

    return (
        wake_once(ctx, agent, stopping)
        if agent in ctx.config.wake and not ctx.journal.get("missing")
        else None
    )


class Workers:
    def __init__(self, current: Callable[[], Context]) -> None:
        self._current = current
        self._running: dict[str, _Worker] = {}

    def nudge(self) -> None:
        """Have one worker for each name in the configuration, and let each look for work."""
        config = self._current().config
        steps: dict[str, Step] = {
            f"channel {name}": partial(_deliver, Courier(), name) for name in config.channels
        }
        steps |= {f"wake {agent}": partial(_wake, agent) for agent in config.wake}
        steps = steps if config.primary else {}
        self._end([name for name in self._running if name not in steps])
        for name, step in steps.items():
            if name not in self._running:
                self._running[name] = _Worker(name, step, self._current)
                self._running[name].start()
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
