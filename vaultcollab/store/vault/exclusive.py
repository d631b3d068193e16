"""Opening a note with other writers shut out, as far as each system allows."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Opened(NamedTuple):
    descriptor: int
    may_overwrite: bool  # False if another program is known to have the note open


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _READ_AND_WRITE, _SHARE_READ, _OPEN_EXISTING, _NORMAL = 0xC0000000, 1, 3, 0x80
    _create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create_file.restype = wintypes.HANDLE
    _create_file.argtypes = (
        *(wintypes.LPCWSTR, wintypes.DWORD, wintypes.DWORD, wintypes.LPVOID),
        *(wintypes.DWORD, wintypes.DWORD, wintypes.HANDLE),
    )

    def open_exclusive(file: Path) -> Opened:
        """A share mode: the C runtime's O_APPEND seeks and then writes, which loses lines."""
        handle = _create_file(str(file), _READ_AND_WRITE, _SHARE_READ, None, _OPEN_EXISTING, _NORMAL, None)
        if handle == wintypes.HANDLE(-1).value:
            code = ctypes.get_last_error()
            raise OSError(0, ctypes.FormatError(code), str(file), code)
        return Opened(msvcrt.open_osfhandle(handle, os.O_RDWR | os.O_BINARY), True)

    def append_to(descriptor: int, data: bytes) -> int:
        os.lseek(descriptor, 0, os.SEEK_END)
        return os.write(descriptor, data)

else:
    import fcntl
    import signal

    def open_exclusive(file: Path) -> Opened:
        descriptor = os.open(file, os.O_RDWR)
        return Opened(descriptor, _take_lease(descriptor))

    def append_to(descriptor: int, data: bytes) -> int:
        fcntl.fcntl(descriptor, fcntl.F_SETFL, fcntl.fcntl(descriptor, fcntl.F_GETFL) | os.O_APPEND)
        return os.write(descriptor, data)

    def _take_lease(descriptor: int) -> bool:
        """While it is held, anyone else's `open` waits. Closing the file ends it."""
        if sys.platform == "linux":
            for _ in range(10):
                try:
                    # A lease's break sends SIGIO, which kills; SIGURG is ignored by default.
                    fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
                    fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK)
                except BlockingIOError:
                    time.sleep(0.01)
                except OSError:
                    break  # no leases on this file system
                else:
                    return True
            else:
                return False
        return True  # stillness and the check of the bytes are the guard
