"""Which earlier conversation of its host a run continues."""

from collections.abc import Iterator, Sequence

from vaultcollab.agents.machine import folder_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.conversations import ConversationRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import Role, card_of
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import MOST_RETRIES


def conversation_for(
    ctx: Context, agent: str, thread: str, task: str, notes: Sequence[NoteRow]
) -> ConversationRow:
    """Without an id if it is a new one. `task` is the id of the one that is claimed for the run, if any."""
    table, wake = ctx.journal.conversations, ctx.config.wake[agent]
    place = f"{wake.host} {folder_of(ctx, agent, wake)}"
    new = ConversationRow(agent, place, _first_try(ctx, task), thread)
    if task:
        return table.about_task(agent, place, new.task) or new
    earlier = (table.about_task(agent, place, _first_try(ctx, each)) for each in _tasks_of(ctx, agent, notes))
    return next(filter(None, earlier), None) or table.in_thread(agent, place, thread) or new


def _tasks_of(ctx: Context, agent: str, notes: Sequence[NoteRow]) -> Iterator[str]:
    """Those that an answer, a verdict or any other entry is about."""
    paths = {note.path for note in notes}
    answered = (row for row in ctx.journal.decisions.unread_answers(agent) if row.answer_path in paths)
    yield from (row.task for row in answered if row.task)
    for note in notes:
        if note.role is Role.LOG and (task := task_named(ctx, card_of(note.path))):
            yield from filter(None, (task.id, task.about))


def _first_try(ctx: Context, name: str) -> str:
    for _ in range(MOST_RETRIES):
        if (task := task_named(ctx, name)) and task.retry_of:
            name = task.retry_of
    return name
