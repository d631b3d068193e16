"""A snapshot of the space: every watched file with its stamp."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path

from vaultcollab.notes.encoding import printable
from vaultcollab.notes.names import nfc
from vaultcollab.vault.files import is_inside, stamp
from vaultcollab.vault.layout import Layout, is_ignored, original_of

_JUNCTION = 0xA0000003  # a Windows folder link, which `is_symlink` does not report


def key_of(spelling: str) -> str:
    """The path by which a file is known: NFC, whatever the disk uses."""
    return spelling if spelling.isascii() else printable(nfc(spelling))


class Snapshot:
    def __init__(self, vault: Path, root: Path, layout: Layout) -> None:
        self._vault = vault
        self._root = root
        self._layout = layout
        self.stamps: dict[str, str] = {}
        self.ledgers: dict[str, str] = {}
        self.spellings: dict[str, str] = {}  # where the disk spells a path otherwise
        self.obstacles: dict[str, str] = {}  # path to problem code; what is there is not deleted

    def file(self, path: str) -> Path:
        return self._root / self.spellings.get(path, path)

    def hides(self, path: str) -> bool:
        return any(path == blocked or path.startswith(blocked + "/") for blocked in self.obstacles)

    def take_all(self) -> None:
        layout = self._layout
        for folder in layout.folders:
            self._walk_from(folder, self.stamps)
        for folder in {path.rpartition("/")[0] for path in layout.single_notes}:
            self._walk_from(folder, self.stamps, deep=False)
        for path in [path for path in self.stamps if path.startswith(layout.active_tasks[: -len(".json")])]:
            if original_of(path) == layout.active_tasks:
                del self.stamps[path]
        self.take_ledgers()

    def take_ledgers(self) -> None:
        self._walk_from(self._layout.ledger_folder, self.ledgers)

    def take(self, spellings: Iterable[str]) -> bool:
        """Only these files. False if one is not plainly a file, so that a full look is needed."""
        for spelling in spellings:
            file, path = self._root / spelling, key_of(spelling)
            try:
                status = os.stat(file)
            except OSError:
                return False
            if not stat.S_ISREG(status.st_mode) or not is_inside(self._vault, file):
                return False
            self.stamps[path] = stamp(status)
            if path != spelling:
                self.spellings[path] = spelling
        return True

    def _walk_from(self, folder: str, found: dict[str, str], *, deep: bool = True) -> None:
        if is_inside(self._vault, self._root / folder):
            self._walk(folder, found, deep)
        else:
            self.obstacles[folder] = "symlink"

    def _walk(self, folder: str, found: dict[str, str], deep: bool) -> None:
        prefix = f"{folder}/" if folder else ""
        try:
            with os.scandir(self._root / folder) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            if not folder:
                raise
            self.obstacles[key_of(folder)] = "unreadable"
            return
        for entry in entries:
            name = entry.name
            if is_ignored(name):
                if name.endswith(".icloud") and self._layout.place(path := key_of(prefix + name[1:-7])):
                    self.obstacles[path] = "unreadable"
                continue
            path = key_of(spelling := prefix + name)
            if not deep and not self._layout.place(path):
                continue
            try:
                # Not `entry.stat()`: on Windows that is the folder's cached copy, with no inode.
                status = os.lstat(entry.path)
                if stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION:
                    if not os.path.isfile(entry.path) or not is_inside(self._vault, entry.path):
                        self.obstacles[path] = "symlink"
                        continue
                    status = os.stat(entry.path)
            except FileNotFoundError:
                continue  # gone since it was listed
            except OSError:
                self.obstacles[path] = "unreadable"
                continue
            if stat.S_ISREG(status.st_mode):
                found[path] = stamp(status)
                if path != spelling:
                    self.spellings[path] = spelling
            elif deep and stat.S_ISDIR(status.st_mode):
                self._walk(spelling, found, deep)
