"""Whether file events announce the changes that full scans find. Under WSL, only our own writes raise any."""

from collections.abc import Iterable

EVERYTHING = ""
_MOST_PATHS = 5000
_MOST_SUSPECTS = 10
_MAY_BE_LATE_BY = 3


class Hearing:
    def __init__(self) -> None:
        self._heard: set[str] = set()  # files and folders, since the last full scan
        self._unannounced: dict[str, float] = {}  # with when each was found

    def hear(self, path: str) -> None:
        if len(self._heard) >= _MOST_PATHS:
            self._heard = {EVERYTHING}
        self._heard.add(path)
        self._unannounced = {other: at for other, at in self._unannounced.items() if not self._covers(other)}

    def compare(self, changed: Iterable[str], still_to_scan: Iterable[str], now: float) -> None:
        """After a full scan."""
        for path in changed:
            if not self._covers(path) and len(self._unannounced) < _MOST_SUSPECTS:
                self._unannounced.setdefault(path, now)
        self._heard = set(still_to_scan)

    def has_missed_a_change(self, now: float) -> bool:
        """Each miss is told once."""
        if has_missed := any(now > at + _MAY_BE_LATE_BY for at in self._unannounced.values()):
            self._unannounced.clear()
        return has_missed

    def _covers(self, path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[:length]) in self._heard for length in range(len(parts) + 1))
