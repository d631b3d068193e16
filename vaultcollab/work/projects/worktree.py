"""A task's own worktree and branch: making them, committing what is there, and taking them away.

It lies inside the project, where it has the trust that a host has been given for that. Git alone knows
which branch it is for and where it started, in a ref, so that no note can choose either.
"""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import patiently, replace_file
from vaultcollab.work.pins.exclusions import WORKTREES
from vaultcollab.work.pins.record import Change
from vaultcollab.work.projects.merging import Merged, Sides, merge
from vaultcollab.work.projects.places import branch_of
from vaultcollab.work.projects.repository import HEADS, Repository, operation_in
from vaultcollab.work.projects.worktree_files import Record, WorktreeFiles

_EXCLUDED = f"# The worktrees of vaultcollab's tasks\n{WORKTREES}/\n"


class Start(NamedTuple):
    onto: str  # the branch that the work is for
    base: str  # the commit that its changes start from


class TaskWorktree(WorktreeFiles):
    def __init__(self, ctx: Context, repository: Repository, key: str) -> None:
        super().__init__(ctx, repository, key)
        self.branch = branch_of(key)
        self._starts = f"refs/vaultcollab/{key}/"

    # Making it

    def make(self, choose_branch: Callable[[], str]) -> None:
        """From its own branch if it has one, or else from the project's branch that is chosen."""
        git = self.repository.git
        if self.exists:
            self._mend_its_link()
            return
        self.repository.require_support()
        _remove_folder(self.root)
        _remove_folder(self._own)
        self._keep_out_of_git()
        if self.tip():
            git.output("worktree", "add", "--quiet", str(self.root), self.branch)
        else:
            onto = choose_branch()
            self._set_start(start := Start(onto, self.repository.tip_of(onto)))
            git.output("worktree", "add", "--quiet", "-b", self.branch, str(self.root), start.base)
        self._write(Record(by_products=dict(self._copy_included())))

    def _mend_its_link(self) -> None:
        """After the project has been moved, or the file has been deleted."""
        link = self.root / ".git"
        named = os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip() if link.is_file() else ""
        if Path(os.path.realpath(self.root / named)) != self._own and not link.is_dir():
            link.unlink(missing_ok=True)  # Windows hides it, and then lets nobody write it
            link.write_bytes(os.fsencode(f"gitdir: {self._own.as_posix()}\n"))
            (self._own / "gitdir").write_bytes(os.fsencode(f"{link.as_posix()}\n"))

    def _keep_out_of_git(self) -> None:
        exclude = Path(os.path.realpath(self.repository.git.repository / "info" / "exclude"))
        before = exclude.read_bytes() if exclude.exists() else b""
        if f"{WORKTREES}/".encode() not in before.splitlines():
            exclude.parent.mkdir(exist_ok=True)
            replace_file(exclude, before + b"\n" * (before[-1:] not in (b"", b"\n")) + _EXCLUDED.encode())

    # Its work

    def tip(self) -> str:
        return self.repository.tip_of(self.branch)

    def start(self) -> Start:
        """A base moves on if somebody has merged the project's branch into this one."""
        git = self.repository.git
        listed = git.line("for-each-ref", "--count=1", "--format=%(objectname) %(refname)", self._starts)
        base, _, ref = listed.partition(" ")
        onto = ref.removeprefix(self._starts) or self.repository.current_branch()
        fork = git.attempt("merge-base", HEADS + self.branch, HEADS + onto).stdout.decode().strip()
        if not (base or fork):
            raise RefusedError("foreign_worktree", folder=self.root)
        return Start(onto, fork if fork and (not base or git.is_ancestor(base, fork)) else base)

    def _start_refs(self) -> list[str]:
        return self.repository.git.line("for-each-ref", "--format=%(refname)", self._starts).splitlines()

    def _set_start(self, start: Start) -> None:
        git, wanted = self.repository.git, self._starts + start.onto
        for ref in self._start_refs():
            if ref != wanted:
                git.output("update-ref", "-d", ref)
        git.output("update-ref", wanted, start.base)

    def save(self, message: str) -> str:
        """Commit all that is work. Returns the tip of its branch."""
        if operation_in(self._own) == "rebase":  # its files lack the commits that are still to come
            raise RefusedError("git_busy", folder=self.root, operation="rebase")
        git, tip, base = self._git, self.tip(), self.start().base
        tree = self._tree_of_its_work(base)
        head = git.resolve("HEAD")  # an agent with a shell may have moved that
        if head == tip and tree == git.tree_of(tip):
            return tip
        parents = [commit for commit in (head, tip) if commit] or [base]
        git.output("update-ref", HEADS + self.branch, saved := self.repository.commit(tree, parents, message))
        git.output("symbolic-ref", "HEAD", HEADS + self.branch)
        return saved

    def merged(self, work: str, base: str, start: Start) -> Merged:
        return merge(self.repository.git, Sides(base, work, start.base), (self.branch, start.onto))

    def move_to(self, start: Start, tree: str) -> str:
        """Call once its work is saved. Returns the new tip of its branch."""
        self._require_room_for(tree)
        commit = self.repository.commit(tree, [self.tip(), start.base], f"Merge {start.onto}")
        self._git.output("reset", "--quiet", "--hard", commit)
        self._set_start(start)
        return commit

    def unsettled_conflicts(self, base: str, work: str) -> list[str]:
        """Ours, and those of a merge that its agent has begun."""
        label = f"({self.branch}|HEAD)" if operation_in(self._own) else self.branch
        options = ("-r", "-z", "--name-only", "--diff-filter=d", f"-G^<<<<<<< {label}")
        return self.repository.git.fields("diff-tree", *options, base, work)

    def set_aside_all_but(self, signed: Mapping[str, Change]) -> None:
        """Call once its work is saved. If that is more than was signed, a branch of its own keeps it."""
        git, tip = self.repository.git, self.tip()
        if git.changes_between(self.start().base, tip) != signed:
            git.output("update-ref", f"{HEADS}{self.branch}-{tip[:7]}", tip)

    def branches_set_aside(self) -> list[str]:
        pattern = f"{HEADS}{self.branch}-*"
        return self.repository.git.line("for-each-ref", "--format=%(refname:lstrip=2)", pattern).splitlines()

    # Taking it away

    def remove(self) -> None:
        """Its record goes first, so that a folder which is half deleted is never taken for work."""
        self._record_file.unlink(missing_ok=True)
        if self._own.exists():
            _remove_folder(self.root)
            _remove_folder(self._own)
        if self.root.parent.is_dir() and not any(self.root.parent.iterdir()):
            self.root.parent.rmdir()
        git, branch = self.repository.git, HEADS + self.branch
        is_checked_out = f"branch {branch}" in git.line("worktree", "list", "--porcelain").split("\n")
        # Last and all at once, since nobody comes back for a task that has no branch.
        deletions = (f"delete {ref}\n" for ref in [*self._start_refs(), *[branch] * (not is_checked_out)])
        git.output("update-ref", "--stdin", given=os.fsencode("".join(deletions)))


def _remove_folder(folder: Path) -> None:
    """Not by git, which on Windows has followed links out of a worktree."""

    def allow_and_retry(remove: Callable[[str], object], path: str, _: object) -> None:
        os.chmod(os.path.dirname(path) if sys.platform != "win32" else path, stat.S_IRWXU)
        patiently(lambda: remove(path))

    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        is_on_a_drive = sys.platform == "win32" and folder.drive.endswith(":")
        shutil.rmtree(
            f"\\\\?\\{folder}" if is_on_a_drive else folder, onerror=allow_and_retry
        )  # of any length
