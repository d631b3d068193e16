"""The files in a task's worktree: which are work, which are by-products, and which no commit may have."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.encoding import decode
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.exclusions import NOT_REVIEWED, WORKTREES, is_secret_file
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.projects.places import worktree_root
from vaultcollab.work.projects.repository import Repository

_INCLUDED = ".worktreeinclude"
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


class Record(NamedTuple):
    """What we know of a worktree, kept beside git's own files for it. One without it is half made."""

    by_products: dict[str, str]  # the files that are nobody's work, with their stamps
    ignored: Sequence[str] = ()  # and those that git ignores
    is_prepared: bool = False


class WorktreeFiles:
    def __init__(self, ctx: Context, repository: Repository, key: str) -> None:
        self._ctx = ctx
        self.repository = repository
        self.root = worktree_root(repository.project, key)
        self._own = repository.git.repository / "worktrees" / key
        self._record_file = self._own / "vaultcollab.json"
        # By name, as an agent can edit the file that leads from the worktree to the repository.
        self._git = Worktree(self.root).using(GIT_DIR=self._own, GIT_WORK_TREE=self.root)

    @property
    def exists(self) -> bool:
        return self._record_file.exists() and self._has_files

    @property
    def was_deleted(self) -> bool:
        return self._record_file.exists() and not self._has_files

    @property
    def _has_files(self) -> bool:
        return self.root.is_dir() and any(self.root.iterdir())

    def _copy_included(self) -> Iterator[tuple[str, str]]:
        """Never as links, through which an agent would edit the person's own files."""
        checkout = self.repository.git
        if not (listed := checkout.root / _INCLUDED).is_file():
            return
        with tempfile.TemporaryDirectory() as folder:
            (patterns := Path(folder, "patterns")).write_text(decode(listed.read_bytes()).text, "utf-8")
            paths = checkout.fields("ls-files", "-z", "--others", "--ignored", f"--exclude-from={patterns}")
        for path in paths:
            source, copy = checkout.root / path, self.root / path
            is_free = not os.path.lexists(copy) and Path(os.path.realpath(copy)).is_relative_to(self.root)
            if source.is_file() and is_free and WORKTREES not in path.split("/"):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(source, copy)
                yield path, _stamp(copy)

    @property
    def record(self) -> Record:
        return Record(**json.loads(self._record_file.read_bytes()))

    def _write(self, record: Record) -> None:
        replace_file(self._record_file, json.dumps(record._asdict()).encode(), durable=True)

    def mark_prepared(self) -> None:
        self._write(self.record._replace(is_prepared=True))

    @contextmanager
    def making_by_products(self, *, new_files_only: bool) -> Iterator[None]:
        """What is written meanwhile is nobody's work, for as long as it stays as it is."""
        list_files = self._untracked if new_files_only else self._changed
        before, ignored = set(list_files()), self._ignored()
        stamps = {path: _stamp(self.root / path) for path in before}
        try:
            yield
        finally:
            if self.exists:
                record = self.record
                work = {path for path in before if record.by_products.get(path) != stamps[path]}
                made = {path: _stamp(self.root / path) for path in list_files() if path not in work}
                known = sorted({*record.ignored, *(self._ignored() - ignored)})
                self._write(record._replace(by_products=record.by_products | made, ignored=known))

    def _untracked(self) -> list[str]:
        return self._git.fields(*_UNTRACKED, *(f"--exclude={name}" for name in sorted(NOT_REVIEWED)))

    def _changed(self) -> list[str]:
        return [*self._git.fields("ls-files", "-z", "--modified"), *self._untracked()]

    def _ignored(self) -> set[str]:
        listed = self._git.fields(*_UNTRACKED, "--ignored", "--directory")
        return {path for path in listed if NOT_REVIEWED.isdisjoint(path.split("/"))}

    def is_work(self) -> Callable[[Path], bool]:
        """A test of a file that has changed."""
        by_products, tracked = self.record.by_products, set(self._git.fields("ls-files", "-z"))

        def test(file: Path) -> bool:
            path = file.relative_to(self.root).as_posix()
            is_generated = path not in tracked and not NOT_REVIEWED.isdisjoint(path.split("/"))
            return not is_generated and by_products.get(path) != _stamp(file)

        return test

    def left_out(self) -> list[str]:
        """New files that may hold secrets, and other repositories. No commit of ours has them."""
        return [path for path in self._without_by_products(self._untracked()) if self._must_stay_out(path)]

    def unknown_ignored(self) -> list[str]:
        record = self.record
        known = {*record.ignored, *record.by_products}
        return sorted(path for path in self._ignored() if not any(each.startswith(path) for each in known))

    def _must_stay_out(self, path: str) -> bool:
        return path.endswith("/") or is_secret_file(self._ctx, self.root / path)

    def _without_by_products(self, paths: list[str]) -> list[str]:
        by_products = self.record.by_products
        return [path for path in paths if by_products.get(path) != _stamp(self.root / path)]


def _stamp(file: Path) -> str:
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
