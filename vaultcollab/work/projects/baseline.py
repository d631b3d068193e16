"""How a folder stood when a task began in place, by which its changes are shown. It needs no git."""

import difflib
import json
import os
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.encoding import decode
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.work.pins.exclusions import NOT_REVIEWED, is_secret_file
from vaultcollab.work.pins.git import Worktree

MOST_FILES = 20_000
_LARGEST_TEXT = 1024 * 1024
_ALL_TEXTS = 32 * 1024 * 1024
_STAMPS = "stamps.json"


class FolderChange(NamedTuple):
    path: str
    is_new: bool
    is_deleted: bool
    hunks: str  # empty if its text is not known, or is a secret

    @property
    def lines(self) -> tuple[int, int]:
        signs = [line[:1] for line in self.hunks.split("\n")]
        return signs.count("+"), signs.count("-")


class Baseline:
    def __init__(self, ctx: Context, folder: Path, task_id: str) -> None:
        self._ctx = ctx
        self._folder = folder
        self._file = ctx.state / "baselines" / f"{locations.short_hash(task_id, 16)}.zip"

    def take(self) -> None:
        """Only once. The texts are kept as far as there is room, the latest first."""
        if self._file.exists() or (stamps := self._stamps()) is None:
            return
        self._file.parent.mkdir(exist_ok=True)
        draft, room = self._file.with_suffix(".new"), _ALL_TEXTS
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_STAMPS, json.dumps(stamps))
            for path, (size, _) in sorted(stamps.items(), key=lambda item: -item[1][1]):
                if size <= room and (text := self._text_of(path)) is not None:
                    archive.writestr(_entry_for(path), text)
                    room -= size
        draft.replace(self._file)

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)

    def changes(self) -> list[FolderChange] | None:
        """None if they cannot be known."""
        if not self._file.exists() or (now := self._stamps()) is None:
            return None
        changes = []
        with zipfile.ZipFile(self._file) as archive:
            then, kept = json.loads(archive.read(_STAMPS)), set(archive.namelist())
            for path in sorted(path for path in {*then, *now} if then.get(path) != now.get(path)):
                earlier = archive.read(_entry_for(path)).decode() if _entry_for(path) in kept else None
                before, after = earlier if path in then else "", self._text_of(path) if path in now else ""
                is_only_touched = path in then and path in now and before is not None and before == after
                if not is_only_touched:
                    changes.append(
                        FolderChange(path, path not in then, path not in now, _hunks(before, after))
                    )
        return changes

    def _stamps(self) -> dict[str, list[int]] | None:
        """Sizes and times. None if there are too many."""
        files = [path for path in islice(self._paths(), MOST_FILES + 1) if (self._folder / path).is_file()]
        found = ((path, (self._folder / path).stat()) for path in files)
        return (
            None
            if len(files) > MOST_FILES
            else {path: [each.st_size, each.st_mtime_ns] for path, each in found}
        )

    def _paths(self) -> Iterator[str]:
        if (self._folder / ".git" / "HEAD").exists():
            listed = Worktree(self._folder).fields(
                "ls-files", "-z", "--cached", "--others", "--exclude-standard"
            )
            yield from (path for path in listed if NOT_REVIEWED.isdisjoint(path.split("/")))
            return
        for folder, folders, files in os.walk(self._folder):
            folders[:] = [name for name in folders if name not in NOT_REVIEWED]
            within = Path(folder).relative_to(self._folder)
            yield from ((within / name).as_posix() for name in files if name not in NOT_REVIEWED)

    def _text_of(self, path: str) -> str | None:
        file = self._folder / path
        is_readable = (
            not file.is_symlink() and os.access(file, os.R_OK) and file.stat().st_size <= _LARGEST_TEXT
        )
        if not is_readable or is_secret_file(self._ctx, file):
            return None
        return None if "\0" in (text := decode(file.read_bytes()).text) else text


def _entry_for(path: str) -> str:
    return locations.short_hash(path, 24)


def _hunks(before: str | None, after: str | None) -> str:
    if before is None or after is None:
        return ""
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    return "\n".join(islice(lines, 2, None))
