"""Handing a task in."""

from vaultcollab.errors import RefusedError, skipping
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Submitted
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.compose import checked_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.reviews.signoff import decided_before, settle_task
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.card_edits import UNREAD_EDIT, has_unread_edit
from vaultcollab.work.tasks.leases import holding, token_hash, without_token
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise


def submit(ctx: Context, name: str, token: str, text: str) -> TaskInfo:
    if task_named(ctx, name[:1000]) and (handed_in := _add_result(ctx, name, token, text)):
        return handed_in
    decided = decided_before(ctx, name)
    result = _hand_in(ctx, name, token, text, decided)
    if not ctx.config.primary:
        return result
    if (task := find_task(ctx, result.path)).stage:
        from vaultcollab.work.projects.offers import after_submitting  # it loads git

        with skipping(task.id):  # the pipeline comes to it, and names what is wrong
            after_submitting(ctx, task)
    if row := task_named(ctx, result.path):
        settle_task(ctx, row)
    return summarise(ctx, find_task(ctx, result.path))


def _hand_in(ctx: Context, name: str, token: str, text: str, decided: str) -> TaskInfo:
    checked_text(text)
    with holding(ctx, name, token, text) as (task, lease):
        if task.is_review:
            raise RefusedError("is_review", id=task.id)
        data, text = Submitted(lease.token_hash, decided, project=task.begun_in), without_token(text, token)
        if has_unread_edit(ctx, task):
            data, text = data._replace(status=UNREAD_EDIT), f"{ctx.say('note.unread_edit')}\n\n{text}"
        else:
            ack_shown(ctx, task.card, lease.holder)
        return summarise(ctx, log.append(ctx, task, EntryKind.SUBMITTED, lease.holder, text, data))


def _add_result(ctx: Context, name: str, token: str, text: str) -> TaskInfo | None:
    """For a holder that marked the card as done first, which has handed it in. None for any other."""
    with log.changing(ctx, name) as task:
        state = task.state
        is_handed_in = state.status is Status.SUBMITTED and state.was_ended_on_its_card
        if not (is_handed_in and state.lease and state.lease.token_hash == token_hash(token)):
            return None
        result = without_token(checked_text(text), token)
        return summarise(ctx, log.append(ctx, task, EntryKind.LOGGED, state.lease.holder, result))
