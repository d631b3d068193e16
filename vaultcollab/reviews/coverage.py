"""Which staged changes one review covers."""

import hashlib
from functools import cached_property

from vaultcollab.context import Context
from vaultcollab.notes.names import nfc
from vaultcollab.pins.files import hash_of_note
from vaultcollab.pins.git import Worktree
from vaultcollab.pins.labels import file_of, is_a_note
from vaultcollab.pins.record import PLAIN_FILE, Change, Pins
from vaultcollab.pins.worktrees import checkouts_of, path_within, roots_of
from vaultcollab.tasks.catalog import Task


class Reviewed:
    """What one review has pinned in this repository, by paths within it."""

    def __init__(self, ctx: Context, worktree: Worktree, review: Task, pins: Pins) -> None:
        self.id = review.id
        self._ctx = ctx
        self._worktree = worktree
        self._pins = pins
        checkouts = checkouts_of(ctx, worktree, pins)
        self._changes = {path: change for each in checkouts for path, change in each.changes.items()}

    @cached_property
    def _labels(self) -> dict[str, str]:
        roots = roots_of(self._ctx, self._worktree, self._pins)
        paths = ((path_within(roots, file_of(self._ctx, label)), label) for label in self._pins.files)
        return {nfc(path.as_posix()): label for path, label in paths if path}

    def knows(self, path: str) -> bool:
        return path in self._changes or nfc(path) in self._labels

    def brought(self, path: str, blob: str) -> bool:
        """Whether it changed the file to that."""
        return path in self._changes and self._changes[path].now == blob

    def began_at(self, path: str, blob: str) -> bool:
        """Whether it was a review of a change to that version."""
        return path not in self._changes or self._changes[path].was == blob

    def is_in_the_worktree(self, path: str) -> bool:
        """Whether the working file is still the one that it pinned."""
        label, file = self._labels.get(nfc(path)), self._worktree.root / path
        return bool(label and file.is_file() and self._is_pinned(label, file.read_bytes()))

    def covers(self, path: str, staged: Change) -> bool:
        reviewed = self._changes.get(path)
        if not staged.now:
            # What was deleted must be what the reviewers saw deleted. Of a secret file, that is not kept.
            return reviewed is not None and not reviewed.now and reviewed.was in ("", staged.was)
        if reviewed and (reviewed.mode, reviewed.now) == (staged.mode, staged.now):
            return True
        has_its_mode = reviewed.mode == staged.mode if reviewed else staged.was != staged.now
        return has_its_mode and staged.mode.startswith(PLAIN_FILE) and self._has_the_content(path, staged.now)

    def _has_the_content(self, path: str, blob: str) -> bool:
        """For a file that git ignored or had not changed, a note with a new receipt, and an older review."""
        if (label := self._labels.get(nfc(path))) is None:
            return False
        forms = (self._worktree.output("cat-file", "blob", blob), self._worktree.checked_out(path, blob))
        return any(self._is_pinned(label, data) for data in forms)

    def _is_pinned(self, label: str, data: bytes) -> bool:
        pinned = self._pins.files[label]
        return pinned == (
            hash_of_note(data, pinned) if is_a_note(label) else hashlib.sha256(data).hexdigest()
        )
