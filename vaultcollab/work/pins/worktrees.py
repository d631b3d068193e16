"""Finding a review's files in another worktree of their repository."""

from collections.abc import Sequence
from pathlib import Path

from vaultcollab.store.context import Context
from vaultcollab.work.pins.files import Relocation, file_of
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Checkout, Pins


def checkouts_of(ctx: Context, worktree: Worktree, pins: Pins) -> list[Checkout]:
    """Those in the worktree's repository."""
    return [each for each in pins.checkouts if _is_of(worktree, file_of(ctx, each.repository), each.base)]


def _is_of(worktree: Worktree, repository: Path, base: str) -> bool:
    """A repository has moved if the tree that was reviewed is here, and is no longer where it was."""
    if repository == worktree.repository:
        return True
    if not worktree.resolve(base):
        return False
    return not (repository / "objects").is_dir() or not Worktree(repository).resolve(base)


def roots_of(ctx: Context, worktree: Worktree, checkouts: Sequence[Checkout]) -> list[Path]:
    """Where its repository is checked out, or was for those checkouts. The innermost come first."""
    recorded = (file_of(ctx, checkout.root) for checkout in checkouts)
    return sorted({*worktree.all_roots, *recorded}, key=lambda root: -len(root.parts))


def path_within(roots: Sequence[Path], file: Path) -> Path | None:
    return next((file.relative_to(root) for root in roots if file.is_relative_to(root)), None)


def relocation_to(ctx: Context, folder: Path, pins: Pins) -> Relocation:
    """Files of any other repository, or of none, stay where they were pinned."""
    here = Worktree.around(folder)
    if here is None or not (here.has_siblings or pins.checkouts):
        return Path  # and git, which may not be installed, is not asked
    roots = roots_of(ctx, here, checkouts_of(ctx, here, pins))

    def relocate(file: Path) -> Path:
        path = path_within(roots, file)
        return file if path is None else here.root / path

    return relocate
