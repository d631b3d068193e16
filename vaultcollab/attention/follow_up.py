"""What follows from a question: its task waits, and the answer wakes its asker."""

from vaultcollab.attention.views import answer_to
from vaultcollab.context import Context
from vaultcollab.journal.decisions import QUESTIONS, DecisionRow
from vaultcollab.journal.tasks import Status
from vaultcollab.journal.waking import WakeReason
from vaultcollab.notes.entry import EntryData
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER
from vaultcollab.scan.ledger import LedgerReceipt
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import Task
from vaultcollab.tasks.table import task_named
from vaultcollab.vault.layout import log_of
from vaultcollab.writer.core import write_in_ledger

RECENT = 7 * 86400  # a rebuilt journal meets every answer again, and wakes nobody for older ones
_LONGEST_LOGGED = 4000
_HEAD_START = 1  # second, for an agent that is waiting in `ask` to take the answer itself


def follow_up(ctx: Context, row: DecisionRow) -> None:
    """It goes by how things stand, and not by events, so a second call does no harm."""
    if row.cause in QUESTIONS and row.agent:
        task = task_named(ctx, row.task)
        is_recent = row.ending is None or row.closed_at > ctx.clock() - RECENT
        is_at_work = task is not None and task.status in (Status.OPEN, Status.CLAIMED)
        if task and is_at_work and task.path != row.path and (is_recent or row.number in task.questions):
            with log.changing(ctx, task.path) as current:
                (_stop_waiting if row.ending else _start_waiting)(ctx, current, row)
        if row.ending and is_recent and ctx.config.primary and row.agent in ctx.config.wake:
            _wake(ctx, row, task.path if task and is_at_work else "")
    with ctx.journal.transaction():
        if (stored := ctx.journal.decisions.get(row.id)) and stored.ending == row.ending:
            ctx.journal.decisions.put(stored._replace(followed_up=True))


def _start_waiting(ctx: Context, task: Task, row: DecisionRow) -> None:
    state = task.state
    is_known = row.id in state.answered or any(asked.data.decision == row.id for asked in state.questions)
    if not is_known and (state.held is None or state.held.holder == row.agent):
        log.append(ctx, task, EntryKind.ASKED, row.agent, row.title, _reference(row))


def _stop_waiting(ctx: Context, task: Task, row: DecisionRow) -> None:
    answer = (answer_to(ctx, row) or "")[:_LONGEST_LOGGED]
    is_waiting = any(asked.data.decision == row.id for asked in task.state.questions)
    if row.id in task.state.answered or not (is_waiting or answer):
        return
    path = log_of(task.card.path)
    had_read = not ctx.journal.reading.is_unread(path, row.agent)
    log.append(ctx, task, EntryKind.ANSWERED, USER, answer, _reference(row))
    if had_read and (written := ctx.journal.index.get(path)):  # the answer's own note is its mail
        write_in_ledger(ctx, [LedgerReceipt(path, row.agent, written.version)])


def _reference(row: DecisionRow) -> EntryData:
    return EntryData(decision=row.id, number=str(row.number))


def _wake(ctx: Context, row: DecisionRow, card: str) -> None:
    """The waker drops a reason that is no longer one, such as an answer that has been read."""
    journal = ctx.journal
    note = journal.index.get(card or row.path)
    thread = (journal.waking.thread_of(note.trace) or note.trace) if note else row.id
    for path in filter(None, (card, row.answer_path)):
        reason = WakeReason(
            row.agent, path, thread, 0, ctx.clock() + _HEAD_START, journal.events.latest_seq()
        )
        journal.waking.put_reason(reason)
