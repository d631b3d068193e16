"""The notes that hold what the person has said of a decision."""

from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.text import one_line
from vaultcollab.mail.post import Mail, write_message
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow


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
    to = [row.agent] if row.agent in ctx.config.agents else []
    trace = parent.trace if parent else new_trace()
    return write_message(ctx, Mail(USER, to, title, text, trace, parent, {relation: row.number}))
