"""How a folder stood when a task took its turn in place, and what the task has changed. It needs no git."""

import difflib
import json
import logging
import os
import shutil
import zipfile
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.encoding import decode
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.work.pins.exclusions import NOT_REVIEWED, WORKTREES, is_secret_file
from vaultcollab.work.pins.git import Worktree

logger = logging.getLogger(__name__)

MOST_FILES = 20_000
_LARGEST_TEXT = 1024 * 1024
_ALL_TEXTS = 32 * 1024 * 1024
_STAMPS = "stamps.json"

_Stamps = dict[str, list[int]]  # each file's size and time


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
    """A turn begins with `take` and ends with `settle`. What changes between turns is not the task's."""

    def __init__(self, ctx: Context, folder: Path, first_try: str) -> None:
        self._ctx = ctx
        self._folder = folder
        name = locations.short_hash(first_try, 16)
        self._snapshot = ctx.state / "baselines" / f"{name}.zip"
        self._settled = self._snapshot.with_suffix(".json")
        self.earlier_texts = folder / WORKTREES / f"before-{name[:8]}"  # where an agent can reach them

    def take(self) -> None:
        """The texts are kept as far as there is room, the latest first."""
        changed = self.settled()
        if (self._snapshot.exists() and changed is None) or (stamps := self._stamps()) is None:
            return
        paths = {change.path for change in changed or ()}
        first_stamps, first_texts = self._as_they_were(paths)
        stamps = {path: stamp for path, stamp in stamps.items() if path not in paths}
        self._snapshot.parent.mkdir(exist_ok=True)
        draft, room = self._snapshot.with_suffix(".new"), _ALL_TEXTS
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_STAMPS, json.dumps(stamps | first_stamps))
            for path, first in first_texts.items():
                archive.writestr(_entry_for(path), first)
            for path, (size, _) in sorted(stamps.items(), key=lambda item: -item[1][1]):
                if size <= room and (text := self._text_of(path)) is not None:
                    archive.writestr(_entry_for(path), text)
                    room -= size
        draft.replace(self._snapshot)
        self._settled.unlink(missing_ok=True)

    def settle(self) -> list[FolderChange] | None:
        """None if the changes cannot be known."""
        if (changes := self._changes_so_far()) is not None:
            draft = self._settled.with_suffix(".new")
            draft.write_text(json.dumps(changes), "ascii")
            draft.replace(self._settled)
            self._put_out(self._as_they_were([change.path for change in changes])[1])
        return changes

    def settled(self) -> list[FolderChange] | None:
        """None during a turn too."""
        if not self._settled.exists():
            return None
        return [FolderChange(*change) for change in json.loads(self._settled.read_bytes())]

    def changes(self) -> list[FolderChange] | None:
        return self._changes_so_far() if (settled := self.settled()) is None else settled

    def forget(self, *, earlier_texts_too: bool) -> None:
        if earlier_texts_too:
            self._put_out({})
        self._settled.unlink(missing_ok=True)
        self._snapshot.unlink(missing_ok=True)

    def _put_out(self, texts: dict[str, bytes]) -> None:
        """In place of those that are there."""
        ours = self.earlier_texts.parent
        if self.earlier_texts.resolve() != self._folder.resolve() / ours.name / self.earlier_texts.name:
            logger.warning("%s: a link leads elsewhere, so nothing is written there", self.earlier_texts)
            return
        if self.earlier_texts.exists():
            shutil.rmtree(self.earlier_texts)
        for path, text in texts.items():
            (self.earlier_texts / path).parent.mkdir(parents=True, exist_ok=True)
            (self.earlier_texts / path).write_bytes(text)
        if texts and not os.path.lexists(ours / ".gitignore"):
            (ours / ".gitignore").write_bytes(b"*\n")
        elif ours.is_dir() and os.listdir(ours) == [".gitignore"]:
            shutil.rmtree(ours)

    def _as_they_were(self, paths: Collection[str]) -> tuple[_Stamps, dict[str, bytes]]:
        """Those that were there, and those whose texts are kept."""
        if not paths:
            return {}, {}
        with zipfile.ZipFile(self._snapshot) as archive:
            then, kept = json.loads(archive.read(_STAMPS)), set(archive.namelist())
            texts = {path: archive.read(_entry_for(path)) for path in paths if _entry_for(path) in kept}
        return {path: then[path] for path in paths if path in then}, texts

    def _changes_so_far(self) -> list[FolderChange] | None:
        if not (self._snapshot.exists() and self._folder.is_dir()) or (now := self._stamps()) is None:
            return None
        with zipfile.ZipFile(self._snapshot) as archive:
            then = json.loads(archive.read(_STAMPS))
        paths = sorted(path for path in {*then, *now} if then.get(path) != now.get(path))
        _, texts = self._as_they_were(paths)
        changes = []
        for path in paths:
            before = texts.get(path) if path in then else b""
            after = self._text_of(path) if path in now else b""
            is_only_touched = path in then and path in now and before is not None and before == after
            if not is_only_touched:
                changes.append(FolderChange(path, path not in then, path not in now, _hunks(before, after)))
        return changes

    def _stamps(self) -> _Stamps | None:
        """None if there are too many."""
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

    def _text_of(self, path: str) -> bytes | None:
        """In its own encoding, so that it can be put back as it was."""
        file = self._folder / path
        is_readable = (
            not file.is_symlink() and os.access(file, os.R_OK) and file.stat().st_size <= _LARGEST_TEXT
        )
        if not is_readable or is_secret_file(self._ctx, file):
            return None
        return None if "\0" in decode(text := file.read_bytes()).text else text


def _entry_for(path: str) -> str:
    return locations.short_hash(path, 24)


def _hunks(before: bytes | None, after: bytes | None) -> str:
    if before is None or after is None:
        return ""
    lines = difflib.unified_diff(
        decode(before).text.splitlines(), decode(after).text.splitlines(), lineterm=""
    )
    return "\n".join(islice(lines, 2, None))
