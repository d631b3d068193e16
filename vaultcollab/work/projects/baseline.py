"""How a folder stood when a task took its turn in place, and what the task has changed. It needs no git."""

import difflib
import json
import logging
import os
import shutil
import zipfile
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, starmap
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.encoding import decode
from vaultcollab.format.patterns import regex
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.exclusions import NOT_REVIEWED, WORKTREES, is_secret_file
from vaultcollab.work.pins.git import Worktree

logger = logging.getLogger(__name__)

MOST_FILES = 20_000
_LARGEST_TEXT = 1024 * 1024
_ALL_TEXTS = 32 * 1024 * 1024
_STAMPS = "stamps.json"
_OUR_ID = regex(r"T-[0-9]{6}-[0-9a-f]{6}")  # any other is a note's name, and must not choose a path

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


class _Record(NamedTuple):
    """A stretch is a run of turns between which nobody else has touched the task's files."""

    stretch: int = 1
    earlier: Sequence[FolderChange] = ()  # in the stretches before
    changes: Sequence[FolderChange] = ()  # in this one
    left: _Stamps | None = None  # how its last turn has left those files. None during a turn


class Baseline:
    """A turn begins with `take` and ends with `settle`. What changes between turns is not the task's."""

    def __init__(self, ctx: Context, folder: Path, first_try: str) -> None:
        self._ctx = ctx
        self._folder = folder
        name = locations.short_hash(first_try, 16)
        self._snapshot = ctx.state / "baselines" / f"{name}.zip"
        self._record_file = self._snapshot.with_suffix(".json")
        # Where an agent can reach them, in a subfolder for each stretch.
        self.earlier_texts = (
            folder / WORKTREES / f"before-{first_try if _OUR_ID.fullmatch(first_try) else name}"
        )

    @property
    def is_in_a_turn(self) -> bool:
        return self._snapshot.exists() and self._record().left is None

    def take(self) -> None:
        if self.is_in_a_turn or (stamps := self._stamps()) is None:
            return
        record = self._record()
        paths = {change.path for change in record.changes}
        if _only(paths, stamps) != (record.left or {}):  # somebody else has edited them
            record, paths = _Record(record.stretch + 1, [*record.earlier, *record.changes]), set()
        self._take_snapshot({path: stamp for path, stamp in stamps.items() if path not in paths}, paths)
        self._write(record._replace(left=None))

    def settle(self) -> list[FolderChange] | None:
        """Like `changes`."""
        if (now := self._stamps() if self._snapshot.exists() else None) is None:
            return None
        record, changes = self._record(), self._changes_until(now)
        paths = {change.path for change in changes}
        self._put_out(self.earlier_texts / str(record.stretch), self._as_they_were(paths)[1])
        self._write(record._replace(changes=changes, left=_only(paths, now)))
        return self.changes()

    def changes(self) -> list[FolderChange] | None:
        """In all of its turns that have ended. None if they cannot be known."""
        record = self._record()
        return _by_file([*record.earlier, *record.changes]) if self._snapshot.exists() else None

    def forget(self, *, earlier_texts_too: bool) -> None:
        if earlier_texts_too:
            self._put_out(self.earlier_texts, {})
        self._snapshot.unlink(missing_ok=True)
        self._record_file.unlink(missing_ok=True)

    def _record(self) -> _Record:
        if not self._record_file.exists():
            return _Record()
        stretch, earlier, changes, left = json.loads(self._record_file.read_bytes())
        return _Record(stretch, [*starmap(FolderChange, earlier)], [*starmap(FolderChange, changes)], left)

    def _write(self, record: _Record) -> None:
        replace_file(self._record_file, json.dumps(record).encode())

    def _take_snapshot(self, stamps: _Stamps, as_before: Collection[str]) -> None:
        """The texts are kept as far as there is room, the latest first."""
        first_stamps, first_texts = self._as_they_were(as_before)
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

    def _put_out(self, place: Path, texts: dict[str, bytes]) -> None:
        """Instead of those that are there."""
        if place.resolve() != self._folder.resolve() / place.relative_to(self._folder):
            logger.warning("%s: a link leads elsewhere, so nothing is written there", place)
            return
        if place.exists():
            shutil.rmtree(place)
        for path, text in texts.items():
            (place / path).parent.mkdir(parents=True, exist_ok=True)
            (place / path).write_bytes(text)
        ours = self.earlier_texts.parent
        if self.earlier_texts.is_dir() and not os.listdir(self.earlier_texts):
            self.earlier_texts.rmdir()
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
        return _only(paths, then), texts

    def _changes_until(self, now: _Stamps) -> list[FolderChange]:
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
        """None if there are too many, or the folder is gone."""
        if not self._folder.is_dir():
            return None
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


def _only(paths: Collection[str], stamps: _Stamps) -> _Stamps:
    return {path: stamps[path] for path in paths if path in stamps}


def _by_file(changes: Sequence[FolderChange]) -> list[FolderChange]:
    """What was done to one file in several stretches follows in order."""
    joined: dict[str, FolderChange] = {}
    for change in changes:
        if first := joined.get(change.path):
            hunks = "\n".join(filter(None, (first.hunks, change.hunks)))
            joined[change.path] = change._replace(is_new=first.is_new, hunks=hunks)
        else:
            joined[change.path] = change
    return sorted(joined.values())


def _entry_for(path: str) -> str:
    return locations.short_hash(path, 24)


def _hunks(before: bytes | None, after: bytes | None) -> str:
    if before is None or after is None:
        return ""
    lines = difflib.unified_diff(
        decode(before).text.splitlines(), decode(after).text.splitlines(), lineterm=""
    )
    return "\n".join(islice(lines, 2, None))
