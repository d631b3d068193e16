"""The only ways in which vaultcollab writes to the vault.

An existing note is appended to, or overwritten at the same length. It is never replaced.
"""

import errno
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from vaultcollab.errors import RefusedError
from vaultcollab.store.vault.exclusive import append_to, open_exclusive
from vaultcollab.store.vault.files import stamp

T = TypeVar("T")
_PATIENCE = 3.0
_DRAFT = ".vaultcollab-{}.tmp"


def patiently(action: Callable[[], T]) -> T:
    """On Windows, editors, sync tools and virus scanners hold files for a moment."""
    deadline = time.monotonic() + _PATIENCE
    pause = 0.005
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(pause)
            pause = min(pause * 2, 0.05)


class OpenNote:
    """A note's bytes as they are now, and the two permitted changes to them."""

    def __init__(self, file: Path, descriptor: int, may_overwrite: bool) -> None:
        self._file = file
        self._descriptor = descriptor
        self.may_overwrite = may_overwrite
        self.stamp = stamp(os.stat(file))
        self.data = self._read()

    def _read(self) -> bytes:
        with open(self._descriptor, "rb", buffering=0, closefd=False) as stream:
            stream.seek(0)
            return stream.read()

    def append(self, data: bytes) -> None:
        try:
            written = append_to(self._descriptor, data)
            if written < len(data):
                # Half a line would damage the note. Take back our own bytes, if they are the last.
                end = os.lseek(self._descriptor, 0, os.SEEK_CUR)
                if os.fstat(self._descriptor).st_size == end:
                    os.ftruncate(self._descriptor, end - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError as error:
            error.filename = str(self._file)
            raise

    def overwrite(self, offset: int, data: bytes) -> bool:
        """False, with nothing written, if someone else may be writing."""
        if not self.may_overwrite or self._read() != self.data:
            return False
        os.lseek(self._descriptor, offset, os.SEEK_SET)
        os.write(self._descriptor, data)
        return True


def is_read_only(file: Path) -> bool:
    """By its owner's wish, which holds for an administrator too, or by its drive."""
    return not (os.stat(file).st_mode & 0o222 and os.access(file, os.W_OK))


@contextmanager
def open_note(file: Path) -> Iterator[OpenNote]:
    if is_read_only(file):
        raise RefusedError("read_only", file=file)
    descriptor, may_overwrite = patiently(lambda: open_exclusive(file))
    try:
        yield OpenNote(file, descriptor, may_overwrite)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _write_new(file: Path, data: bytes, *, durable: bool = True, mode: int = 0o666) -> None:
    with open(file, "xb", opener=partial(os.open, mode=mode)) as stream:
        stream.write(data)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


@contextmanager
def _draft_beside(destination: Path) -> Iterator[Path]:
    """A hidden name, which scans ignore."""
    draft = destination.with_name(_DRAFT.format(os.urandom(6).hex()))
    try:
        yield draft
    except OSError as error:
        error.filename = str(destination)
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink(missing_ok=True)


def create_file(file: Path, text: str) -> bool:
    """A new file that appears whole. False if the name is taken."""
    if os.path.lexists(file):
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    with _draft_beside(file) as draft:
        _write_new(draft, text.encode())
        try:
            os.link(draft, file)  # unlike a rename, it never replaces
        except FileExistsError:
            return False
        except OSError:  # no hard links on FAT and on some cloud drives
            return move_without_replacing(draft, file)
    return True


def create_by_content(folder: Path, chunks: Iterable[bytes], name_for: Callable[[str], str]) -> str:
    """A file that appears whole, under the name that its hash gives it. It may be there already."""
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with _draft_beside(folder / "…") as draft:
        with draft.open("xb") as stream:
            for chunk in chunks:
                stream.write(chunk)
                digest.update(chunk)
            stream.flush()
            os.fsync(stream.fileno())
        move_without_replacing(draft, folder / (name := name_for(digest.hexdigest())))
    return name


def remove_old_drafts(folder: Path, before: float) -> None:
    """Those in its subfolders that a killed process has left, which may be large."""
    for draft in folder.glob(f"*/{_DRAFT.format('*')}"):
        if draft.stat().st_mtime < before:
            draft.unlink(missing_ok=True)


def create_folder(folder: Path, files: Mapping[str, str]) -> bool:
    """A new folder whose files all appear at once. False if the name is taken."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _draft_beside(folder) as draft:
        draft.mkdir()
        for name, text in files.items():
            _write_new(draft / name, text.encode())
        return move_without_replacing(draft, folder)


def move_without_replacing(source: Path, destination: Path) -> bool:
    if os.path.lexists(destination):
        return False
    patiently(lambda: os.rename(source, destination))
    return True


def replace_file(file: Path, data: bytes, *, durable: bool = False, private: bool = False) -> bool:
    """Replace a file that is no one's note, atomically. False if it was the same already."""
    same_size = file.is_file() and not file.is_symlink() and file.stat().st_size == len(data)
    if same_size and not private and patiently(file.read_bytes) == data:
        return False
    with _draft_beside(file) as draft:
        _write_new(draft, data, durable=durable, mode=0o600 if private else 0o666)
        if file.is_file() and not private:
            shutil.copymode(file, draft)
        patiently(lambda: os.replace(draft, file))
    return True
