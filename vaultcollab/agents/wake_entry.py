"""The entries under `wake:` that `connect` writes, and takes out again."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import ThisMachine
from vaultcollab.agents.sites import connected_folders, desk_of, home_of, site_for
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


def wanted_entry(ctx: Context, agent: str, host: Host, folder: Path, variables: Sequence[str]) -> Wake:
    """What the person has tuned stays, and so do their command and their folder if it is for this recipe."""
    entry = ctx.config.wake.get(agent) or Wake((host.name,))
    is_the_same_host = entry.host == host.name
    has_a_home = is_the_same_host and entry.cwd and home_of(ctx, agent, entry).is_dir()
    return entry._replace(
        host=WakeHost(host.name),
        command=entry.command if is_the_same_host else (host.name,),
        cwd=entry.cwd if has_a_home else _as_cwd(ctx, agent, folder),
        pass_env=tuple(dict.fromkeys([*entry.pass_env, *variables])),
    )


def entry_without(ctx: Context, host: Host, agent: str, folder: Path) -> Wake | None:
    """Once it is no longer connected in that folder. None if that was the last in which it is woken."""
    entry = ctx.config.wake[agent]
    if home_of(ctx, agent, entry) != folder:
        return entry
    sites = _sites_of_projects(ctx, agent, but=folder)
    connected = [site for site in sites if site in connected_folders(ctx, host, agent)]
    return entry._replace(cwd=_as_cwd(ctx, agent, connected[0])) if connected else None


def move_out_of(ctx: Context, project: Path) -> None:
    """Of one that is being removed, and into another if there is one."""
    for agent, entry in ctx.config.wake.items():
        if entry.host and home_of(ctx, agent, entry) == project:
            connected = connected_folders(ctx, HOSTS[entry.host], agent)
            sites = _sites_of_projects(ctx, agent, but=project)
            if site := next((site for site in sites if site in connected), next(iter(sites), None)):
                write_entry(ctx, agent, entry._replace(cwd=_as_cwd(ctx, agent, site)))


def _sites_of_projects(ctx: Context, agent: str, *, but: Path) -> list[Path]:
    """Its desk comes last."""
    folders = (project.path for project in ctx.config.projects.values() if project.path.is_dir())
    sites = [site for folder in folders if (site := site_for(ctx, agent, folder)) != but]
    return sorted(sites, key=lambda site: site == desk_of(ctx, agent))


def _as_cwd(ctx: Context, agent: str, folder: Path) -> str:
    return "" if folder == desk_of(ctx, agent) else str(folder)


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
        if not entry.cwd:
            written.pop(spelt_key(written, "cwd"), None)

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
