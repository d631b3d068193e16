"""Taking a submission to the person, and what they have signed to the branch.

    submit → check → reviewers → the person's yes → land → tidy

Each stage goes by how things stand and ends in one entry, so it can be begun again after a crash.
"""

import logging
from collections.abc import Callable

from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Stage, TaskRow
from vaultcollab.work.projects import stages, tidying
from vaultcollab.work.projects.commands import InterruptedCommandError
from vaultcollab.work.projects.turns import BusyError
from vaultcollab.work.projects.workplace import next_try_at, telling_of_obstacles
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task, load_task

logger = logging.getLogger(__name__)

_STAGES = {Stage.CHECK: stages.check, Stage.REVIEW: stages.review, Stage.LAND: stages.land}
_LOOK_AGAIN = 0.5
_MOST_STAGES = 8  # in one go, unless its branch never rests


class Pipeline:
    """It remembers when to try again what has met an obstacle, as every try is a change that prompts it."""

    def __init__(self, project: str | None = None) -> None:
        """Of that project, or of all."""
        self._project = project
        self._waiting: dict[tuple[str, float], float] = {}  # by a card's path and its latest entry's time

    def advance(self, ctx: Context, is_stopping: Callable[[], bool] = lambda: False) -> float | None:
        """Each task as far as it goes. Returns when to call again; None if only a change can help."""
        rows = [row for row in current_tasks(ctx).in_a_stage() if self._project in (None, row.project)]
        earlier, self._waiting = self._waiting, {}
        for row in rows:
            if (due := earlier.get((row.path, row.last_at), 0)) <= ctx.clock():
                due = _advance(ctx, row, is_stopping) or 0
            if due and (after := current_tasks(ctx).get(row.path)):
                self._waiting[after.path, after.last_at] = due
        return min(self._waiting.values(), default=None)


def _advance(ctx: Context, row: TaskRow, is_stopping: Callable[[], bool]) -> float | None:
    before = None
    for _ in range(_MOST_STAGES):
        if (card := ctx.journal.index.get(row.path)) is None:
            return None
        task = load_task(ctx, card)
        if task.stage is None or task.state.delivery == before or is_stopping():
            return None
        try:
            with telling_of_obstacles(ctx, task):
                _take(ctx, task, task.stage, is_stopping)
        except (BusyError, InterruptedCommandError):
            break
        except VaultcollabError as error:  # which its log has, and which must not hold up the others
            logger.debug("%s: %s", row.id, error)
            return next_try_at(load_task(ctx, card), ctx.clock())
        before = task.state.delivery
    return ctx.clock() + _LOOK_AGAIN


def advance_all(ctx: Context) -> None:
    Pipeline().advance(ctx)


def _take(ctx: Context, task: Task, stage: Stage, is_stopping: Callable[[], bool]) -> None:
    """To pause its author stops it too, since a check runs that agent's code."""

    def should_stop() -> bool:
        row = current_tasks(ctx).get(task.card.path)
        is_paused = task.author in ctx.journal.waking.paused_agents()
        return is_stopping() or is_paused or row is None or row.stage is not stage

    if stage is Stage.TIDY:
        tidying.tidy(ctx, task, is_stopping)
    elif task.fields.is_on_hold:
        raise RefusedError("on_hold")
    elif not should_stop():
        _STAGES[stage](ctx, task, should_stop)
