"""A snapshot of the space: every watched file with its stamp."""

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from vaultcollab.format.names import nfc
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.text import printable
from vaultcollab.store.vault.files import is_inside, stamp
from vaultcollab.store.vault.layout import MAX_DEPTH, Layout, is_ignored, original_of

_Lstat = Callable[[str], os.stat_result]
_PLACEHOLDER = ".icloud"  # `.NAME.icloud` stands for a file that is not downloaded
_JUNCTION = 0xA0000003  # a Windows folder link, which `is_symlink` does not report


def key_of(spelling: str) -> str:
    """The path by which a file is known: NFC, whatever the disk uses."""
    return spelling if spelling.isascii() else printable(nfc(spelling))


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


@contextmanager
def _opened(folder: Path) -> Iterator[tuple[list[str], _Lstat]]:
    """A folder's names, and the quickest true `lstat` for them."""
    if sys.platform == "win32":
        # Not `scandir`'s own: that is the folder's cached copy, with no inode.
        yield os.listdir(folder), lambda name: os.lstat(f"{folder}\\{name}")
    else:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield os.listdir(descriptor), partial(os.lstat, dir_fd=descriptor)
        finally:
            os.close(descriptor)


class Snapshot:
    def __init__(self, vault: Path, root: Path, layout: Layout) -> None:
        self._vault = vault
        self._root = root
        self._layout = layout
        self.stamps: dict[str, str] = {}
        self.ledgers: dict[str, str] = {}
        self.spellings: dict[str, str] = {}  # where the disk spells a path otherwise
        self.obstacles: dict[str, Fault] = {}  # what is there is not deleted

    def file(self, path: str) -> str:
        """Not a `Path`, which takes longer to make than the file takes to open."""
        return f"{self._root}/{self.spellings.get(path, path)}".replace("/", os.sep)

    def hides(self, path: str) -> bool:
        return any(path == blocked or path.startswith(blocked + "/") for blocked in self.obstacles)

    def take_all(self) -> None:
        layout = self._layout
        for folder in layout.folders:
            self._walk_from(folder, self.stamps)
        for folder in {path.rpartition("/")[0] for path in layout.single_notes}:
            self._walk_from(folder, self.stamps, deep=False)
        stem = layout.active_tasks.removesuffix(".json")
        for path in [path for path in self.stamps if path.startswith(stem)]:
            if original_of(path) == layout.active_tasks:
                del self.stamps[path]
        self.take_ledgers()

    def take_ledgers(self) -> None:
        found: dict[str, str] = {}
        self._walk_from(self._layout.ledger_folder, found)
        self.ledgers = {path: stamp for path, stamp in found.items() if self._layout.is_ledger(path)}

    def take(self, spellings: Iterable[str]) -> bool:
        """Only these files and folders, which may be gone. False if only a full look can tell."""
        for spelling in spellings:
            file, path = self._root / spelling, key_of(spelling)
            try:
                status = os.lstat(file)
            except FileNotFoundError:
                if not file.parent.is_dir() or file.with_name(f".{file.name}{_PLACEHOLDER}").exists():
                    return False
                continue
            except OSError:
                return False
            if is_link(status) or path.count("/") >= MAX_DEPTH or not is_inside(self._vault, file):
                return False
            if stat.S_ISREG(status.st_mode):
                self.stamps[path] = stamp(status)
                if path != spelling:
                    self.spellings[path] = spelling
            elif stat.S_ISDIR(status.st_mode) and self._layout.folder_of(path) and self._layout.place(path):
                self._walk(spelling, self.stamps, deep=True)
            else:
                return False
        self.take_ledgers()
        return not self.obstacles

    def _walk_from(self, folder: str, found: dict[str, str], *, deep: bool = True) -> None:
        if is_inside(self._vault, self._root / folder):
            self._walk(folder, found, deep)
        else:
            self.obstacles[folder] = Fault.SYMLINK

    def _walk(self, folder: str, found: dict[str, str], deep: bool) -> None:
        try:
            with _opened(self._root / folder) as (names, lstat):
                subfolders = self._stamp_all(folder, names, lstat, found, deep)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError:
            if not folder:
                raise
            self.obstacles[key_of(folder)] = Fault.UNREADABLE
            return
        for subfolder in subfolders:
            if subfolder.count("/") < MAX_DEPTH:
                self._walk(subfolder, found, deep)
            else:
                self.obstacles[key_of(subfolder)] = Fault.TOO_DEEP

    def _stamp_all(
        self, folder: str, names: list[str], lstat: _Lstat, found: dict[str, str], deep: bool
    ) -> list[str]:
        """Returns the subfolders."""
        prefix = f"{folder}/" if folder else ""
        subfolders, ignoring = [], self._layout.ignores_more
        for name in names:
            if (name[-3:] != ".md" or name[0] in ".~") and is_ignored(name):  # most names need no closer look
                path = key_of(prefix + name[1:].removesuffix(_PLACEHOLDER))
                if name.endswith(_PLACEHOLDER) and self._layout.place(path):
                    self.obstacles[path] = Fault.UNREADABLE
                continue
            path = key_of(spelling := prefix + name)
            if (not deep and not self._layout.place(path)) or (
                ignoring and self._layout.is_configured_away(path)
            ):
                continue
            try:
                status = lstat(name)
                if stat.S_ISREG(status.st_mode) and path is spelling:
                    found[path] = stamp(status)
                    continue
                if is_link(status):
                    file = self._root / spelling
                    if not os.path.isfile(file) or not is_inside(self._vault, file):
                        self.obstacles[path] = Fault.SYMLINK
                        continue
                    status = os.stat(file)
            except FileNotFoundError:
                continue  # gone since it was listed
            except OSError:
                self.obstacles[path] = Fault.UNREADABLE
                continue
            if stat.S_ISREG(status.st_mode):
                found[path] = stamp(status)
                if path != spelling:
                    self.spellings[path] = spelling
            elif deep and stat.S_ISDIR(status.st_mode):
                subfolders.append(spelling)
        return subfolders
