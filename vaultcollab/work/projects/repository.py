"""A project's git repository, as the person has it: its branches, and what is going on in its checkout."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from vaultcollab.errors import RefusedError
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
            self._require_no_operation(self.git)
            raise RefusedError("detached_head", folder=self.git.root)
        return name.removeprefix(HEADS)

    def tip_of(self, branch: str) -> str:
        """Empty if there is no such branch."""
        return self.git.resolve(HEADS + branch)

    def require_support(self) -> None:
        """For what a worktree would get wrong without a word, such as a file that is to be encrypted."""
        if (self.git.root / ".gitmodules").is_file():
            raise RefusedError("unsupported.submodules", name=self.project.name)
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
        git = self.git.with_patterns()
        found = git.attempt(
            "grep", "--cached", "-h", "-F", "filter=", "--", ":(glob)**/.gitattributes"
        ).stdout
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
        self.current_branch()
        if (checkout := self._checkout_of(branch)) is None:
            return
        self._require_no_operation(checkout)
        if in_the_way := _in_the_way(checkout, changes):
            files = ", ".join(in_the_way[:_MOST_NAMED]) + ", …" * (len(in_the_way) > _MOST_NAMED)
            raise RefusedError("in_the_way", folder=checkout.root, files=files)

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
        checkout.output("-c", "maintenance.auto=false", "merge", "--quiet", *options, commit)

    def _checkout_of(self, branch: str) -> Worktree | None:
        for record in self.git.line("worktree", "list", "--porcelain").split("\n\n"):
            if f"branch {HEADS}{branch}" in record.split("\n"):
                root = Path(os.path.realpath(record.partition("\n")[0].removeprefix("worktree ")))
                # For a submodule, git names its own folder.
                return self.git if root in (self.git.root, self.git.repository) else Worktree(root)
        return None

    @staticmethod
    def _require_no_operation(checkout: Worktree) -> None:
        own = Path(checkout.line("rev-parse", "--absolute-git-dir"))
        for file, operation in _OPERATIONS.items():
            if (own / file).exists():
                raise RefusedError("git_busy", folder=checkout.root, operation=operation)


def _in_the_way(checkout: Worktree, changes: Mapping[str, Change]) -> list[str]:
    """The person's uncommitted edits of those files, and whatever lies where one is to be added."""
    status = checkout.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    edited = {record[3:] for record in status} & changes.keys()
    leaving = [path for path, change in changes.items() if not change.now]

    def is_taken(path: str) -> bool:
        gives_way = any(other.startswith(f"{path}/") for other in leaving)  # a folder, of which git judges
        return os.path.lexists(checkout.root / path) and not gives_way

    return sorted(edited | {path for path, change in changes.items() if not change.was and is_taken(path)})
