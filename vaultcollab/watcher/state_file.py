"""The state file: who has not read what, for agents that can only read files."""

import json
import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from vaultcollab.format.config.model import TARGETS, Target
from vaultcollab.store.context import Context
from vaultcollab.store.journal.reading import PATH_SEPARATOR, InboxPart
from vaultcollab.store.vault.files import stamp_of
from vaultcollab.store.vault.writes import replace_file

_Key = tuple[str, Target | None]  # an agent, and a target or else the files that take no footer


class _Shown(NamedTuple):
    paths: dict[_Key, str]  # joined, as a year's unread notes are slow to fetch and to write one by one
    failed_scans: int


class StateFile:
    """It remembers the lists that it wrote, so that a change fetches only the list that it is in."""

    def __init__(self, after_writing: Callable[[float], None] = lambda began: None) -> None:
        self._after_writing = after_writing
        self._shown = _Shown({}, 0)
        self._parts: dict[_Key, InboxPart] = {}
        self._stamp: str | None = None

    def write(self, ctx: Context) -> None:
        """After a full scan, whose time it shows."""
        self._shown = _Shown({}, 0)
        self.update(ctx)

    def update(self, ctx: Context) -> bool:
        """Between full scans, a new time alone is not worth a sync. Returns whether it has written."""
        if not may_generate(ctx):
            return False
        file, (parts, shown) = ctx.file(ctx.layout.state_file), self._current(ctx)
        if is_outdated := shown != self._shown or stamp_of(file) != self._stamp:
            began = time.monotonic()
            moment = datetime.fromtimestamp(ctx.clock()).astimezone().isoformat(timespec="milliseconds")
            agents = {agent: _findings(shown, parts, agent) for agent in ctx.config.agents}
            first = agents[ctx.config.agents[0]]
            state = {"last_scan": moment, **first, "agents": agents, "consecutive_errors": shown.failed_scans}
            lines = json.dumps(state, indent=1).split("\n")
            write_generated(ctx, ctx.layout.state_file, "\n".join([*map(_one_path_a_line, lines), ""]))
            write_generated(ctx, ctx.layout.scan_trigger, f"{moment}\n")
            self._after_writing(began)
        self._shown, self._parts, self._stamp = shown, parts, stamp_of(file)
        return is_outdated

    def _current(self, ctx: Context) -> tuple[dict[_Key, InboxPart], _Shown]:
        reading, paths = ctx.journal.reading, {}
        with ctx.journal.transaction():  # so that the sizes are those of the lists
            parts = reading.inbox_parts()
            for key in ((agent, target) for agent in ctx.config.agents for target in (*TARGETS, None)):
                is_known = key in self._shown.paths and parts.get(key) == self._parts.get(key)
                paths[key] = self._shown.paths[key] if is_known else reading.unread_paths(*key)
        return parts, _Shown(paths, ctx.journal.scan_state.get().failed_scans)


def _findings(shown: _Shown, parts: dict[_Key, InboxPart], agent: str) -> dict[str, object]:
    """A file that takes no footer stands apart: an agent that only types footers could never clear it."""
    files = {target: paths for target in TARGETS if (paths := shown.paths[agent, target])}
    count, others = sum(parts[agent, target].size for target in files), shown.paths[agent, None]
    return {
        "has_findings": count > 0,
        "finding_count": count,
        "findings": [{"type": target, "files": [paths]} for target, paths in files.items()],
        "other_files": [others] if others else [],
    }


def _one_path_a_line(line: str) -> str:
    indent = line[: line.find('"')]
    return line.replace(PATH_SEPARATOR, f'",\n{indent}"')


def may_generate(ctx: Context) -> bool:
    return ctx.config.primary and ctx.writable and ctx.root.is_dir() and not ctx.is_vault_missing


def write_generated(ctx: Context, path: str, text: str) -> None:
    file = ctx.file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, text.encode())
