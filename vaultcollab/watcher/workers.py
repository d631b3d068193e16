"""A thread for each channel, listener, woken agent and project, so that a slow one delays nothing else."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.outbox.courier import Courier
from vaultcollab.phone.outbox.couriers import courier_for
from vaultcollab.phone.outbox.health import follow_channels
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.store.context import Context
from vaultcollab.watcher.jobs import hash_large_files
from vaultcollab.watcher.schedule import attempt
from vaultcollab.work.tasks.table import current_tasks

logger = logging.getLogger(__name__)

_SlowWork = Callable[[threading.Event, Context], float | None]  # the event is set when it should end
_LONGEST_SLEEP = 30  # timers stand still while the machine sleeps
_AFTER_FAILURE = 5


class _Kind(StrEnum):
    LARGE_FILES = "large files"
    CHANNEL = "channel"
    CHAT = "chat"
    LISTENER = "listener"
    MESSAGES = "chat messages"
    DOWNLOADS = "chat files"
    TYPING = "typing"
    WAKE = "wake"
    PROJECT = "project"


class _Duty(NamedTuple):
    kind: _Kind
    name: str
    work: _SlowWork
    has_work: bool = False
    settings: str = ""  # that it is started with, if it cannot follow a change
    interrupt: Callable[[], None] = lambda: None

    @property
    def identity(self) -> tuple[str, ...]:
        return self.kind, self.name, self.settings


# Seconds. Nobody waits for a listener: what it has not stored, the service delivers again.
_TIME_TO_END = dict.fromkeys(_Kind, 8) | {
    _Kind.CHAT: 2,
    _Kind.MESSAGES: 2,
    _Kind.DOWNLOADS: 1,
    _Kind.TYPING: 0,
    _Kind.LISTENER: 0,
}


class _Worker(threading.Thread):
    def __init__(self, duty: _Duty, current: Callable[[], Context]) -> None:
        super().__init__(name=f"{duty.kind} {duty.name}".strip(), daemon=True)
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

    if agent not in ctx.config.wake or ctx.is_vault_missing:
        return None
    return wake_once(ctx, agent, stopping)


def _pipeline_of(project: str) -> _SlowWork:
    from vaultcollab.work.projects.pipeline import Pipeline

    pipeline = Pipeline(project)
    return lambda stopping, ctx: None if ctx.is_vault_missing else pipeline.advance(ctx, stopping.is_set)


class Workers:
    def __init__(self, current: Callable[[], Context]) -> None:
        self._current = current
        self._running: dict[tuple[str, ...], _Worker] = {}

    def nudge(self, ctx: Context) -> None:
        """Have the workers that the configuration calls for, and alert those that may have work."""
        follow_channels(ctx)
        wanted = {duty.identity: duty for duty in self._duties(ctx)}
        self._end([identity for identity in self._running if identity not in wanted])
        for identity, duty in wanted.items():
            if identity not in self._running:
                self._running[identity] = _Worker(duty, self._current)
                self._running[identity].start()
            elif duty.has_work:
                self._running[identity].alarm.set()

    def close(self) -> None:
        self._end(list(self._running))

    def _duties(self, ctx: Context) -> Iterator[_Duty]:
        journal, config = ctx.journal, ctx.config
        yield _Duty(
            _Kind.LARGE_FILES, "", lambda _, ctx: hash_large_files(ctx), bool(journal.large_files.all())
        )
        for name, channel in config.active_channels.items():
            deliver, has_work = (
                partial(_deliver, courier_for(channel), name),
                journal.outbox.pending_count(name) > 0,
            )
            if channel.chat:
                has_work = has_work or bool(journal.chats.with_idle_buttons(chat_key(channel)))
                yield from self._for_listening(ctx, channel)
            yield _Duty(_Kind.CHAT if channel.chat else _Kind.CHANNEL, name, deliver, has_work)
        for agent in config.active_wake:
            yield _Duty(_Kind.WAKE, agent, partial(_wake, agent), bool(journal.waking.reasons(agent)))
        if config.primary:
            yield from self._for_projects(ctx)

    def _for_projects(self, ctx: Context) -> Iterator[_Duty]:
        """Each has a worker from the time when it first has work."""
        busy = {task.project for task in current_tasks(ctx).in_a_stage()}
        started = {worker.duty.name for worker in self._running.values() if worker.duty.kind is _Kind.PROJECT}
        for project in busy | started:
            yield _Duty(_Kind.PROJECT, project, _pipeline_of(project), project in busy)

    def _for_listening(self, ctx: Context, channel: Channel) -> Iterator[_Duty]:
        """Each alerts the next, as the loop would notice only a moment later."""
        from vaultcollab.phone.chat.listener import ChatListener
        from vaultcollab.phone.chat.typing_sign import TypingSign, being_answered
        from vaultcollab.watcher import chats

        listening = ChatListener(channel, on_news=partial(self._alert, _Kind.MESSAGES, _Kind.DOWNLOADS))
        listen = partial(chats.listen, listening)
        yield _Duty(_Kind.LISTENER, channel.name, listen, settings=channel.route, interrupt=listening.close)
        handle = partial(chats.handle, partial(self._alert, _Kind.CHAT))
        waiting = ctx.journal.chat_messages.waiting()
        yield _Duty(_Kind.MESSAGES, "", handle, bool(waiting))
        download = partial(chats.download, partial(self._alert, _Kind.MESSAGES))
        yield _Duty(_Kind.DOWNLOADS, "", download, any(message.files for message in waiting))
        sign, is_typing = TypingSign(channel), being_answered(ctx, channel) is not None
        yield _Duty(_Kind.TYPING, channel.name, lambda _, ctx: sign.update(ctx), is_typing, channel.route)

    def _alert(self, *kinds: _Kind) -> None:
        for worker in list(self._running.values()):
            if worker.duty.kind in kinds:
                worker.alarm.set()

    def _end(self, identities: list[tuple[str, ...]]) -> None:
        ending, began = [self._running.pop(identity) for identity in identities], time.monotonic()
        for worker in ending:
            worker.stopping.set()
            worker.alarm.set()
            worker.duty.interrupt()
        for worker in ending:
            worker.join(max(began + _TIME_TO_END[worker.duty.kind] - time.monotonic(), 0))
