"""The files in a task's worktree: which are work, which are by-products, and which no commit may have."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError
from vaultcollab.format.encoding import decode
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.exclusions import GENERATED, WORKTREES, is_secret_file
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import SUBMODULE
from vaultcollab.work.pins.snapshot import stage
from vaultcollab.work.projects.places import worktree_root
from vaultcollab.work.projects.repository import Repository, hidden_files, some_of

_INCLUDED = ".worktreeinclude"
_UNTRACKED = ("ls-files", "-z", "--others", "--exclude-standard")


class Record(NamedTuple):
    """What we know of a worktree, kept beside git's own files for it. One without it is half made."""

    by_products: dict[str, str]  # the files that are nobody's work, with their stamps
    is_prepared: bool = False
    work_before_preparing: Sequence[str] | None = None  # only while that runs, or if we were killed in it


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
        """Files that git no longer knows may be work, and so must never pass for none."""
        if self._has_files and not self._own.exists():
            raise RefusedError("foreign_worktree", folder=self.root)
        return self._record_file.exists() and self._has_files

    @property
    def was_deleted(self) -> bool:
        return self._record_file.exists() and not self._has_files

    @property
    def _has_files(self) -> bool:
        return _holds_anything(self.root)

    def _copy_included(self) -> Iterator[tuple[str, str]]:
        """Never as links, through which an agent would edit the person's own files."""
        checkout = self.repository.git
        if not (listed := checkout.root / _INCLUDED).is_file():
            return
        with tempfile.TemporaryDirectory() as folder:
            (patterns := Path(folder, "patterns")).write_bytes(decode(listed.read_bytes()).text.encode())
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

        def list_files() -> list[str]:
            ignored = (path for entry in self._ignored() for path in self._files_at(entry))
            return [*(() if new_files_only else self._modified()), *self._untracked(), *ignored]

        record = self.record
        if record.is_prepared or (work := record.work_before_preparing) is None:
            work = self._without_by_products(list_files())
        if not record.is_prepared:
            self._write(record._replace(work_before_preparing=work))
        try:
            yield
        finally:
            if self.exists:
                made = {path: _stamp(self.root / path) for path in set(list_files()).difference(work)}
                self._write(Record(self.record.by_products | made, self.record.is_prepared))

    def _untracked(self) -> list[str]:
        return self._git.fields(*_UNTRACKED, *(f"--exclude={name}" for name in sorted(GENERATED)))

    def _modified(self) -> list[str]:
        """Those too that git has been told not to look at."""
        if hidden := hidden_files(self._git):
            for option in ("--no-assume-unchanged", "--no-skip-worktree"):
                self._git.output("update-index", option, "-z", "--stdin", given=_as_input(hidden))
        return self._git.fields("ls-files", "-z", "--modified")

    def _ignored(self) -> list[str]:
        """Files, and folders with a slash at their end."""
        listed = self._git.fields(*_UNTRACKED, "--ignored", "--directory")
        return [path for path in listed if GENERATED.isdisjoint(path.split("/"))]

    def _files_at(self, entry: str) -> Iterator[str]:
        if not entry.endswith("/"):
            yield entry
            return
        for folder, folders, names in os.walk(self.root / entry):
            folders[:] = set(folders) - GENERATED
            inner = Path(folder).relative_to(self.root).as_posix()
            yield from (f"{inner}/{name}" for name in names if name not in GENERATED)

    def is_work(self) -> Callable[[Path], bool]:
        """A test of a file that has changed."""
        by_products, tracked = self.record.by_products, set(self._git.fields("ls-files", "-z"))

        def test(file: Path) -> bool:
            path = file.relative_to(self.root).as_posix()
            is_generated = path not in tracked and not GENERATED.isdisjoint(path.split("/"))
            return not is_generated and by_products.get(path) != _stamp(file)

        return test

    def left_out(self) -> list[str]:
        """New files that may hold secrets, and other repositories. No commit of ours has what is in them."""
        new = [path for path in self._without_by_products(self._untracked()) if self._must_stay_out(path)]
        staged = self._git.fields("ls-files", "-z", "--stage")
        nested = [line.partition("\t")[2] for line in staged if line.startswith(SUBMODULE)]
        return new + [f"{path}/" for path in (*nested, ".git") if _holds_anything(self.root / path)]

    def unknown_ignored(self) -> list[str]:
        """The ignored files and folders that hold anything but by-products."""
        by_products = self.record.by_products
        return [
            entry
            for entry in self._ignored()
            if any(by_products.get(path) != _stamp(self.root / path) for path in self._files_at(entry))
        ]

    def _tree_of_its_work(self, base: str) -> str:
        git = self._git
        changed = [*self._modified(), *(path for path in self._untracked() if not self._must_stay_out(path))]
        stage(git, self._without_by_products(changed))
        # An agent's own `git add -A` takes by-products too, and a link in place of `node_modules`.
        added = [path for path, change in git.staged(base).items() if not change.was]
        links = (path for path in added if Path(path).name in GENERATED and (self.root / path).is_symlink())
        if strays := {*links, *set(added).difference(self._without_by_products(added))}:
            git.output("update-index", "--force-remove", "-z", "--stdin", given=_as_input(strays))
        return git.text("write-tree")

    def _require_room_for(self, tree: str) -> None:
        """A reset would overwrite a file that is in no commit."""
        gained = [path for path, change in self._git.staged(tree).items() if not change.now]
        if taken := self._without_by_products([path for path in gained if (self.root / path).is_file()]):
            raise RefusedError("in_the_way", folder=self.root, files=some_of(taken))

    def _must_stay_out(self, path: str) -> bool:
        return path.endswith("/") or is_secret_file(self._ctx, self.root / path)

    def _without_by_products(self, paths: list[str]) -> list[str]:
        by_products = self.record.by_products
        return [path for path in paths if by_products.get(path) != _stamp(self.root / path)]


def _holds_anything(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir())


def _as_input(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _stamp(file: Path) -> str:
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
