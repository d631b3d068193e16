"""Doing the projects' part of the watcher's work in turn, for a command that has no watcher."""

from vaultcollab.engine.passes import run_pass
from vaultcollab.store.context import Context
from vaultcollab.work.tasks.table import current_tasks


def advance_projects(ctx: Context) -> None:
    if ctx.config.primary and ctx.writable and not ctx.is_vault_missing and current_tasks(ctx).in_a_stage():
        from vaultcollab.work.projects.pipeline import advance_all  # it loads git

        advance_all(ctx)
        run_pass(ctx, scan=None)
