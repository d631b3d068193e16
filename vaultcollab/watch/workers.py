"""A thread for each channel, listener and woken agent, so that a slow one delays nothing else."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from vaultcollab.config.model import Channel
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.push.courier import Courier
from vaultcollab.push.couriers import courier_for
from vaultcollab.push.health import chat_key
from vaultcollab.push.renaming import follow_channels
from vaultcollab.watch.jobs import hash_large_files
from vaultcollab.watch.schedule import attempt

logger = logging.getLogger(__name__)

_SlowWork = Callable[[threading.Event, Context], float | None]  # the event is set when it should end
_LONGEST_SLEEP = 30  # timers stand still while the machine sleeps
_AFTER_FAILURE = 5
_TIME_TO_END = 8
_TIME_TO_SEND = 2


class _Name(NamedTuple):
    kind: str
    of: str = ""
    settings: str = ""  # that it was started with, if it cannot follow a change


class _Duty(NamedTuple):
    work: _SlowWork
    has_work: bool
    time_to_end: float = _TIME_TO_END
    interrupt: Callable[[], None] = lambda: None


class _Worker(threading.Thread):
    def __init__(self, name: str, duty: _Duty, current: Callable[[], Context]) -> None:
        super().__init__(name=name, daemon=True)
        self.alarm = threading.Event()
        self.stopping = threading.Event()
        self.duty = duty
        self._current = current

    def run(self) -> None:
        while not self.stopping.is_set():
            self.alarm.clear()
            due = attempt(partial(self.duty.work, self.stopping), ctx := self._current())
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
        self._running: dict[_Name, _Worker] = {}

    def nudge(self, ctx: Context) -> None:
        """Have the workers that the configuration calls for, and alert those that may have work."""
        follow_channels(ctx)
        wanted = dict(self._wanted(ctx))
        self._end([name for name in self._running if name not in wanted])
        for name, duty in wanted.items():
            if name not in self._running:
                self._running[name] = _Worker(f"{name.kind} {name.of}".strip(), duty, self._current)
                self._running[name].start()
            elif duty.has_work:
                self._running[name].alarm.set()

    def close(self) -> None:
        self._end(list(self._running))

    def _wanted(self, ctx: Context) -> Iterator[tuple[_Name, _Duty]]:
        journal, config = ctx.journal, ctx.config
        yield (
            _Name("large files"),
            _Duty(lambda _, ctx: hash_large_files(ctx), bool(journal.large_files.all())),
        )
        if not config.primary:
            return
        for name, channel in config.channels.items():
            if channel.chat:
                yield from self._for_a_chat(ctx, channel)
            else:
                yield (
                    _Name("channel", name),
                    _Duty(partial(_deliver, Courier(), name), journal.outbox.pending_count(name) > 0),
                )
        for agent in config.wake:
            yield _Name("wake", agent), _Duty(partial(_wake, agent), bool(journal.waking.reasons(agent)))

    def _for_a_chat(self, ctx: Context, channel: Channel) -> Iterator[tuple[_Name, _Duty]]:
        """They alert each other, as the loop would notice a moment later."""
        from vaultcollab.chat.listening import Listening
        from vaultcollab.watch import chats

        journal, name = ctx.journal, channel.name
        has_work = bool(
            journal.outbox.pending_count(name) or journal.chats.with_idle_buttons(chat_key(channel))
        )
        yield (
            _Name("chat", name),
            _Duty(partial(_deliver, courier_for(channel), name), has_work, _TIME_TO_SEND),
        )
        is_waiting = journal.chat_messages.next_waiting() is not None
        yield (
            _Name("messages"),
            _Duty(partial(chats.handle, partial(self._alert, "chat")), is_waiting, _TIME_TO_SEND),
        )
        # Nobody waits for a listener to end: what it has not stored, the service delivers again.
        listening = Listening(channel, partial(self._alert, "messages"))
        yield (
            _Name("listener", name, f"{channel.address} {channel.proxy}"),
            _Duty(partial(chats.listen, listening), False, 0, listening.close),
        )

    def _alert(self, kind: str) -> None:
        for name, worker in list(self._running.items()):
            if name.kind == kind:
                worker.alarm.set()

    def _end(self, names: list[_Name]) -> None:
        ending, began = [self._running.pop(name) for name in names], time.monotonic()
        for worker in ending:
            worker.stopping.set()
            worker.alarm.set()
            worker.duty.interrupt()
        for worker in ending:
            worker.join(max(began + worker.duty.time_to_end - time.monotonic(), 0))
