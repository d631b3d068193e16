"""The state file: who has not read what, for agents that can only read files."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from vaultcollab.format.config.model import TARGETS, Target
from vaultcollab.store.context import Context
from vaultcollab.store.journal.reading import PATH_SEPARATOR, InboxPart
from vaultcollab.store.vault.files import stamp_of
from vaultcollab.watcher.generated_files import may_generate, write_generated


@dataclass(frozen=True)
class _Paths:
    size: int
    escaped: str  # as one JSON string
    changes: int = field(compare=False)

    def indented(self, newline: str) -> str:
        items = self.escaped.replace(PATH_SEPARATOR, f'",{newline} "')
        return f"[{newline} {items}{newline}]" if self.size else "[]"


class _Shown(NamedTuple):
    lists: dict[tuple[str, Target | None], _Paths]
    failed_scans: int


class StateFile:
    """It remembers the lists that it wrote, so that a change costs only the list that it is in."""

    def __init__(self) -> None:
        self._shown = _Shown({}, 0)
        self._stamp: str | None = None

    def write(self, ctx: Context) -> bool:
        """After a full scan, whose time it shows. Returns whether this machine writes it."""
        self._shown = _Shown({}, 0)
        return self.update(ctx)

    def update(self, ctx: Context) -> bool:
        """Between full scans, a new time alone is not worth a sync."""
        if not may_generate(ctx):
            return False
        file = ctx.file(ctx.layout.state_file)
        if (shown := self._current(ctx)) == self._shown and stamp_of(file) == self._stamp:
            self._shown = shown
            return False
        moment = datetime.fromtimestamp(ctx.clock()).astimezone().isoformat(timespec="milliseconds")
        agents = {agent: _findings(shown, agent) for agent in ctx.config.agents}
        first = agents[ctx.config.agents[0]]
        state = {"last_scan": moment, **first, "agents": agents, "consecutive_errors": shown.failed_scans}
        write_generated(ctx, ctx.layout.state_file, "".join([*_indented(state, "\n"), "\n"]))
        write_generated(ctx, ctx.layout.scan_trigger, f"{moment}\n")
        self._shown, self._stamp = shown, stamp_of(file)
        return True

    def _current(self, ctx: Context) -> _Shown:
        reading, lists = ctx.journal.reading, {}
        with ctx.journal.transaction():  # so that the sizes are those of the lists
            parts = reading.inbox_parts()
            for key in ((agent, target) for agent in ctx.config.agents for target in (*TARGETS, None)):
                part, earlier = parts.get(key, InboxPart()), self._shown.lists.get(key)
                if earlier and earlier.changes == part.changes:
                    lists[key] = earlier
                else:
                    lists[key] = _Paths(part.size, json.dumps(reading.unread_paths(*key)), part.changes)
        return _Shown(lists, ctx.journal.scan_state.get().failed_scans)


def _findings(shown: _Shown, agent: str) -> dict[str, object]:
    """A file that takes no footer stands apart: an agent that only types footers could never clear it."""
    files = {target: paths for target in TARGETS if (paths := shown.lists[agent, target]).size}
    count = sum(paths.size for paths in files.values())
    return {
        "has_findings": count > 0,
        "finding_count": count,
        "findings": [{"type": target, "files": paths} for target, paths in files.items()],
        "other_files": shown.lists[agent, None],
    }


def _indented(value: object, newline: str) -> Iterator[str]:
    """As `json.dumps(indent=1)` would write it."""
    inner = f"{newline} "
    if isinstance(value, _Paths):
        yield value.indented(newline)
    elif isinstance(value, dict):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}{inner}{json.dumps(key)}: "
            yield from _indented(item, inner)
        yield f"{newline}}}"
    elif isinstance(value, list) and value:
        for number, item in enumerate(value):
            yield f"{',' if number else '['}{inner}"
            yield from _indented(item, inner)
        yield f"{newline}]"
    else:
        yield json.dumps(value)
