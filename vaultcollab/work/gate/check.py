"""Whether the person has signed every change of a commit, or of a push."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line, printable
from vaultcollab.store.context import Context
from vaultcollab.work.gate.coverage import Ruling
from vaultcollab.work.gate.displacement import remember_gate
from vaultcollab.work.gate.gaps import Unsigned, refusal_of_commit, refusal_of_push
from vaultcollab.work.gate.rulings import Rulings
from vaultcollab.work.gate.verify import signed_pins
from vaultcollab.work.pins import commits as history
from vaultcollab.work.pins.commits import Commit
from vaultcollab.work.pins.git import Worktree, index_of_this_commit
from vaultcollab.work.pins.record import Change
from vaultcollab.work.reviews.cards import find_whole

_UPDATE = regex(r"(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})")


@dataclass(frozen=True)
class CoveredFile:
    path: str
    review: str


@dataclass(frozen=True)
class Passage:
    """What the gate has let through."""

    files: list[CoveredFile]
    reviews: list[str]


class _Update(NamedTuple):
    """A line that git gives its pre-push hook. An id of zeros stands for nothing."""

    local_name: str
    local: str
    remote_name: str
    remote: str


def verify_staged(ctx: Context, folder: Path, name: str | None) -> Passage:
    """With `name`, only that review's signature counts."""
    worktree, rulings = _opened(ctx, folder, name)
    staged = _staged(worktree)
    ways = {path: rulings.covering(path, change) for path, change in staged.items()}
    if left := {path: staged[path] for path, way in ways.items() if not way}:
        raise refusal_of_commit(ctx, worktree, rulings, left)
    return _passage(ways)


def verify_pushed(ctx: Context, folder: Path, name: str | None, updates: str | None) -> Passage:
    """`updates` is what git gives its pre-push hook. Without it, HEAD is checked."""
    worktree, rulings = _opened(ctx, folder, name)
    pushed = _updates_in(updates) if updates is not None else _of_head(worktree)
    on_remotes = [*history.on_remotes(worktree), *(update.remote for update in pushed)]
    known = [*on_remotes, *history.before_the_gate(worktree)]
    ways: dict[str, list[Ruling]] = {}
    for update in pushed:
        if (
            not update.local.strip("0")
            or update.remote_name.startswith("refs/notes/")
            or update.local in known
        ):
            continue
        if not worktree.resolve(f"{update.local}^{{commit}}"):
            raise RefusedError("not_covered.no_commit", name=one_line(update.remote_name))
        if commits := history.commits_up_to(worktree, [update.local], known):
            ways |= _judge(ctx, worktree, rulings, commits, update)
    return _passage(ways)


def _opened(ctx: Context, folder: Path, name: str | None) -> tuple[Worktree, Rulings]:
    worktree = Worktree.required_around(folder)
    remember_gate(ctx, worktree)
    if review := find_whole(ctx, name) if name else None:
        signed_pins(ctx, review)
    return worktree, Rulings(ctx, worktree, review.id if review else None)


def _staged(worktree: Worktree) -> dict[str, Change]:
    """What a merge only takes over is left to the push, which knows where it came from."""
    index = index_of_this_commit()
    staging = worktree.using(GIT_INDEX_FILE=index) if index else worktree
    staged = staging.staged(worktree.base())
    if merged := history.being_merged(worktree):
        against = {"HEAD": staged, **{parent: staging.staged(parent) for parent in merged}}
        own = history.without_the_merged(worktree, against)
        return {path: change for path, change in staged.items() if path in own}
    return staged


def _updates_in(text: str) -> list[_Update]:
    updates = []
    for line in filter(None, (line.strip() for line in text.split("\n"))):
        if (match := _UPDATE.fullmatch(line)) is None:
            raise UsageError("usage.pushed", line=one_line(line))
        updates.append(_Update(*match.groups()))
    return updates


def _of_head(worktree: Worktree) -> list[_Update]:
    return [_Update("HEAD", worktree.resolve("HEAD"), "HEAD", "0" * 40)]


def _rewritten(worktree: Worktree, update: _Update) -> dict[str, list[Ruling]]:
    """The changes that the branch had before the gate or on the remote, and still has after a rebase."""
    branch = update.local_name
    if branch == "HEAD":
        branch = worktree.line("rev-parse", "--symbolic-full-name", "HEAD")
    former = [update.remote, *history.before_the_gate(worktree, branch)]
    granted: dict[str, list[Ruling]] = {}
    for commit in history.commits_up_to(worktree, former, [update.local]):
        for path, changes in history.own_changes(worktree, commit).items():
            granted.setdefault(path, []).extend(Ruling("", 0, True, change) for change in changes)
    return granted


def _judge(
    ctx: Context,
    worktree: Worktree,
    rulings: Rulings,
    commits: Sequence[Commit],
    update: _Update,
) -> dict[str, list[Ruling]]:
    """A file passes if each commit's change to it is covered, or else the whole change that they make.

    The latest commit comes first.
    """
    granted = _rewritten(worktree, update)

    def covering(path: str, changes: Sequence[Change], *, is_past: bool = False) -> list[Ruling]:
        ways = (rulings.covering(path, change, granted.get(path, ()), is_past=is_past) for change in changes)
        return next(filter(None, ways), [])

    ways: dict[str, list[Ruling]] = {}
    unsigned: dict[str, str] = {}
    for commit in commits:
        for path, changes in history.own_changes(worktree, commit).items():
            way = covering(path, changes, is_past=path in ways)
            ways[path] = way + ways.get(path, [])
            if not way:
                unsigned.setdefault(path, commit.id)
    start = history.start_of(worktree, commits)
    whole = worktree.changes_between(start, commits[0].id) if unsigned else {}
    left = {}
    for path, commit_id in unsigned.items():
        way = covering(path, [whole[path]] if path in whole else [])
        # Or an old signature would cover the commit that takes a later one back.
        if way and all(way[-1].at >= step.at for step in ways[path]):
            ways[path] = way
        else:
            left[path] = Unsigned(commit_id, whole.get(path))
    if left:
        elsewhere = "" if commits[0].id == worktree.resolve("HEAD") else update.local_name
        raise refusal_of_push(ctx, worktree, rulings, left, start, elsewhere)
    return ways


def _passage(ways: Mapping[str, Sequence[Ruling]]) -> Passage:
    reviews = {path: [step.review for step in way if step.review] for path, way in ways.items()}
    files = [CoveredFile(printable(path), ids[-1]) for path, ids in reviews.items() if ids]
    return Passage(files, list(dict.fromkeys(review for ids in reviews.values() for review in ids)))
