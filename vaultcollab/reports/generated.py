"""The files that the primary machine generates: the state file, `active.json` and the status note."""

import json
import logging

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.journal.tasks import UNFINISHED
from vaultcollab.reports import overview
from vaultcollab.reports.state_file import render_state
from vaultcollab.tasks.table import current_tasks
from vaultcollab.tasks.views import describe
from vaultcollab.vault.writing import replace_file

logger = logging.getLogger(__name__)
_ACTIVE_KEYS = ("id", "status", "title", "path", "kind", "to", "holder", "expires", "priority", "trace")


def _may_write(ctx: Context) -> bool:
    return (
        ctx.config.primary and ctx.writable and ctx.root.is_dir() and not ctx.journal.standing.get().missing
    )


def _write(ctx: Context, path: str, text: str) -> None:
    file = ctx.file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, text.encode())


def write_state(ctx: Context, *, even_if_same: bool) -> bool:
    """Returns whether it wrote. Between full scans, a new time alone is not worth a sync."""
    if not _may_write(ctx):
        return False
    moment, rest = render_state(ctx)
    file = ctx.file(ctx.layout.state_file)
    if not even_if_same and file.is_file() and file.read_bytes().endswith(rest.encode()):
        return False
    _write(ctx, ctx.layout.state_file, f'{{\n "last_scan": "{moment}",{rest}')
    return replace_file(ctx.file(ctx.layout.scan_trigger), f"{moment}\n".encode())


def write_overview(ctx: Context) -> None:
    if not _may_write(ctx):
        return
    table = current_tasks(ctx)
    unfinished = sorted(
        (task for status in UNFINISHED for task in table.with_status(status)), key=lambda task: task.rank
    )
    active = (vars(describe(ctx, task)) for task in unfinished)
    lines = ",\n".join(json.dumps({key: task[key] for key in _ACTIVE_KEYS}) for task in active)
    _write(ctx, ctx.layout.active_tasks, f'{{"tasks": [\n{lines}\n]}}\n')
    if not overview.is_taken(ctx):
        _write(ctx, ctx.layout.status_note, overview.render(ctx, table))


def write_after_command(ctx: Context, *, state: bool = False) -> None:
    """A command has done its work by now, and must not seem to have failed."""
    try:
        if state:
            write_state(ctx, even_if_same=True)
        with ctx.writing():
            write_overview(ctx)
    except (OSError, VaultcollabError) as error:
        logger.warning("%s", ctx.say("cli.not_generated", reason=error))
