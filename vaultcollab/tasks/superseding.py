"""When a later request takes a review's place, so that the person need not sign both."""

from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.tasks.catalog import find_task
from vaultcollab.tasks.meetings import pins_if_sound


def is_superseded(ctx: Context, review: TaskRow) -> bool:
    """By one with the same title, agents and task, which holds all its files."""
    later = [other for other in ctx.journal.tasks.asked_again(review) if other.about == review.about]
    files = _files_of(ctx, review) if later else set()
    return any(files <= _files_of(ctx, other) for other in later)


def _files_of(ctx: Context, review: TaskRow) -> set[str]:
    """Deleted ones too."""
    if (pins := pins_if_sound(ctx, find_task(ctx, review.path))) is None:
        return set()
    return {*pins.files, *(f"{each.root}/{path}" for each in pins.checkouts for path in each.changes)}
