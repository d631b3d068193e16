"""Adding projects to the configuration, listing them and taking them out. No folder is touched."""

import itertools
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, explain
from vaultcollab.format.config.model import Project
from vaultcollab.format.config.values import LONGEST_PROJECT_NAME, is_a_project_name
from vaultcollab.format.names import nfc
from vaultcollab.format.text import one_line
from vaultcollab.store import locations
from vaultcollab.store.config_file import edit_config, in_one_line, remove_from_config, spelt_key
from vaultcollab.store.context import Context
from vaultcollab.work.projects.commands import as_for_a_run, require_program
from vaultcollab.work.projects.places import find_project, project_at
from vaultcollab.work.projects.repository import repository_of, require_usable
from vaultcollab.work.tasks.table import current_tasks

Command = str | Sequence[str]
_OF_A_SHELL = {"&&", "||", "|", ";", ">", ">>", "<", "2>&1", "&"}


@dataclass(frozen=True)
class ProjectInfo:
    name: str
    path: str
    reviewers: list[str]
    prepare: list[str]
    check: list[str]
    in_place: bool  # as its tasks are done, whether that is set or not
    push: bool
    problem: str | None  # that would hold its tasks up, with the remedy


@dataclass(frozen=True)
class Projects:
    projects: list[ProjectInfo]


class Settings(NamedTuple):
    """None leaves one as it is."""

    reviewers: Sequence[str] | None = None
    prepare: Command | None = None
    check: Command | None = None
    in_place: bool | None = None
    push: bool | None = None


def list_projects(ctx: Context) -> Projects:
    return Projects([describe_project(ctx, project) for project in ctx.config.projects.values()])


def describe_project(ctx: Context, project: Project) -> ProjectInfo:
    is_in_place, problem = bool(project.in_place), None
    try:
        require_usable(ctx, project)
        is_in_place = (repository := repository_of(ctx, project)) is None
        if repository:
            repository.require_support()
            repository.current_branch()
        for command in (project.prepare, project.check):
            require_program(project, command, as_for_a_run(ctx, "", project.path))
    except (OSError, VaultcollabError) as error:
        failure = explain(error, ctx.config.language)
        problem = f"{failure.message}\n{failure.hint}"
    return ProjectInfo(
        name=project.name,
        path=str(project.path),
        reviewers=list(project.reviewers),
        prepare=list(project.prepare),
        check=list(project.check),
        in_place=is_in_place,
        push=project.push,
        problem=problem,
    )


def add_project(ctx: Context, name: str, path: str | os.PathLike[str], settings: Settings) -> Project:
    """One that has that name or that folder already is changed, and keeps its other settings."""
    name, folder = " ".join(nfc(name).split()), Path(os.path.realpath(locations.expanded(path)))
    namesake, former = ctx.config.project_named(name), project_at(ctx.config, folder)
    if not is_a_project_name(name, others=()):
        raise UsageError("usage.project_name", most=LONGEST_PROJECT_NAME)
    if not os.fspath(path) or not folder.is_dir():
        raise UsageError("not_found.folder", folder=folder)
    if namesake and namesake != former and (former or namesake.path.is_dir()):
        raise RefusedError("project_exists", name=namesake.name, folder=namesake.path)
    former = former or namesake
    if former and former is not namesake:  # their logs have its name
        _require_no_work_in(ctx, former)
    require_usable(ctx, Project(name, folder))
    values = {"path": str(folder), **_values_of(ctx, settings)}
    if settings.in_place is False:
        repository_of(ctx, Project(name, folder, in_place=False))
    elif settings.in_place is None and not former and _needs_to_be_in_place(ctx, Project(name, folder)):
        values["in_place"] = True
    return edit_config(ctx.config.file, lambda document: _put(document, name, former, values)).projects[name]


def add_folder(ctx: Context, folder: Path) -> Project:
    """Under its own name, unless it is a project already."""
    if known := project_at(ctx.config, folder):
        return known
    stem = one_line(folder.name, LONGEST_PROJECT_NAME - 4)
    names = itertools.chain([stem], (f"{stem}-{count}" for count in itertools.count(2)))
    # A namesake whose folder is gone has most likely become this one.
    others = [project.name for project in ctx.config.projects.values() if project.path.is_dir()]
    return add_project(
        ctx, next(name for name in names if is_a_project_name(name, others)), folder, Settings()
    )


def remove_project(ctx: Context, name: str) -> Project:
    project = find_project(ctx.config, name)
    if project.path.is_dir():
        _require_no_work_in(ctx, project)
    remove_from_config(ctx.config.file, "projects", project.name)
    return project


def _require_no_work_in(ctx: Context, project: Project) -> None:
    if at_work := [task.id for task in current_tasks(ctx).begun() if task.project == project.name]:
        raise RefusedError("project_in_use", name=project.name, tasks=", ".join(at_work[:5]))


def _needs_to_be_in_place(ctx: Context, project: Project) -> bool:
    try:
        if repository := repository_of(ctx, project):
            repository.require_support()
    except VaultcollabError as error:
        return error.code == "unsupported"  # any other is listed as its problem
    return False


def _values_of(ctx: Context, settings: Settings) -> dict[str, object]:
    values: dict[str, object] = {key: value for key, value in settings._asdict().items() if value is not None}
    if settings.reviewers is not None:
        given = (
            name
            for text in settings.reviewers
            for name in text.replace("，", ",").replace("、", ",").split(",")
        )
        values["reviewers"] = list(
            dict.fromkeys(ctx.agent(name, allow_user=False) for name in given if name.strip())
        )
    for key, command in (("prepare", settings.prepare), ("check", settings.check)):
        if command is not None:
            values[key] = _words_of(command, key) if isinstance(command, str) else list(command)
    return values


def _words_of(line: str, key: str) -> list[str]:
    """Of a command as it would be typed, or of a list as the configuration has it."""
    splitter = shlex.shlex(line, posix=True)
    splitter.whitespace_split, splitter.commenters = True, ""
    splitter.escape = "" if sys.platform == "win32" else splitter.escape  # there, it is part of a path
    try:
        words = yaml.load(line, yaml.BaseLoader) if line.lstrip().startswith("[") else list(splitter)
    except (ValueError, yaml.YAMLError):
        raise UsageError("usage.project_command", key=key) from None
    if not isinstance(words, list) or not all(
        isinstance(word, str) and word not in _OF_A_SHELL for word in words
    ):
        raise UsageError("usage.project_command", key=key)
    return words


def _put(document: dict[str, Any], name: str, former: Project | None, values: dict[str, object]) -> None:
    key = spelt_key(document, "projects")
    document[key] = projects = document.get(key) or {}
    written = next((each for each in projects if former and str(each).strip() == former.name), name)
    entry = projects.get(written) if written == name else projects.pop(written, None)
    projects[name] = entry = entry if isinstance(entry, dict) else {}
    for setting, value in values.items():
        entry[spelt_key(entry, setting)] = in_one_line(value)
