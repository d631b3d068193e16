"""Reading files of the vault, and never leaving it."""

import hashlib
import os
import stat
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import UsageError

MAX_NOTE_BYTES = 16 * 1024 * 1024
_CHUNK = 1024 * 1024


class StampParts(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int
    inode: int


class FileContent(NamedTuple):
    status: os.stat_result
    sha256: str
    data: bytes | None  # None if the file is only hashed


def stamp(status: os.stat_result) -> str:
    """Size and mtime alone miss an edit that puts the mtime back."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def parse_stamp(stamp: str) -> StampParts:
    return StampParts(*map(int, stamp.split(":")))


def stamp_of(file: Path | str) -> str | None:
    try:
        return stamp(os.stat(file))
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_inside(folder: Path, file: Path | str) -> bool:
    """Whether `file`, with its links followed, is in `folder`, which must be a real path."""
    return Path(os.path.realpath(file)).is_relative_to(folder)


def confined(vault: Path, file: Path) -> Path:
    if not is_inside(vault, file):
        raise UsageError("outside_vault", note=file)
    return file


def read_content(file: Path | str, *, keep: bool = True) -> FileContent:
    """The stamp is taken first, so that a write during the read shows as a later change."""
    status = os.stat(file)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "not a regular file", str(file))
    with open(file, "rb") as stream:
        if keep and status.st_size <= MAX_NOTE_BYTES:
            data = stream.read()
            return FileContent(status, hashlib.sha256(data).hexdigest(), data)
        return FileContent(status, hashlib.file_digest(stream, "sha256").hexdigest(), None)


def hash_of(file: str) -> str:
    """Of a file that fits into memory, at the least cost for many small ones."""
    with open(file, "rb", buffering=0) as stream:
        return hashlib.sha256(stream.readall()).hexdigest()


def hash_if_unchanged(file: str, expected: str) -> str | None:
    """Of the large file that has this stamp. It gives up, with None, as soon as the stamp differs."""
    digest = hashlib.sha256()
    with open(file, "rb", buffering=0) as stream:
        while chunk := stream.read(_CHUNK):
            digest.update(chunk)
            if stamp_of(file) != expected:
                return None
    return digest.hexdigest()
