"""Where an agent's host is connected, and where it starts for a run."""

import os
from pathlib import Path

from vaultcollab.agents.hosts.base import Host
from vaultcollab.errors import RefusedError
from vaultcollab.format.config.model import Project, Wake
from vaultcollab.store.context import Context
from vaultcollab.store.journal.projects import ConnectionRow
from vaultcollab.store.vault.files import is_inside
from vaultcollab.work.projects.places import Workplace
from vaultcollab.work.projects.repository import require_usable


def desk_of(ctx: Context, agent: str) -> Path:
    """A folder of ours that holds no work, for a host that has no other to start in."""
    return Path(os.path.realpath(ctx.state / "work" / agent))


def home_of(ctx: Context, agent: str, wake: Wake) -> Path:
    """For the runs that belong to no project."""
    return ctx.config.beside_the_file(wake.cwd) if wake.cwd else desk_of(ctx, agent)


def site_for(ctx: Context, agent: str, folder: Path) -> Path:
    """A host runs the hooks of its working folder unasked, and whoever syncs the vault could plant some."""
    return desk_of(ctx, agent) if is_inside(ctx.config.vault, folder) else folder


def start_folder(ctx: Context, agent: str, place: Workplace) -> Path:
    wake = ctx.config.wake[agent]
    if place.project and is_inside(ctx.config.vault, place.folder):
        return desk_of(ctx, agent) if wake.host else home_of(ctx, agent, wake)
    return place.folder if place.project else Path(os.path.realpath(place.folder))


def can_be_a_project(ctx: Context, folder: Path) -> bool:
    if is_inside(folder, Path.home()) or is_inside(ctx.state, folder):
        return False
    try:
        require_usable(ctx, Project(folder.name, folder))
    except RefusedError:
        return False
    return True


def known_connections(ctx: Context) -> list[ConnectionRow]:
    """The configuration still knows those that a lost journal does not."""
    woken = (
        ConnectionRow(wake.host, agent, str(home_of(ctx, agent, wake)))
        for agent, wake in ctx.config.wake.items()
        if wake.host
    )
    return list(dict.fromkeys([*ctx.journal.connections.all(), *woken]))


def connected_folders(ctx: Context, host: Host, agent: str) -> list[Path]:
    rows = known_connections(ctx)
    return [Path(row.project) for row in rows if (row.host, row.agent) == (host.name, agent)]


def is_woken_in(ctx: Context, host: Host, agent: str, folder: Path) -> bool:
    """By that host's recipe. Any agent can work in any project."""
    wake = ctx.config.wake.get(agent)
    if wake is None or wake.host != host.name:
        return False
    return folder == home_of(ctx, agent, wake) or serves_runs(ctx, agent, folder)


def serves_runs(ctx: Context, agent: str, folder: Path) -> bool:
    """Whether a host may start there for a task in a project."""
    is_outside = not is_inside(ctx.config.vault, folder)
    return folder == desk_of(ctx, agent) or (is_outside and can_be_a_project(ctx, folder))


def woken_through(ctx: Context, host: Host, folder: Path) -> list[str]:
    """The agents that are connected there, and woken there."""
    return [
        agent
        for agent in ctx.config.wake
        if folder in connected_folders(ctx, host, agent) and is_woken_in(ctx, host, agent, folder)
    ]
