"""Whether every change in git's index is one that a signed approval pinned."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from vaultcollab.context import Context
from vaultcollab.errors import RefusedError
from vaultcollab.journal.tasks import Status, TaskRow
from vaultcollab.notes.names import nfc
from vaultcollab.notes.text import one_line, printable
from vaultcollab.pins.exclusions import changes_with_the_mail, is_secret_file
from vaultcollab.pins.files import hash_of_note
from vaultcollab.pins.git import Worktree, index_of_this_commit
from vaultcollab.pins.labels import file_of, is_a_note
from vaultcollab.pins.record import PLAIN_FILE, Change, Pins
from vaultcollab.pins.worktrees import checkouts_of, path_within, roots_of
from vaultcollab.reviews.verify import signed_pins
from vaultcollab.tasks.catalog import Task, find_task
from vaultcollab.tasks.in_review import is_pending
from vaultcollab.tasks.meetings import find_whole, pins_if_sound
from vaultcollab.tasks.table import current_tasks

_MOST_NAMED = 100


@dataclass(frozen=True)
class CoveredFile:
    path: str
    review: str


@dataclass(frozen=True)
class Passage:
    """What the gate has let through."""

    files: list[CoveredFile]
    reviews: list[str]


class Gap(StrEnum):
    """Why a staged change is not covered."""

    UNREVIEWED = "unreviewed"
    DELETED = "deleted"
    DIFFERS = "differs"  # from the version that was approved
    NO_VERDICT = "no_verdict"
    UNSIGNED = "unsigned"
    SECRET = "secret"
    MAIL = "mail"  # a note of the space, which `--changed` passes over


class _Reviewed:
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
        pinned = self._pins.files[label]
        forms = (self._worktree.output("cat-file", "blob", blob), self._worktree.checked_out(path, blob))
        return any(
            pinned == (hash_of_note(data, pinned) if is_a_note(label) else hashlib.sha256(data).hexdigest())
            for data in forms
        )


def verify_staged(ctx: Context, folder: Path, name: str | None) -> Passage:
    """With `name`, only that review counts."""
    worktree = Worktree.required_around(folder)
    index = index_of_this_commit()
    staged = (worktree.using(GIT_INDEX_FILE=index) if index else worktree).staged(worktree.base())
    covered: dict[str, str] = {}
    differing: dict[str, str] = {}
    undecided = dict(staged)
    for reviewed in _approvals(ctx, worktree, name):
        for path, change in [each for each in undecided.items() if reviewed.knows(each[0])]:
            if reviewed.covers(path, change):
                covered[path] = reviewed.id
            else:
                differing.setdefault(path, reviewed.id)
            # An approval from before the one that HEAD has would let a commit take that one back.
            if path in covered or reviewed.brought(path, change.was):
                del undecided[path]
        if not undecided:
            break
    if left := {path: change for path, change in staged.items() if path not in covered}:
        raise _refusal(ctx, worktree, left, differing)
    files = [CoveredFile(printable(path), covered[path]) for path in staged]
    return Passage(files, list(dict.fromkeys(covered.values())))


def _approvals(ctx: Context, worktree: Worktree, name: str | None) -> Iterator[_Reviewed]:
    """The signed ones, the latest first."""
    if name:
        review = find_whole(ctx, name)
        yield _Reviewed(ctx, worktree, review, signed_pins(ctx, review))
        return
    for row in current_tasks(ctx).reviews(Status.DONE):
        review = find_task(ctx, row.path)
        if row.has_succeeded and review.state.signed and (pins := pins_if_sound(ctx, review)):
            yield _Reviewed(ctx, worktree, review, pins)


def _pending(ctx: Context, worktree: Worktree) -> Iterator[tuple[TaskRow, _Reviewed]]:
    for status in (Status.SUBMITTED, Status.CLAIMED, Status.OPEN):
        for row in filter(is_pending, current_tasks(ctx).reviews(status)):
            review = find_task(ctx, row.path)
            if (row.need is None or review.state.is_approved) and (pins := pins_if_sound(ctx, review)):
                yield row, _Reviewed(ctx, worktree, review, pins)


def _refusal(
    ctx: Context, worktree: Worktree, left: dict[str, Change], differing: dict[str, str]
) -> RefusedError:
    pending = list(_pending(ctx, worktree))

    def gap_of(path: str, change: Change) -> tuple[Gap, str]:
        if change.now and is_secret_file(ctx, worktree.root / path):
            return Gap.SECRET, ""
        if row := next((row for row, reviewed in pending if reviewed.covers(path, change)), None):
            return Gap.UNSIGNED if row.need else Gap.NO_VERDICT, row.id
        if changes_with_the_mail(ctx, worktree.root / path):
            return Gap.MAIL, ""
        if not change.now:
            return Gap.DELETED, ""
        return (Gap.DIFFERS, differing[path]) if path in differing else (Gap.UNREVIEWED, "")

    gaps = {path: gap_of(path, left[path]) for path in list(left)[:_MOST_NAMED]}
    lines = [
        ctx.say(f"cli.gate.{gap}", path=one_line(path, 300), id=review)
        for path, (gap, review) in gaps.items()
    ]
    if len(left) > len(gaps):
        lines.append(ctx.say("push.more", count=len(left) - len(gaps)))
    needs_a_request = any(gap in (Gap.UNREVIEWED, Gap.DELETED, Gap.DIFFERS) for gap, _ in gaps.values())
    return RefusedError("not_covered" if needs_a_request else "not_covered.otherwise", files=lines)
