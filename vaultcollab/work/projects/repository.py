"""A project's git repository, as the person has it: its branches, and what is going on in its checkout."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.format.config.model import Project
from vaultcollab.store.context import Context
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Change

HEADS = "refs/heads/"
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_NOBODY = {"NAME": "vaultcollab", "EMAIL": "vaultcollab@localhost"}
_MOST_NAMED = 8


def require_usable(ctx: Context, project: Project) -> None:
    """An agent may edit all of a project, and must not reach what decides or what is run."""
    folder, vault = project.path, ctx.config.vault
    if not folder.is_dir():
        raise RefusedError("project_missing", name=project.name, folder=folder)
    is_ours = ctx.root.is_relative_to(folder) or folder.is_relative_to(ctx.root)
    is_a_setting = any(part.startswith(".") for part in folder.parts[len(vault.parts) :])
    if folder.is_relative_to(vault) and (is_ours or is_a_setting):
        raise RefusedError("project_folder.in_space", folder=folder)
    for place in (ctx.config.file, ctx.state_root):
        if Path(os.path.realpath(place)).is_relative_to(folder):
            raise RefusedError("project_folder", folder=folder, place=place)


def repository_of(ctx: Context, project: Project) -> "Repository | None":
    """None if its tasks are done in place. A host would run the hooks of a worktree in the vault."""
    if project.in_place:
        return None
    checkout = None if project.path.is_relative_to(ctx.config.vault) else Worktree.around(project.path)
    if checkout and (repository := Repository(project, checkout)).has_committed_the_project:
        return repository
    if project.in_place is False:
        raise RefusedError("no_worktrees", name=project.name, folder=project.path)
    return None


class Repository:
    def __init__(self, project: Project, checkout: Worktree) -> None:
        self.project = project
        self.git = checkout
        self.inner_path = project.path.relative_to(checkout.root)  # a project may be a part of it

    @classmethod
    def of(cls, project: Project) -> "Repository":
        """For a task that has a worktree, whatever the configuration has come to say."""
        if not project.path.is_dir():
            raise RefusedError("project_missing", name=project.name, folder=project.path)
        return cls(project, Worktree.required_around(project.path))

    @property
    def has_committed_the_project(self) -> bool:
        own = self.git.root / ".git"
        is_sound = own.is_file() or (own / "HEAD").exists()  # or git would look for one further up
        return is_sound and bool(self.git.resolve(f"HEAD:{'/'.join(self.inner_path.parts)}"))

    def current_branch(self) -> str:
        name = self.git.line("rev-parse", "--symbolic-full-name", "HEAD")
        if not name.startswith(HEADS):
            _require_no_operation(self.git)
            raise RefusedError("detached_head", folder=self.git.root)
        return name.removeprefix(HEADS)

    def tip_of(self, branch: str) -> str:
        """Empty if there is no such branch."""
        return self.git.resolve(HEADS + branch)

    def require_support(self) -> None:
        """For what a worktree would get wrong without a word, such as a file that is to be encrypted."""
        if (self.git.root / ".gitmodules").is_file():
            raise RefusedError("unsupported.submodules", name=self.project.name)
        self._require_its_filters()

    def _require_its_filters(self) -> None:
        for name in self._filters_in_use():
            key = f"filter.{name}.clean"
            is_its_own = any(each.startswith(f"filter.{name}.") for each in self.git.programs_to_pass_over)
            if name == "lfs" and (is_its_own or not self.git.setting(key) or not self._has_lfs()):
                raise RefusedError("unsupported.lfs", name=self.project.name)
            if is_its_own:
                raise RefusedError("unsupported.filter", name=self.project.name, filter=name)

    @property
    def uses_lfs(self) -> bool:
        return "lfs" in self._filters_in_use()

    def _filters_in_use(self) -> set[str]:
        search = ("grep", "--cached", "-h", "-F", "filter=", "--", ":(glob)**/.gitattributes")
        found = self.git.attempt("--no-literal-pathspecs", *search).stdout
        own = self.git.repository / "info" / "attributes"
        text = os.fsdecode(found + (own.read_bytes() if own.is_file() else b""))
        return set(re.findall(r"(?m)^[^#\n]*\sfilter=(\S+)", text))

    def _has_lfs(self) -> bool:
        return self.git.attempt("lfs", "version").returncode == 0

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        """It moves no branch, and so no hook could run."""
        listed = (word for parent in dict.fromkeys(parents) for word in ("-p", parent))
        return self._as_the_person.text(
            "commit-tree", tree, *listed, given=message.encode("utf-8", "replace")
        )

    @cached_property
    def _as_the_person(self) -> Worktree:
        if self.git.attempt("var", "GIT_COMMITTER_IDENT").returncode == 0:
            return self.git
        roles = ("AUTHOR", "COMMITTER")
        return self.git.using(
            **{f"GIT_{role}_{key}": name for role in roles for key, name in _NOBODY.items()}
        )

    def require_room(self, branch: str, changes: Mapping[str, Change]) -> None:
        """Nothing that the person is in the middle of may be touched."""
        self._require_its_filters()  # which may be newer than the worktree
        if (checkout := self._checkout_of(branch)) is None:
            return
        _require_no_operation(checkout)
        own = _own_folder_of(checkout)
        # Git would change the files first, and only then find that it cannot move the branch.
        for lock in (own / "index.lock", own / "HEAD.lock", self.git.repository / f"{HEADS}{branch}.lock"):
            if lock.exists():
                raise RefusedError("git_busy.lock", file=lock)
        if in_the_way := _in_the_way(checkout, changes):
            raise RefusedError("in_the_way", folder=checkout.root, files=some_of(in_the_way))

    def advance(self, branch: str, tip: str, commit: str) -> None:
        """To a child of `tip`. Git refuses if the branch has moved meanwhile."""
        if (checkout := self._checkout_of(branch)) is None:
            self.git.output("update-ref", "-m", "vaultcollab", HEADS + branch, commit, tip)
            return
        # The last three outweigh what the person's configuration may ask of a merge.
        options = (
            "--ff-only",
            "--no-overwrite-ignore",
            "--no-autostash",
            "--no-squash",
            "--no-verify-signatures",
        )
        try:
            checkout.output("-c", "maintenance.auto=false", "merge", "--quiet", *options, commit)
        except VaultcollabError:
            if hidden := sorted(self.git.changes_between(tip, commit).keys() & hidden_files(checkout)):
                raise RefusedError("in_the_way.hidden", folder=checkout.root, files=some_of(hidden)) from None
            raise

    def _checkout_of(self, branch: str) -> Worktree | None:
        if self.current_branch() == branch:  # git's list has the wrong folder for one that has been moved
            return self.git
        for record in self.git.line("worktree", "list", "--porcelain").split("\n\n"):
            first, *facts = record.split("\n")
            checkout = Worktree(Path(os.path.realpath(first.removeprefix("worktree "))))
            if f"branch {HEADS}{branch}" in facts:
                return checkout
            if "detached" in facts and (checkout.root / ".git").exists() and _is_rebasing(checkout, branch):
                raise RefusedError("git_busy", folder=checkout.root, operation="rebase")
        return None


def operation_in(own_folder: Path) -> str:
    """What git has not finished in the checkout for which it keeps that folder. Empty if nothing."""
    return next((operation for file, operation in _OPERATIONS.items() if (own_folder / file).exists()), "")


def hidden_files(checkout: Worktree) -> list[str]:
    """Those that are there, and whose edits git has been told to pass over."""
    marked = (line[2:] for line in checkout.fields("ls-files", "-z", "-v") if line[0] in "hsS")
    return [path for path in marked if os.path.lexists(checkout.root / path)]


def some_of(paths: Sequence[str]) -> str:
    return ", ".join(paths[:_MOST_NAMED]) + ", …" * (len(paths) > _MOST_NAMED)


def _own_folder_of(checkout: Worktree) -> Path:
    return Path(checkout.line("rev-parse", "--absolute-git-dir"))


def _require_no_operation(checkout: Worktree) -> None:
    if operation := operation_in(_own_folder_of(checkout)):
        raise RefusedError("git_busy", folder=checkout.root, operation=operation)


def _is_rebasing(checkout: Worktree, branch: str) -> bool:
    """If that were aborted, the branch would lose what it has gained meanwhile."""
    own = Path(os.fsdecode(checkout.attempt("rev-parse", "--absolute-git-dir").stdout).rstrip("\n"))
    names = (os.fsdecode(file.read_bytes()).strip() for file in own.glob("rebase-*/head-name"))
    return own.is_absolute() and HEADS + branch in names


def _in_the_way(checkout: Worktree, changes: Mapping[str, Change]) -> list[str]:
    """The person's uncommitted edits of those files, and whatever lies where one is to be added."""
    status = checkout.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    edited = {record[3:] for record in status} & changes.keys()
    # Staged exactly as they are to land, as when git was cut short between the files and the branch.
    staged, unstaged = checkout.staged("HEAD"), {record[3:] for record in status if record[1] != " "}
    in_place = {path for path in edited - unstaged if staged.get(path) == changes[path]}
    leaving = [path.casefold() for path, change in changes.items() if not change.now]

    def gives_way(path: str) -> bool:
        """A folder, or the same name in another case. Of these, git judges."""
        return any(f"{other}/".startswith(f"{path.casefold()}/") for other in leaving)

    added = (path for path, change in changes.items() if not change.was)
    taken = {path for path in added if os.path.lexists(checkout.root / path) and not gives_way(path)}
    return sorted((edited | taken) - in_place)
