"""The entries under `wake:` that `connect` writes, and takes out again."""

import os
from pathlib import Path
from typing import Any

from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import ThisMachine, folder_of
from vaultcollab.format.config.model import REPLACED_WAKE, Wake, WakeHost
from vaultcollab.format.names import match_name
from vaultcollab.processes.environment import matching
from vaultcollab.store.config_file import edit_config, in_one_line, remove_from_config, spelt_key
from vaultcollab.store.context import Context

_FOR_THE_NETWORK = (
    *(f"{kind}_proxy" for kind in ("http", "https", "all", "no")),
    *(f"{kind}_PROXY" for kind in ("HTTP", "HTTPS", "ALL", "NO")),
    *("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"),
)


def woken_in(ctx: Context, host: Host, project: Path) -> list[str]:
    """The agents that the watcher starts there by that host's recipe."""
    return [
        agent
        for agent, wake in ctx.config.wake.items()
        if wake.host == host.name and Path(os.path.realpath(folder_of(ctx, agent, wake))) == project
    ]


def wanted_entry(former: Wake | None, host: Host, project: Path, variables: list[str]) -> Wake:
    """What the person has tuned stays, and so does their command if it is for this recipe. Pure."""
    entry = former or Wake((host.name,))
    return entry._replace(
        host=WakeHost(host.name),
        command=entry.command if entry.host == host.name else (host.name,),
        cwd=str(project),
        pass_env=tuple(dict.fromkeys([*entry.pass_env, *variables])),
    )


def variables_left_behind(host: Host, machine: ThisMachine) -> list[str]:
    """Those of this shell that the host is likely to need, and that a run would not get."""
    needed = matching(os.environ, [*host.variables(machine), *_FOR_THE_NETWORK])
    return sorted(name for name, value in needed.items() if value and name not in machine.environment)


def write_entry(ctx: Context, agent: str, entry: Wake) -> None:
    former = ctx.config.wake.get(agent)

    def change(document: dict[str, Any]) -> None:
        section = spelt_key(document, "wake")
        document[section] = entries = document.get(section) or {}
        written = entries.setdefault(_key_of(ctx, entries, agent), {})
        if former and not former.host:
            written[REPLACED_WAKE] = {key: in_one_line(value) for key, value in written.items()}
        values = {
            "host": str(entry.host),
            "command": entry.command,
            "cwd": entry.cwd,
            "pass_env": entry.pass_env,
        }
        for key, value in values.items():
            if value and value != getattr(former, key, None):
                written[spelt_key(written, key)] = in_one_line(value)

    edit_config(ctx.config.file, change)


def remove_entry(ctx: Context, agent: str) -> bool:
    """Returns whether one that was written by hand is back in its place."""
    name, replaced = agent, None

    def put_back(document: dict[str, Any]) -> None:
        nonlocal name, replaced
        entries = document[spelt_key(document, "wake")]
        name = _key_of(ctx, entries, agent)
        if replaced := entries[name].get(REPLACED_WAKE):
            for key in [key for key in entries[name] if key not in replaced]:
                del entries[name][key]
            entries[name].update(replaced)

    edit_config(ctx.config.file, put_back)
    if not replaced:
        remove_from_config(ctx.config.file, "wake", name)
    return bool(replaced)


def _key_of(ctx: Context, entries: dict[str, Any], agent: str) -> str:
    return next((name for name in entries if match_name(str(name), ctx.config.agents) == agent), agent)
