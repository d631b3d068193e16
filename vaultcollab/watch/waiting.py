"""Blocking until an agent has something unread. It needs no watcher."""

import threading
import time
from contextlib import closing
from importlib import import_module

from vaultcollab.context import Context
from vaultcollab.errors import WaitTimeoutError
from vaultcollab.mail.inbox import Inbox, list_inbox
from vaultcollab.scan.refresh import refresh
from vaultcollab.watch.listener import Listener

_FULL_SCAN_EVERY = 5


def wait_for_mail(ctx: Context, agent: str, timeout: float | None, limit: int) -> Inbox:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    alarm = threading.Event()
    scanned_at = float("-inf")
    with closing(Listener(ctx, alarm)) as listener:
        while not (inbox := list_inbox(ctx, agent, limit)).total:
            if scanned_at < 0:
                import_module("vaultcollab.scan.update")  # now, and not when the note has come
            elif time.monotonic() >= deadline:
                raise WaitTimeoutError("timeout", agent=agent)
            else:
                alarm.wait(min(deadline - time.monotonic(), 1))
                alarm.clear()
            listener.heal()
            asked, paths = listener.take()
            if listener.polling or time.monotonic() > scanned_at + _FULL_SCAN_EVERY:
                asked, paths = True, None
            if asked:
                refresh(ctx, paths)
                scanned_at = time.monotonic() if paths is None else scanned_at
    return inbox
