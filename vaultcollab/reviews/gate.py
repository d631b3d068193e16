"""Whether every change in git's index is one that a signed approval pinned."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vaultcollab.context import Context
from vaultcollab.journal.tasks import Status
from vaultcollab.notes.text import printable
from vaultcollab.pins.git import Worktree, index_of_this_commit
from vaultcollab.reviews.coverage import Reviewed
from vaultcollab.reviews.gaps import refusal
from vaultcollab.reviews.verify import signed_pins
from vaultcollab.tasks.catalog import find_task
from vaultcollab.tasks.meetings import find_whole, pins_if_sound
from vaultcollab.tasks.table import current_tasks


@dataclass(frozen=True)
class CoveredFile:
    path: str
    review: str


@dataclass(frozen=True)
class Passage:
    """What the gate has let through."""

    files: list[CoveredFile]
    reviews: list[str]


def verify_staged(ctx: Context, folder: Path, name: str | None) -> Passage:
    """With `name`, only that review counts."""
    worktree = Worktree.required_around(folder)
    index = index_of_this_commit()
    staged = (worktree.using(GIT_INDEX_FILE=index) if index else worktree).staged(worktree.base())
    covered: dict[str, str] = {}
    differing: dict[str, Reviewed] = {}
    undecided = dict(staged)
    for reviewed in _approvals(ctx, worktree, name):
        for path, change in [each for each in undecided.items() if reviewed.knows(each[0])]:
            if reviewed.covers(path, change):
                covered[path] = reviewed.id
            else:
                differing.setdefault(path, reviewed)
            # An approval from before the one that HEAD has would let a commit take that one back.
            if path in covered or reviewed.brought(path, change.was):
                del undecided[path]
        if not undecided:
            break
    if left := {path: change for path, change in staged.items() if path not in covered}:
        raise refusal(ctx, worktree, left, differing)
    files = [CoveredFile(printable(path), covered[path]) for path in staged]
    return Passage(files, list(dict.fromkeys(covered.values())))


def _approvals(ctx: Context, worktree: Worktree, name: str | None) -> Iterator[Reviewed]:
    """The signed ones, the latest first."""
    if name:
        review = find_whole(ctx, name)
        yield Reviewed(ctx, worktree, review, signed_pins(ctx, review))
        return
    for row in current_tasks(ctx).reviews(Status.DONE):
        review = find_task(ctx, row.path)
        if row.has_succeeded and review.state.signed and (pins := pins_if_sound(ctx, review)):
            yield Reviewed(ctx, worktree, review, pins)
