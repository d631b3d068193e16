"""Giving freed memory back to the system."""

import sys

from vaultcollab.store.context import Context


def return_memory(_: Context) -> None:
    """glibc keeps what a large note or a full scan has used, and the watcher runs for months."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none, and needs none
            trim(0)
