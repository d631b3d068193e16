"""The state file: who has not read what, for agents that can only read files."""

import json
from collections.abc import Iterator
from datetime import datetime

from vaultcollab.config.model import TARGETS
from vaultcollab.context import Context

_Json = dict[str, object]


def _findings(ctx: Context, agent: str) -> _Json:
    """A file that takes no footer stands apart: an agent that only types footers could never clear it."""
    reading = ctx.journal.reading
    files = {target: paths for target in TARGETS if (paths := reading.unread_paths(agent, target))}
    count = sum(map(len, files.values()))
    return {
        "has_findings": count > 0,
        "finding_count": count,
        "findings": [{"type": target, "files": paths} for target, paths in files.items()],
        "other_files": reading.unread_paths(agent, None),
    }


def render_state(ctx: Context) -> tuple[str, str]:
    """The time of the scan, and all that follows it in the file."""
    agents = {agent: _findings(ctx, agent) for agent in ctx.config.agents}
    failures = ctx.journal.standing.get().failed_scans
    state = {**agents[ctx.config.agents[0]], "agents": agents, "consecutive_errors": failures}
    moment = datetime.fromtimestamp(ctx.clock()).astimezone().isoformat(timespec="milliseconds")
    return moment, "".join(_indented(state, "\n")).removeprefix("{") + "\n"


def _indented(value: object, newline: str) -> Iterator[str]:
    """As `json.dumps(indent=1)`, which for long lists is ten times slower."""
    inner = f"{newline} "
    if isinstance(value, dict) and value:
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}{inner}{json.dumps(key)}: "
            yield from _indented(item, inner)
        yield f"{newline}}}"
    elif isinstance(value, list) and value and isinstance(value[0], str):
        yield f"[{inner}{json.dumps(value, separators=(f',{inner}', ':'))[1:-1]}{newline}]"
    elif isinstance(value, list) and value:
        for number, item in enumerate(value):
            yield f"{',' if number else '['}{inner}"
            yield from _indented(item, inner)
        yield f"{newline}]"
    else:
        yield json.dumps(value)
