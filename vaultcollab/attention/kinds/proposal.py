"""An agent has understood the person to want what only they may do to a task. One yes does it."""

import os
from collections.abc import Iterator

from vaultcollab.attention.kinds.base import AnsweredByNumber, Effect, Finding, Outstanding, Over
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.attention.numbers import id_for, open_decision
from vaultcollab.errors import UsageError
from vaultcollab.format.names import USER
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending, Verdict
from vaultcollab.store.journal.tasks import LIVE, Status, TaskRow
from vaultcollab.work.tasks import cards
from vaultcollab.work.tasks.table import task_named

_LONGEST_REASON = 1000  # characters, which every chat shows whole


class Proposal(AnsweredByNumber):
    """Its reason is in the journal alone, so that no edit can change what the person says yes to."""

    asks, is_the_primarys, keeps_to_targets = DecisionKind.CONFIRM, True, False
    statuses: tuple[Status, ...]  # in which a task can have it done

    def carry_out(self, ctx: Context, task: TaskRow, reason: str) -> None:
        raise NotImplementedError

    def open(self, ctx: Context, task: TaskRow, agent: str, reason: str, said_in: str) -> DecisionRow:
        """It takes the place of any other for that task. `said_in` is the note with the person's words."""
        if len(reason) > _LONGEST_REASON:
            raise UsageError("too_large", what="REASON", limit=_LONGEST_REASON)
        table, now, shown = ctx.journal.decisions, ctx.clock(), ctx.credentials.reload().mask(reason.strip())
        draft = DecisionRow(self.causes[0], said_in, self._part_of(task), agent, now, task.id)
        with ctx.journal.transaction():
            for row in (row for row in table.open_about(task.id) if row.cause in CAUSES):
                table.put(row.ended(Ending.SUPERSEDED, now))
            draft = draft._replace(id=id_for(os.urandom(8).hex()), title=task.title, excerpt=shown)
            return open_decision(ctx, draft)

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        return (Over(row, Ending.SUPERSEDED) for row in outstanding.open if not self._task_of(ctx, row))

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        if row.verdict is Verdict.YES and (task := self._task_of(ctx, row)):
            self.carry_out(ctx, task, row.excerpt)
        return Effect()

    def _task_of(self, ctx: Context, row: DecisionRow) -> TaskRow | None:
        """If it stands as it did. A proposal that only the ledger has brought has lost its reason."""
        task = task_named(ctx, row.task) if row.title else None
        return task if task and task.status in self.statuses and self._part_of(task) == row.part else None

    def _part_of(self, task: TaskRow) -> str:
        return task.ended_by


class ToCancel(Proposal):
    causes, outcomes, statuses = ("to_cancel",), ("cancelled", "left"), LIVE

    def _part_of(self, task: TaskRow) -> str:
        """It holds even if the task is handed in meanwhile."""
        return ""

    def carry_out(self, ctx: Context, task: TaskRow, reason: str) -> None:
        cards.cancel(ctx, task.path, USER, reason)


class ToReject(Proposal):
    causes, outcomes, statuses = ("to_reject",), ("rejected", "left"), (Status.SUBMITTED,)

    def carry_out(self, ctx: Context, task: TaskRow, reason: str) -> None:
        cards.reject(ctx, task.path, USER, reason or ctx.say("note.no_reason"))


class ToReopen(Proposal):
    causes, outcomes = ("to_reopen",), ("reopened", "left")
    statuses = (Status.DONE, Status.FAILED, Status.CANCELLED)

    def carry_out(self, ctx: Context, task: TaskRow, reason: str) -> None:
        cards.reopen(ctx, task.path, USER, reason)


PROPOSALS: dict[str, Proposal] = {"cancel": ToCancel(), "reject": ToReject(), "reopen": ToReopen()}
CAUSES = [cause for kind in PROPOSALS.values() for cause in kind.causes]
