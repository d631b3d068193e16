"""Reading the files whose stamps differ. It happens outside any transaction."""

import logging
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from vaultcollab.format.notes.note import Note
from vaultcollab.scan.credentials import is_copy
from vaultcollab.scan.examiner import Examined, Examiner
from vaultcollab.scan.large_files import COARSEST_CLOCK, is_large, mark_unreadable
from vaultcollab.scan.unwatched import path_in_space
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import FileContent, read_content, stamp
from vaultcollab.store.vault.layout import is_markdown
from vaultcollab.store.vault.listing import Snapshot

logger = logging.getLogger(__name__)

_BATCH_FILES = 100
_BATCH_BYTES = 1024 * 1024


class FileRead(NamedTuple):
    path: str
    spelling: str
    stamp: str
    doubtful: bool  # read so soon after a write that another write might not change the stamp
    sha256: str
    examined: Examined | None  # None if the index knows these bytes


class FileReader:
    def __init__(self, ctx: Context, snapshot: Snapshot, large: Mapping[str, str], *, reparse: bool) -> None:
        """`large` has the hashes of the large files, as they are in the snapshot."""
        self._ctx = ctx
        self._snapshot = snapshot
        self._large = large
        self._reparse = reparse
        tracked = (file for file in ctx.journal.secret_files.all() if not file.lost_at)
        self._secret = {path_in_space(ctx, file.path): file for file in tracked}

    @cached_property
    def _examiner(self) -> Examiner:
        """Most scans find nothing to examine."""
        return Examiner(self._ctx.config, self._ctx.vocabulary, self._ctx.credentials.mask)

    def batches(self, paths: Iterable[str]) -> Iterator[list[FileRead]]:
        batch: list[FileRead] = []
        size = 0
        for path in paths:
            if read := self._read_or_report(path):
                batch.append(read)
                size += len(read.examined.note.data) if read.examined and read.examined.note else 0
            if len(batch) >= _BATCH_FILES or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _read_or_report(self, path: str) -> FileRead | None:
        try:
            return self._read(path)
        except FileNotFoundError:
            return None  # the next scan finds it gone
        except Exception as error:  # one broken note never stops a scan
            if not isinstance(error, OSError):
                logger.exception("%s", self._ctx.say("cli.not_parsed", path=path))
            mark_unreadable(self._ctx, path)
            return None

    def _read(self, path: str) -> FileRead | None:
        layout = self._ctx.layout
        row, read_at = self._ctx.journal.index.get(path), time.time()
        if (place := layout.place(path)) is None or (content := self._content(path)) is None:
            return None
        examined = None
        if row is None or row.sha256 != content.sha256 or row.outdated or self._reparse:
            examined = self._examiner.examine(path, place, content)
            if self._is_secret(path, examined.note):
                examined = examined.concealed(path)
        status = content.status
        doubtful = any(
            abs(read_at - written) < COARSEST_CLOCK for written in (status.st_mtime, status.st_ctime)
        )
        spelling = self._snapshot.spellings.get(path, path)
        return FileRead(path, spelling, stamp(status), doubtful, content.sha256, examined)

    def _is_secret(self, path: str, note: Note | None) -> bool:
        layout, file = self._ctx.layout, self._snapshot.file(path)
        if layout.is_secret(path) or path in self._secret:
            return True
        if os.path.islink(file) and layout.is_secret(os.path.basename(os.path.realpath(file))):
            return True
        return note is not None and any(is_copy(known, note) for known in self._secret.values())

    def _content(self, path: str) -> FileContent | None:
        """None for a large file that is being written."""
        file = self._snapshot.file(path)
        if not is_large(stamp(status := os.stat(file))):
            return read_content(file, keep=is_markdown(path))
        unchanged = path in self._large and stamp(status) == self._snapshot.stamps[path]
        return FileContent(status, self._large[path], None) if unchanged else None
