"""The commits that are new: neither from a remote, nor from before the gate."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Change

# From a URL or a host. A folder is no remote: it may be an agent's own clone.
_FETCHED = regex(r"(?m)^([0-9a-f]+)\t[\w-]*\t(?:.*?' of )?[\w.@+-]{2,}:")


class Commit(NamedTuple):
    id: str
    parents: Sequence[str]


def folder_of_the_gate(worktree: Worktree) -> Path:
    return worktree.repository / "vaultcollab"


def mark_the_beginning(worktree: Worktree) -> None:
    """Only once, or installing the gate again would let unsigned commits pass."""
    if not (file := _beginning(worktree)).exists():
        refs = worktree.output("for-each-ref", "--format=%(objectname) %(refname)")
        heads = re.findall(rb"(?m)^HEAD (\w+)$", worktree.output("worktree", "list", "--porcelain"))
        file.parent.mkdir(exist_ok=True)
        replace_file(file, refs + b"".join(head + b" HEAD\n" for head in heads), durable=True)


def before_the_gate(worktree: Worktree, name: str | None = None) -> list[str]:
    """Where the branches and tags stood, or the one of that name."""
    refs = (line.partition(" ") for line in _text_of(_beginning(worktree)).split("\n") if line)
    return [commit for commit, _, ref in refs if name in (None, ref)]


def on_remotes(worktree: Worktree) -> list[str]:
    tracked = worktree.output("for-each-ref", "--format=%(objectname)", "refs/remotes").decode().split()
    return [*tracked, *_FETCHED.findall(_text_of(worktree.path("FETCH_HEAD")))]


def commits_up_to(worktree: Worktree, tips: Iterable[str], known: Iterable[str]) -> list[Commit]:
    """The latest first, without those that the `known` ones hold. Ids that git lacks are passed over."""
    given = "".join([*(f"{tip}\n" for tip in tips), *(f"^{commit}\n" for commit in known)]).encode()
    listed = worktree.output(
        "rev-list", "--ignore-missing", "--topo-order", "--parents", "--stdin", given=given
    )
    return [Commit(commit, parents) for commit, *parents in map(str.split, listed.decode().splitlines())]


def start_of(worktree: Worktree, commits: Sequence[Commit]) -> str:
    """The latest commit that they build on. Empty if they begin the history."""
    parents = dict.fromkeys(parent for commit in commits for parent in commit.parents)
    own = {commit.id for commit in commits}
    outside = [parent for parent in parents if parent not in own]
    if len(outside) > 1:
        latest = worktree.output("merge-base", "--independent", *outside).decode().split()
        outside = [commit for commit in outside if commit in latest]
    return next(iter(outside), "")


def unpushed_base(worktree: Worktree) -> str:
    """The tree that HEAD's new commits start from. Empty if there are none, or if there is no gate."""
    if not _beginning(worktree).exists():
        return ""
    commits = commits_up_to(worktree, ["HEAD"], [*on_remotes(worktree), *before_the_gate(worktree)])
    return worktree.tree_of(start_of(worktree, commits)) if commits else ""


def own_changes(worktree: Worktree, commit: Commit) -> dict[str, list[Change]]:
    """By path, against each parent that differs. What a merge only takes over is not its own."""
    against = {parent: worktree.changes_between(parent, commit.id) for parent in commit.parents or [""]}
    return without_the_merged(worktree, against)


def without_the_merged(
    worktree: Worktree, against: Mapping[str, Mapping[str, Change]]
) -> dict[str, list[Change]]:
    """`against` has a commit's changes by parent. A file is merged if it is as its only author left it."""
    authors: dict[str, list[str]] = {}
    for path, parent in _since_their_fork(worktree, list(against)) if len(against) > 1 else ():
        authors.setdefault(path, []).append(parent)
    own: dict[str, list[Change]] = {}
    for changes in against.values():
        for path, change in changes.items():
            if path not in authors or any(path in against[parent] for parent in authors[path]):
                own.setdefault(path, []).append(change)
    return own


def being_merged(worktree: Worktree) -> list[str]:
    return _text_of(worktree.path("MERGE_HEAD")).split()


def _since_their_fork(worktree: Worktree, parents: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each path that a parent has changed, with that parent."""
    # This lists the parents and then their forks, and unlike `merge-base` it does not fail for want of one.
    listed = worktree.line("rev-parse", f"{parents[0]}...{parents[-1]}").split()
    fork = next((name[1:] for name in listed if name.startswith("^")), "")
    return ((path, parent) for parent in parents for path in worktree.changes_between(fork, parent))


def _beginning(worktree: Worktree) -> Path:
    return folder_of_the_gate(worktree) / "beginning"


def _text_of(file: Path) -> str:
    return file.read_bytes().decode(errors="replace") if file.is_file() else ""
