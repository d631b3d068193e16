"""The notes that hold what the person has said of a decision."""

from collections.abc import Sequence

from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.text import one_line
from vaultcollab.mail.post import Mail, write_message
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import find_task


def write_answer(ctx: Context, row: DecisionRow, text: str) -> str:
    return _write(ctx, row, "answers", text)


def write_remark(ctx: Context, row: DecisionRow, text: str) -> str:
    return _write(ctx, row, "about", text)


def write_unplaced(ctx: Context, number: str, text: str) -> str:
    """Words for a number that names no decision."""
    title = ctx.say("note.title.unplaced", number=number)
    return write_message(ctx, Mail(USER, [], title, text, new_trace()))


def _write(ctx: Context, row: DecisionRow, relation: str, text: str) -> str:
    """`relation` is the property that holds the number."""
    parent = ctx.journal.index.get(row.path)
    title = one_line(ctx.say(f"note.title.{relation}", number=row.number, title=row.title))
    to = [agent for agent in _whom_it_concerns(ctx, row) if agent in ctx.config.agents]
    trace = parent.trace if parent else new_trace()
    return write_message(ctx, Mail(USER, to, title, text, trace, parent, {relation: row.number}))


def _whom_it_concerns(ctx: Context, row: DecisionRow) -> Sequence[str]:
    """Words about a question follow its task, if that has been handed over."""
    task = task_named(ctx, row.task) if row.is_a_question else None
    is_handed_over = task and row.agent in find_task(ctx, task.path).state.handover.formers
    return task.to if task and is_handed_over else [row.agent]
