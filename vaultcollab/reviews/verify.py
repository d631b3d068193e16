"""Whether one review holds: it is approved and signed, and its files are as they were."""

from pathlib import Path

from vaultcollab.context import Context
from vaultcollab.errors import RefusedError
from vaultcollab.journal.tasks import Status
from vaultcollab.pins.files import changed_files
from vaultcollab.pins.record import Pins
from vaultcollab.pins.worktrees import relocation_to
from vaultcollab.tasks.catalog import Task
from vaultcollab.tasks.meetings import find_whole, read_pins, require_review
from vaultcollab.tasks.views import TaskInfo, summarise
from vaultcollab.words import status_named


def verify(ctx: Context, name: str, folder: Path) -> TaskInfo:
    """If `folder` is in another worktree of the files' repository, they are checked there."""
    review = find_whole(ctx, name)
    pins = signed_pins(ctx, review)
    if changed := changed_files(ctx, pins, relocation_to(ctx, folder, pins)):
        raise RefusedError("stale.signed", id=review.id, files=changed)
    return summarise(ctx, review)


def signed_pins(ctx: Context, review: Task) -> Pins:
    require_review(review)
    state = review.state
    if not state.is_approved or review.status not in (Status.SUBMITTED, Status.DONE):
        given = state.verdict.data.verdict if state.verdict else "–"
        raise RefusedError("not_approved", id=review.id, status=status_named(review.status), verdict=given)
    if not state.signed:
        raise RefusedError("not_signed", id=review.id)
    return read_pins(ctx, review)
