"""Whether one review holds: it is approved and signed, and its files are as they were."""

from itertools import takewhile
from pathlib import Path

from vaultcollab.errors import RefusedError
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.words import status_named
from vaultcollab.work.gate.rulings import ruled_reviews, ruled_rounds
from vaultcollab.work.pins.files import NOT_READ, changed_files
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.pins.worktrees import relocation_to
from vaultcollab.work.reviews.cards import find_whole, read_pins, require_review
from vaultcollab.work.tasks.task import Task
from vaultcollab.work.tasks.views import TaskInfo, summarise


def verify(ctx: Context, name: str, folder: Path) -> TaskInfo:
    """If `folder` is in another worktree of the files' repository, they are checked there."""
    review = find_whole(ctx, name)
    pins = signed_pins(ctx, review)
    if changed := changed_files(ctx, pins, relocation_to(ctx, folder, pins)):
        raise RefusedError("stale.signed", id=review.id, files=changed)
    if later := _declined_since(ctx, review, pins):
        raise RefusedError("not_signed.overruled", id=review.id, later=later)
    return summarise(ctx, review)


def _declined_since(ctx: Context, review: Task, pins: Pins) -> str:
    """The id of a later review of the same work, if the person's last word on that was no."""
    left = _work_in(pins)
    for row in takewhile(lambda row: row.id != review.id, ruled_reviews(ctx)):
        for ruled in ruled_rounds(ctx, row):
            if ruled.is_signed:
                left -= _work_in(ruled.pins)
            elif left & _work_in(ruled.pins):
                return row.id
    return ""


def _work_in(pins: Pins) -> set[tuple[str, str]]:
    """Each changed file with its new version. Where git knew of no change, each pinned one."""
    changed = {(f"{each.root}/{path}", c.now) for each in pins.checkouts for path, c in each.changes.items()}
    return changed or {(label, digest) for label, digest in pins.files.items() if digest != NOT_READ}


def signed_pins(ctx: Context, review: Task) -> Pins:
    require_review(review)
    state = review.state
    if not state.is_approved or review.status not in (Status.SUBMITTED, Status.DONE):
        given = state.verdict.word if state.verdict else "–"
        raise RefusedError("not_approved", id=review.id, status=status_named(review.status), verdict=given)
    if not state.signed:
        raise RefusedError("not_signed", id=review.id)
    return read_pins(ctx, review)
