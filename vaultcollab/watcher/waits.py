"""Blocking until an agent has something unread, or an answer. It needs no watcher."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from importlib import import_module

from vaultcollab.errors import WaitTimeoutError
from vaultcollab.format.patterns import compile_all
from vaultcollab.mail.inbox import Inbox, list_inbox
from vaultcollab.scan.authorship import Wait
from vaultcollab.scan.scanner import refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.watcher.file_events import Listener

_FULL_SCAN_EVERY = 5
_LOOK_EVERY = 1
_LOOK_FOR_AN_ANSWER_EVERY = 0.25  # a typed one counts once it is still, and no event says so


def wait_for_mail(ctx: Context, agent: str, timeout: float | None, limit: int) -> Inbox:
    if not _wait_until(ctx, lambda: bool(list_inbox(ctx, agent, limit).total), timeout, _LOOK_EVERY):
        raise WaitTimeoutError("timeout", agent=agent)
    return list_inbox(ctx, agent, limit)


def wait_for_answer(ctx: Context, question: DecisionRow, timeout: float, wait: Wait) -> DecisionRow:
    """It is still open if the time ran out."""
    from vaultcollab.engine.passes import run_pass

    def current() -> DecisionRow:
        return ctx.journal.decisions.get(question.id) or question

    def has_ended() -> bool:
        wait.keep_up()
        run_pass(ctx, scan=None)
        return current().ending is not None

    _wait_until(ctx, has_ended, timeout, _LOOK_FOR_AN_ANSWER_EVERY)
    return current()


def _warm_up(ctx: Context) -> None:
    """Load what reads a note now, and not when it has come."""
    from vaultcollab.scan.excerpts import excerpt_of

    import_module("vaultcollab.scan.update")
    excerpt_of("Some *markup*", ctx.credentials)
    compile_all()


def _wait_until(ctx: Context, has_come: Callable[[], bool], timeout: float | None, look_every: float) -> bool:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    alarm = threading.Event()
    scanned_at = float("-inf")
    with closing(Listener(ctx, alarm)) as listener:
        while not has_come():
            if scanned_at < 0:
                _warm_up(ctx)
            elif time.monotonic() >= deadline:
                return False
            else:
                alarm.wait(min(deadline - time.monotonic(), look_every))
                alarm.clear()
            listener.heal()
            asked, paths = listener.take()
            if listener.polling or time.monotonic() > scanned_at + _FULL_SCAN_EVERY:
                asked, paths = True, None
            if asked:
                refresh(ctx, paths)
                scanned_at = time.monotonic() if paths is None else scanned_at
    return True
