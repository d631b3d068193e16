"""Telling the person of each decision once, and of a question once more."""

from vaultcollab.attention.views import as_event
from vaultcollab.context import Context

OVERDUE_AFTER = 4 * 3600


def tell(ctx: Context) -> None:
    table, now = ctx.journal.decisions, ctx.clock()
    with ctx.journal.transaction():
        for row in table.untold(OVERDUE_AFTER, now):
            ctx.journal.events.put(as_event(ctx, row, again=bool(row.told_at)))
            table.put(row._replace(told_at=now))
