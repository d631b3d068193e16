"""Putting into a task's log what has been typed on its card, where an old copy cannot undo it."""

from vaultcollab.format.entries.entry import RULES, TYPED, EntryData
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Typed
from vaultcollab.tasks import log
from vaultcollab.tasks.cards import close_needless_cards
from vaultcollab.tasks.catalog import Task, who_marked_it_done


def record_typed_status(ctx: Context, task: Task, decided: str) -> None:
    """Call inside `changing`. `decided` is as for any submission. Nothing says who has typed it."""
    text, data = ctx.say("note.typed_status", word=task.fields.status), EntryData(status=TYPED, rules=RULES)
    match task.typed:
        case Typed.DONE:
            agent = who_marked_it_done(ctx, task)
            log.append(ctx, task, EntryKind.SUBMITTED, agent, text, data._replace(decided=decided))
        case Typed.HOLD:
            log.append(ctx, task, EntryKind.HELD, "vaultcollab", text, data)
        case Typed.CANCELLED:
            undoes = task.state.ending_id
            log.append(ctx, task, EntryKind.CANCELLED, "vaultcollab", text, data._replace(undoes=undoes))
            close_needless_cards(ctx)
