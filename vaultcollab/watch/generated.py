"""The files that the primary machine generates: the state file, `active.json` and the status note."""

import json
import logging
from datetime import datetime
from typing import Any

from vaultcollab.config.model import TARGETS
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.journal.reading import UnreadRow
from vaultcollab.tasks.catalog import all_tasks
from vaultcollab.tasks.state import UNFINISHED
from vaultcollab.tasks.views import summarise
from vaultcollab.vault.writing import replace_file
from vaultcollab.watch import overview

log = logging.getLogger(__name__)
_ACTIVE_KEYS = ("id", "status", "title", "path", "kind", "to", "holder", "expires", "priority", "trace")


def _may_write(ctx: Context) -> bool:
    return ctx.config.primary and ctx.writable and ctx.root.is_dir() and not ctx.journal.get("missing")


def _write(ctx: Context, path: str, text: str) -> None:
    file = ctx.file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, text.encode())


def _findings(unread: list[UnreadRow]) -> dict[str, Any]:
    """A file that takes no footer stands apart: an agent that only types footers could never clear it."""
    files: dict[str, list[str]] = {target: [] for target in TARGETS}
    for row in unread:
        if row.takes_footer:
            files[row.target].append(row.path)
    count = sum(map(len, files.values()))
    return {
        "has_findings": count > 0,
        "finding_count": count,
        "findings": [{"type": target, "files": sorted(paths)} for target, paths in files.items() if paths],
        "other_files": sorted(row.path for row in unread if not row.takes_footer),
    }


def write_state(ctx: Context, *, even_if_same: bool) -> bool:
    """Returns whether it wrote. Between full scans, a new time alone is not worth a sync."""
    if not _may_write(ctx):
        return False
    agents = {agent: _findings(ctx.journal.reading.unread(agent)) for agent in ctx.config.agents}
    state = {
        **agents[ctx.config.agents[0]],
        "agents": agents,
        "consecutive_errors": ctx.journal.get("failed_scans", 0),
    }
    rest = json.dumps(state, indent=1).removeprefix("{")
    file = ctx.file(ctx.layout.state_file)
    if not even_if_same and file.is_file() and file.read_bytes().endswith(f"{rest}\n".encode()):
        return False
    moment = datetime.fromtimestamp(ctx.clock()).astimezone().isoformat(timespec="milliseconds")
    _write(ctx, ctx.layout.state_file, f'{{\n "last_scan": "{moment}",{rest}\n')
    return replace_file(ctx.file(ctx.layout.scan_trigger), f"{moment}\n".encode())


def write_overview(ctx: Context) -> None:
    if not _may_write(ctx):
        return
    tasks = all_tasks(ctx)
    active = (vars(summarise(ctx, task)) for task in tasks if task.status in UNFINISHED)
    lines = ",\n".join(json.dumps({key: task[key] for key in _ACTIVE_KEYS}) for task in active)
    _write(ctx, ctx.layout.active_tasks, f'{{"tasks": [\n{lines}\n]}}\n')
    if not overview.is_taken(ctx):
        _write(ctx, ctx.layout.status_note, overview.render(ctx, tasks))


def write_after_command(ctx: Context, *, state: bool = False) -> None:
    """A command has done its work by now, and must not seem to have failed."""
    try:
        if state:
            write_state(ctx, even_if_same=True)
        with ctx.writing():
            write_overview(ctx)
    except (OSError, VaultcollabError) as error:
        log.warning("%s", ctx.say("cli.not_generated", reason=error))
