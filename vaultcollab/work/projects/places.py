"""Where a task's work lies. It runs no git, so any listing can ask."""

from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Config, Project
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.words import did_you_mean
from vaultcollab.work.pins.exclusions import WORKTREES


class Workplace(NamedTuple):
    """A folder in which runs take turns."""

    folder: Path
    project: Project | None = None  # None for the agent's own folder
    key: str = ""  # of the task's worktree that it is, or is a part of


def branch_of(key: str) -> str:
    return f"vaultcollab/{key}"


def worktree_root(project: Project, key: str) -> Path:
    return project.path / WORKTREES / key


def own_workplace(ctx: Context, agent: str) -> Workplace:
    """For whatever is in no project."""
    cwd = ctx.config.wake[agent].cwd
    return Workplace(ctx.config.beside_the_file(cwd) if cwd else ctx.state / "work" / agent)


def workplace_in(config: Config, name: str, key: str) -> Workplace | None:
    """None if this machine has no such project."""
    if not name or (project := config.project_named(name)) is None:
        return None
    if not key:
        return Workplace(project.path, project)
    around = (folder for folder in (project.path, *project.path.parents) if (folder / ".git").exists())
    inner_path = project.path.relative_to(next(around, project.path))
    return Workplace(worktree_root(project, key) / inner_path, project, key)


def find_project(config: Config, name: str) -> Project:
    if (project := config.project_named(name)) is None:
        known, shown = list(config.projects), one_line(name, 60)
        key = "unknown_project" if known else "unknown_project.none"
        raise UsageError(key, name=shown, nearest=did_you_mean(shown, known), known=", ".join(known))
    return project


def project_at(config: Config, folder: Path) -> Project | None:
    return next((project for project in config.projects.values() if project.path == folder), None)
