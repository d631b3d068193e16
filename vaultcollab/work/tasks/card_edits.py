"""A card that is edited while its task is held."""

from vaultcollab.format.entries.records import Submitted
from vaultcollab.format.notes.difference import says_the_same
from vaultcollab.store.context import Context
from vaultcollab.work.tasks.task import Task

UNREAD_EDIT = "unread_edit"  # the `status` of a submission that was made without reading one


def has_unread_edit(ctx: Context, task: Task) -> bool:
    """Now or, once it is submitted, at the time of the submission."""
    state, card, journal = task.state, task.card, ctx.journal
    if state.ended_by and isinstance(state.ended_by.data, Submitted):
        return state.ended_by.data.status == UNREAD_EDIT
    if state.held is None or state.held.terms.version in ("", card.version):
        return False
    holder = state.held.holder
    last_read = journal.reading.last_read(card.path, holder)
    if last_read == card.version or holder in journal.reading.readers(card.path, card.version):
        return False
    known = journal.versions.get(card.path, last_read or state.held.terms.version)
    return known is None or not says_the_same(known, journal.versions.get(card.path, card.version) or "")
