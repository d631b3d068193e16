"""Which earlier conversation a run continues, and which of the agent's tasks a note is about."""

from collections.abc import Iterator, Sequence

from vaultcollab.store.context import Context
from vaultcollab.store.journal.conversations import ConversationRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import TaskRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.vault.layout import Role, card_of
from vaultcollab.work.tasks.table import current_tasks, first_try, task_named, work_of
from vaultcollab.work.tasks.task import find_task


def conversation_for(ctx: Context, run: RunRow, notes: Sequence[NoteRow]) -> ConversationRow:
    """Without an id if it is a new one."""
    table, agent, thread = ctx.journal.conversations, run.agent, run.thread
    place = f"{ctx.config.wake[agent].host} {run.folder}"
    new = ConversationRow(agent, place, first_try(ctx, run.claimed), thread)
    if run.claimed:
        return table.about_task(agent, place, new.task) or new
    earlier = (table.about_task(agent, place, first_try(ctx, each)) for each in _tasks_of(ctx, agent, notes))
    return next(filter(None, earlier), None) or table.in_thread(agent, place, thread) or new


def work_that_is_meant(ctx: Context, agent: str, note: NoteRow) -> TaskRow | None:
    """The agent's unfinished task in a project that the note is about."""
    in_its_thread = (task for task in reversed(current_tasks(ctx).begun()) if task.trace == note.trace)
    worked_on = (task for task in in_its_thread if agent in ctx.journal.entries.claimants(task.log))
    return next(
        (task for task in worked_on if agent not in find_task(ctx, task.path).state.handover.formers), None
    )


def _tasks_of(ctx: Context, agent: str, notes: Sequence[NoteRow]) -> Iterator[str]:
    """Those that an answer, a verdict or any other entry is about."""
    paths = {note.path for note in notes}
    answered = (row for row in ctx.journal.decisions.unread_answers(agent) if row.answer_path in paths)
    yield from (row.task for row in answered if row.task)
    for note in notes:
        if note.role is Role.LOG and (task := task_named(ctx, card_of(note.path))):
            yield from filter(None, (task.id, task.about))


def task_to_charge(ctx: Context, agent: str, claimed: str, notes: Sequence[NoteRow]) -> TaskRow | None:
    """For a run's cost. A review and a retry count for the task that they belong to."""
    task = task_named(ctx, claimed or next(_tasks_of(ctx, agent, notes), ""))
    return work_of(ctx, task) if task else None
