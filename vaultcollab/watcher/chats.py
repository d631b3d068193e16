"""The watcher's work for paired chats. It is loaded only if there is one."""

import threading
import time
from collections.abc import Callable
from contextlib import closing

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.chat.downloads import fetch_next
from vaultcollab.phone.chat.handler import handle_next
from vaultcollab.phone.chat.listener import ChatListener
from vaultcollab.store.context import Context

_MOST_POLLS = 100


def listen(listening: ChatListener, stopping: threading.Event, ctx: Context) -> float:
    turn = listening.poll(ctx, stopping)
    ctx.journal.database.close()
    stopping.wait(max(turn.rest, 0))
    return ctx.clock()


def handle(on_reply: Callable[[], None], _: threading.Event, ctx: Context) -> float | None:
    if (due := handle_next(ctx)) is not None:
        on_reply()
    return due


def download(on_file: Callable[[], None], stopping: threading.Event, ctx: Context) -> None:
    while fetch_next(ctx, stopping):
        on_file()


def poll_once(ctx: Context, channel: Channel) -> None:
    """For `watch --once`."""
    with closing(ChatListener(channel)) as listening, closing(ctx.journal.database):
        for _ in range(_MOST_POLLS):
            turn = listening.poll(ctx, threading.Event(), wait=False)
            if not (turn.has_news or turn.awaits_a_part):
                break
            time.sleep(max(turn.rest, 0))


def handle_all(ctx: Context) -> None:
    download(lambda: None, threading.Event(), ctx)
    while (due := handle_next(ctx)) is not None:
        time.sleep(max(due - ctx.clock(), 0))
