"""One run or command at a time in a folder. A lock holds the turn, and so ends with its process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from vaultcollab.store import locations
from vaultcollab.store.context import Context

_LOCKS = "turns"


class BusyError(Exception):
    """Another has the turn, or has just had it."""


@contextmanager
def turn_in(ctx: Context, folder: Path, purpose: str = "work", patience: float = 0) -> Iterator[bool]:
    """Gives whether it has the turn. A negative patience waits for ever."""
    name = locations.short_hash(f"{purpose} {os.path.normcase(folder)}", 16)
    (ctx.state / _LOCKS).mkdir(exist_ok=True)
    lock = FileLock(ctx.state / _LOCKS / name, timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


def is_free(ctx: Context, folder: Path) -> bool:
    with turn_in(ctx, folder) as has_it:
        return has_it
