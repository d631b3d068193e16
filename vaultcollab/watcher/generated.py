"""Generating `active.json`, the status note and the pages, which a command does when no watcher runs."""

import json
import logging

from vaultcollab.attention.closing import close_boxes
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import VaultcollabError
from vaultcollab.memory.pages.files import write_base, write_pages
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED
from vaultcollab.watcher import overview
from vaultcollab.watcher.state_file import StateFile, may_generate, write_generated
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.views import describe

logger = logging.getLogger(__name__)
_ACTIVE_KEYS = (
    "id",
    "status",
    "title",
    "path",
    "kind",
    "to",
    "holder",
    "expires",
    "priority",
    "trace",
    "project",
)


def write_overview(ctx: Context) -> None:
    if not may_generate(ctx):
        return
    table = current_tasks(ctx)
    unfinished = sorted(
        (task for status in UNFINISHED for task in table.with_status(status)), key=lambda task: task.rank
    )
    active = (vars(describe(ctx, task)) for task in unfinished)
    lines = ",\n".join(json.dumps({key: task[key] for key in _ACTIVE_KEYS}) for task in active)
    write_generated(ctx, ctx.layout.active_tasks, f'{{"tasks": [\n{lines}\n]}}\n')
    if not overview.is_taken(ctx):
        write_generated(ctx, ctx.layout.status_note, overview.render(ctx, table))


def write_records(ctx: Context) -> float | None:
    """The pages, their base, and the boxes of decisions that are over. Returns when to go on."""
    if not (may_generate(ctx) and ctx.journal.scan_state.get().scanned):
        return None
    write_base(ctx)
    return min(filter(None, (close_boxes(ctx), write_pages(ctx))), default=None)


def write_after_command(ctx: Context, *, needs_a_pass: bool, state: bool = False) -> None:
    """A command has done its work by now, and must not seem to have failed."""
    try:
        if needs_a_pass:
            run_pass(ctx, scan=None)
        if state:
            StateFile().write(ctx)
        with ctx.writing():
            write_records(ctx)
            write_overview(ctx)
    except (OSError, VaultcollabError) as error:
        logger.warning("%s", ctx.say("cli.not_generated", reason=error))
