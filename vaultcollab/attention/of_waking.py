"""The decisions that a brake on waking opens. Only the primary machine knows of them."""

from vaultcollab.attention.opening import open_decision
from vaultcollab.context import Context
from vaultcollab.journal.decisions import OF_WAKING, Cause, DecisionRow, Ending
from vaultcollab.journal.tasks import Status
from vaultcollab.journal.waking import WakeReason
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.sketch import sketch_of
from vaultcollab.vault.layout import Role, name_of


def open_for_spent_tries(ctx: Context, reason: WakeReason, summary: str) -> None:
    task = ctx.journal.tasks.get(reason.path)
    draft = DecisionRow(
        Cause.TRIES, reason.path, reason.thread, reason.agent, ctx.clock(), task.id if task else ""
    )
    note = ctx.journal.index.get(reason.path)
    text = ctx.journal.versions.get(note.path, note.version) if note and note.role is Role.CARD else None
    sketch = sketch_of(parse_note(text.encode()).lines) if text else ""  # so that "cancel" can be typed there
    open_decision(ctx, draft._replace(title=_title_of(ctx, reason.path), excerpt=summary, sketch=sketch))


def is_stuck_on(ctx: Context, agent: str, cause: str) -> bool:
    """Whether the person is being asked about that already."""
    rows = ctx.journal.decisions.open([Cause.TRIES])
    return any(row.agent == agent and row.excerpt.startswith(cause) for row in rows)


def open_for_loop(ctx: Context, thread: str, path: str) -> None:
    open_decision(ctx, DecisionRow(Cause.LOOP, path, thread, "", ctx.clock(), title=_title_of(ctx, path)))


def follow_brakes(ctx: Context) -> None:
    """Call in a transaction."""
    table = ctx.journal.decisions
    for row in table.open(OF_WAKING):
        if not row.title:
            _put_on_again(ctx, row)
            table.put(row := row._replace(title=_title_of(ctx, row.path)))
        if not _is_on(ctx, row):
            table.put(row.ended(Ending.SUPERSEDED, ctx.clock()))


def lift(ctx: Context, row: DecisionRow, *, try_again: bool) -> None:
    waking = ctx.journal.waking
    if row.cause is Cause.LOOP:
        waking.resume(row.part)
        if not try_again:
            waking.remove_reasons_of(row.part)
    elif try_again:
        waking.reset_tries(row.path)
        for other in waking.reasons(row.agent):  # which the same obstacle has held up
            waking.postpone(other._replace(not_before=0))
    elif reason := waking.reason(row.agent, row.path):
        waking.remove_reason(reason)


def _put_on_again(ctx: Context, row: DecisionRow) -> None:
    """The journal was lost, and only the ledger remembers the brake."""
    if row.cause is Cause.LOOP:
        ctx.journal.waking.pause(row.part, row.path)
    elif wake := ctx.config.wake.get(row.agent):
        ctx.journal.waking.put_reason(WakeReason(row.agent, row.path, row.part, wake.tries, 0, 0))


def _is_on(ctx: Context, row: DecisionRow) -> bool:
    journal = ctx.journal
    if row.cause is Cause.LOOP:
        return row.part in journal.waking.pauses()
    reason, wake = journal.waking.reason(row.agent, row.path), ctx.config.wake.get(row.agent)
    if reason is None or wake is None or reason.tries < wake.tries:
        return False
    if task := journal.tasks.get(row.path):
        return task.status is Status.OPEN
    return journal.reading.is_unread(row.path, row.agent)


def _title_of(ctx: Context, path: str) -> str:
    row = ctx.journal.index.get(path)
    return row.title if row else name_of(path)
