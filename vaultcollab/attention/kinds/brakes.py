"""The decisions that a brake on waking opens. Only the primary machine knows of them."""

from collections.abc import Iterator

from vaultcollab.attention.kinds.base import Effect, Finding, Kind, Outstanding, Over
from vaultcollab.attention.numbers import open_decision
from vaultcollab.attention.remarks import write_remark
from vaultcollab.format.names import USER
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.notes.sketch import sketch_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending, Verdict
from vaultcollab.store.journal.tasks import PUT_OFF, UNFINISHED, Status
from vaultcollab.store.journal.waking import WakeReason
from vaultcollab.store.vault.layout import Role, name_of
from vaultcollab.work.tasks import cards
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import find_task

_TRIES, _LOOP = "tries", "loop"


class Brake(Kind):
    keeps_to_targets = False
    is_the_primarys = True

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        for row in outstanding.open:
            if not row.title:
                yield row
            elif not self.is_on(ctx, row):
                yield Over(row, Ending.SUPERSEDED)

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        return row._replace(title=_title_of(ctx, row.path))

    def adopt(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        """The journal was lost, and only the ledger remembers the brake."""
        self.put_on(ctx, row)
        return self.describe(ctx, row)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        task = task_named(ctx, row.task) if row.verdict is Verdict.NO else None
        if task and task.status in UNFINISHED:
            cards.cancel(ctx, task.path, USER, row.words)
        elif row.words and not task:
            write_remark(ctx, row, row.words)
        with ctx.journal.transaction():
            self.lift(ctx, row)
        return Effect()

    def is_on(self, ctx: Context, row: DecisionRow) -> bool:
        raise NotImplementedError

    def put_on(self, ctx: Context, row: DecisionRow) -> None:
        raise NotImplementedError

    def lift(self, ctx: Context, row: DecisionRow) -> None:
        raise NotImplementedError


class SpentTries(Brake):
    causes = (_TRIES,)

    def is_on(self, ctx: Context, row: DecisionRow) -> bool:
        journal = ctx.journal
        reason, wake = journal.waking.reason(row.agent, row.path), ctx.config.wake.get(row.agent)
        if reason is None or wake is None or reason.tries < wake.tries:
            return False
        if task := journal.tasks.get(row.path):
            return (
                task.status is Status.OPEN
                and task.held_back not in PUT_OFF
                and row.agent not in find_task(ctx, task.path).state.handover.formers
            )
        return journal.reading.is_unread(row.path, row.agent)

    def put_on(self, ctx: Context, row: DecisionRow) -> None:
        if wake := ctx.config.wake.get(row.agent):
            ctx.journal.waking.put_reason(WakeReason(row.agent, row.path, row.part, wake.tries, 0, 0))

    def lift(self, ctx: Context, row: DecisionRow) -> None:
        waking = ctx.journal.waking
        if row.verdict is Verdict.YES:
            waking.reset_tries(row.path)
            for other in waking.reasons(row.agent):  # which the same obstacle has held up
                waking.postpone(other._replace(not_before=0))
        elif reason := waking.reason(row.agent, row.path):
            waking.remove_reason(reason)


class PausedThread(Brake):
    causes = (_LOOP,)

    def is_on(self, ctx: Context, row: DecisionRow) -> bool:
        return row.part in ctx.journal.waking.pauses()

    def put_on(self, ctx: Context, row: DecisionRow) -> None:
        ctx.journal.waking.pause(row.part, row.path)

    def lift(self, ctx: Context, row: DecisionRow) -> None:
        ctx.journal.waking.resume(row.part)
        if row.verdict is Verdict.NO:
            ctx.journal.waking.remove_reasons_of(row.part)


def open_for_spent_tries(ctx: Context, reason: WakeReason, summary: str) -> None:
    task = ctx.journal.tasks.get(reason.path)
    draft = DecisionRow(
        _TRIES, reason.path, reason.thread, reason.agent, ctx.clock(), task.id if task else ""
    )
    note = ctx.journal.index.get(reason.path)
    text = ctx.journal.versions.get(note.path, note.version) if note and note.role is Role.CARD else None
    sketch = sketch_of(parse_note(text.encode()).lines) if text else ""  # so that "cancel" can be typed there
    open_decision(ctx, draft._replace(title=_title_of(ctx, reason.path), excerpt=summary, sketch=sketch))


def is_stuck_on(ctx: Context, agent: str, cause: str) -> bool:
    """Whether the person is being asked about that already."""
    rows = ctx.journal.decisions.open(_TRIES)
    return any(row.agent == agent and row.excerpt.startswith(cause) for row in rows)


def open_for_loop(ctx: Context, thread: str, path: str) -> None:
    open_decision(ctx, DecisionRow(_LOOP, path, thread, "", ctx.clock(), title=_title_of(ctx, path)))


def _title_of(ctx: Context, path: str) -> str:
    row = ctx.journal.index.get(path)
    return row.title if row else name_of(path)
