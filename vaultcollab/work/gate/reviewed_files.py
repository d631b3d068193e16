"""What one review has pinned in a repository, in git's terms."""

import hashlib
from functools import cached_property, lru_cache

from vaultcollab.format.names import nfc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.work.gate.coverage import end_alike
from vaultcollab.work.pins.files import NOT_READ, file_of, hash_of_note, is_a_note, seal
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import PLAIN_FILE, Change, Checkout, Pins
from vaultcollab.work.pins.worktrees import checkouts_of, path_within, roots_of


class Reviewed:
    """Paths are those within the repository."""

    def __init__(self, ctx: Context, worktree: Worktree, review: TaskRow, pins: Pins) -> None:
        self.id = review.id
        self._ctx = ctx
        self._worktree = worktree
        self._requested_at = review.queued_at
        self._pins = pins

    def knows(self, path: str) -> bool:
        # By name first, so that git is not asked about the reviews of other files.
        name = nfc(path.rpartition("/")[2])
        return name in self._names and (path in self._changes or nfc(path) in self._labels)

    def is_about(self, path: str) -> bool:
        """Not a file that only lay in a pinned folder, beside those that had changed."""
        return self.knows(path) and (path in self._changes or not self._changes)

    def began_at(self, path: str, blob: str) -> bool:
        """Whether it was a review of a change to that version."""
        reviewed = self._changes.get(path)
        return reviewed is None or reviewed.was == (seal(self._ctx, blob) if reviewed.is_sealed else blob)

    def is_in_the_worktree(self, path: str) -> bool:
        """Whether the working file is still the one that it pinned."""
        label, file = self._labels.get(nfc(path)), self._worktree.root / path
        return bool(label and file.is_file() and self._is_pinned(label, file.read_bytes()))

    def is_of(self, path: str, change: Change) -> bool:
        """Whether that very change was reviewed."""
        reviewed = self.change_of(path, change)
        return reviewed is not None and reviewed.was == change.was and end_alike(reviewed, change)

    def change_of(self, path: str, other: Change) -> Change | None:
        """What it does to a file. A version that it shares with `other` has the id that it has there."""
        reviewed = self._changes.get(path)
        if reviewed is None:
            return self._unlisted_change(path, other) if self._has_the_content(path, other) else None
        if reviewed.is_sealed:
            ids = {seal(self._ctx, blob): blob for blob in (other.was, other.now)}
            was, now = (ids.get(blob, blob) for blob in (reviewed.was, reviewed.now))
            return Change(reviewed.mode, was, now)
        if not (reviewed.was or reviewed.now):  # an older review kept nothing of a deleted secret file
            return reviewed._replace(was=other.was)
        if reviewed.was == other.was and reviewed.now != other.now and self._has_the_content(path, other):
            return reviewed._replace(now=other.now)  # such as a note with a new receipt
        return reviewed

    def _unlisted_change(self, path: str, other: Change) -> Change | None:
        """Of a file that git ignored, or in which it saw no change."""
        if not self._base:
            return None
        then = self._worktree.added_by(self._base, path)
        return Change(then.mode, then.now, other.now) if then else Change(other.mode, "", other.now)

    @cached_property
    def _base(self) -> str:
        """Empty if git no longer has it. A review that recorded none starts from the HEAD of its time."""
        if self._checkouts:
            return self._worktree.resolve(self._checkouts[0].base)
        before = f"--min-age={int(self._requested_at)}"
        commit = self._worktree.output("rev-list", "--ignore-missing", "-1", before, "HEAD", "--")
        return self._worktree.tree_of(commit.decode().strip())

    @cached_property
    def _names(self) -> set[str]:
        paths = (*self._pins.files, *(path for each in self._pins.checkouts for path in each.changes))
        return {nfc(path.removeprefix("vault:").rpartition("/")[2]) for path in paths}

    @cached_property
    def _checkouts(self) -> list[Checkout]:
        return checkouts_of(self._ctx, self._worktree, self._pins)

    @cached_property
    def _changes(self) -> dict[str, Change]:
        return {path: change for each in self._checkouts for path, change in each.changes.items()}

    @cached_property
    def _labels(self) -> dict[str, str]:
        roots = roots_of(self._ctx, self._worktree, self._checkouts)
        labels = (label for label, digest in self._pins.files.items() if digest != NOT_READ)
        paths = ((path_within(roots, file_of(self._ctx, label)), label) for label in labels)
        return {nfc(path.as_posix()): label for path, label in paths if path}

    def _has_the_content(self, path: str, change: Change) -> bool:
        label = self._labels.get(nfc(path))
        if label is None or not change.mode.startswith(PLAIN_FILE):
            return False
        return any(self._is_pinned(label, data) for data in _forms_of(self._worktree, path, change.now))

    def _is_pinned(self, label: str, data: bytes) -> bool:
        pinned = self._pins.files[label]
        return pinned == (
            hash_of_note(data, pinned) if is_a_note(label) else hashlib.sha256(data).hexdigest()
        )


@lru_cache(maxsize=1)  # one review after another asks for the same
def _forms_of(worktree: Worktree, path: str, blob: str) -> tuple[bytes, bytes]:
    return worktree.output("cat-file", "blob", blob), worktree.checked_out(path, blob)
