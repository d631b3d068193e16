"""Carrying a task's changes over to a branch that has moved. It touches no checkout and no branch."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import PLAIN_FILE, Change

_MOST_CONFLICTS = 127  # `git merge-file` counts them in its exit status, and fails with a higher one


class Merged(NamedTuple):
    tree: str
    shared: list[str]  # the files that both have changed. Without any, the changes are exactly as they were
    conflicts: list[str]  # those of them that somebody has to settle


class Sides(NamedTuple):
    base: str
    work: str  # a commit of the task's
    tip: str  # of the project's branch


def merge(git: Worktree, sides: Sides, labels: tuple[str, str]) -> Merged:
    """`labels` name the task's side and the branch's in a conflict's markers."""
    if sides.base == sides.tip:
        return Merged(git.tree_of(sides.work), [], [])
    ours, theirs = (git.changes_between(sides.base, side) for side in (sides.work, sides.tip))
    shared = [path for path, change in ours.items() if path in theirs and theirs[path] != change]
    with tempfile.TemporaryDirectory() as folder:
        files = _Files(git, Path(folder), sides.base, labels)
        merged = {path: files.merged(path, ours[path], theirs[path]) for path in shared}
        tree = files.tree_with(sides.tip, ours | {path: change for path, (change, _) in merged.items()})
    # A file of one may stand where the other has a folder.
    displaced = sorted(git.changes_between(sides.tip, tree).keys() - ours.keys())
    conflicts = [path for path, (_, is_clean) in merged.items() if not is_clean]
    return Merged(tree, shared + displaced, conflicts + displaced)


class _Files:
    def __init__(self, git: Worktree, folder: Path, base: str, labels: tuple[str, str]) -> None:
        self._git = git.using(GIT_INDEX_FILE=folder / "index")
        self._folder = folder
        self._base = base
        self._labels = labels

    def merged(self, path: str, ours: Change, theirs: Change) -> tuple[Change, bool]:
        """With whether it is clean. Where lines cannot be merged, a version that exists is kept."""
        are_files = ours.mode.startswith(PLAIN_FILE) and theirs.mode.startswith(PLAIN_FILE)
        if not are_files or self._git.is_filtered(path):  # of which git may hold only a pointer
            return ours if ours.now else theirs, False
        names = [
            self._copy(name, blob) for name, blob in (("a", ours.now), ("o", ours.was), ("b", theirs.now))
        ]
        labels = ("-L", self._labels[0], "-L", "base", "-L", self._labels[1])
        done = self._git.attempt("merge-file", "--stdout", *labels, *names)
        if not 0 <= done.returncode <= _MOST_CONFLICTS:
            return ours, False  # it is binary
        blob = self._git.text("hash-object", "-w", "--stdin", given=done.stdout)
        before = self._git.added_by(self._base, path)
        mode = theirs.mode if before and before.mode == ours.mode else ours.mode
        return Change(mode, theirs.now, blob), done.returncode == 0

    def _copy(self, name: str, blob: str) -> str:
        (file := self._folder / name).write_bytes(self._git.output("cat-file", "blob", blob) if blob else b"")
        return str(file)

    def tree_with(self, commit: str, changes: dict[str, Change]) -> str:
        deletions_first = sorted(changes.items(), key=lambda item: bool(item[1].now))
        lines = (f"{change.mode} {change.now or change.was}\t{path}\0" for path, change in deletions_first)
        whole = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
        self._git.output(*whole, "read-tree", commit)
        self._git.output(*whole, "update-index", "-z", "--index-info", given=os.fsencode("".join(lines)))
        return self._git.text(*whole, "write-tree")
