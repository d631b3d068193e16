"""Connecting an agent's host: its project's files, its `wake:` entry, and what is left to the person."""

import importlib.util
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents import wake_entry
from vaultcollab.agents.hosts.base import Host, Installation
from vaultcollab.agents.machine import machine_for
from vaultcollab.agents.obstacles import (
    HostProject,
    fatal_comments,
    in_words,
    left_to_do_in,
    missing_trust,
    program_problems,
    woken_site,
)
from vaultcollab.agents.project_files import SKILL, installed, wanted_files, write_file
from vaultcollab.agents.sites import (
    can_be_a_project,
    connected_folders,
    known_connections,
    serves_runs,
    site_for,
    woken_through,
)
from vaultcollab.attention.kinds.permission import chats_that_can_answer
from vaultcollab.errors import UsageError
from vaultcollab.extras import command_to_add
from vaultcollab.format.config.model import Wake
from vaultcollab.format.secrets import mask
from vaultcollab.mail.check import Problem
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.projects import ConnectionRow
from vaultcollab.store.vault.files import is_inside
from vaultcollab.words import Phrase
from vaultcollab.work.pins.gitignore import keep_out_of_git
from vaultcollab.work.projects.places import project_at
from vaultcollab.work.projects.registry import Projects, add_folder, describe_project


class ConnectOptions(NamedTuple):
    """None leaves a thing as it is."""

    wake: bool | None
    ask_phone: bool | None
    pass_env: Sequence[str]
    offer: Callable[[list[str]], bool]  # whether to pass those variables too
    dry_run: bool
    is_guided: bool  # the watcher and the phone come next, so no step asks for them


@dataclass(frozen=True)
class ChangedFile:
    file: str
    action: str  # `created`, `updated` or `removed`


@dataclass(frozen=True)
class Connection:
    host: str
    agent: str
    project: str
    dry_run: bool
    changes: list[ChangedFile]
    steps: list[str]  # what now holds, and what is left to the person
    wake: bool
    ask_phone: bool
    offered_env: list[str]  # variables that a run is likely to need, and does not get
    left_to_you: list[str]  # those of the steps that are to be done in the host
    adds_project: bool = False  # which `changes` does not count, as the host needs none of it


@dataclass(frozen=True)
class AddedProject(Projects):
    steps: list[str]  # what is left to the person, so that the woken agents can work in it


class _Plan(NamedTuple):
    files: dict[Path, dict[Path, str]]  # by folder, with their new text
    entries: dict[str, Wake | None]  # by agent; None for one that is no longer woken
    new_project: Path | None = None


def connect(ctx: Context, host: Host, agent: str, folder: Path, options: ConnectOptions) -> Connection:
    """Everything is checked before anything is written."""
    project = _project_at(folder)
    is_a_project = can_be_a_project(ctx, project)
    is_woken = options.wake or _is_woken_by(ctx, host, agent)
    site = site_for(ctx, agent, project) if is_a_project and is_woken else project
    current = installed(ctx, host, agent, site)
    wanted = current._replace(
        wakes=current.wakes if options.wake is None else options.wake,
        asks_phone=current.asks_phone if options.ask_phone is None else options.ask_phone,
    )
    _refuse_what_cannot_work(ctx, host, site, wanted, options)
    files = {**_files_elsewhere(ctx, host, agent, options.wake), site: wanted_files(ctx, host, site, wanted)}
    entry, offered = _entry_for(ctx, host, agent, site, options) if wanted.wakes else (None, [])
    entries = _entries_without(ctx, host, site)  # in one folder, a host is one agent
    if entry or (options.wake is False and _is_woken_by(ctx, host, agent)):
        entries[agent] = entry
    in_the_host = list(host.steps_to_connect(wanted))
    if site != project:
        in_the_host.insert(0, Phrase("cli.connect.desk", title=host.title, project=project, folder=site))
    steps = [*in_the_host, *_steps_in_general(ctx, site)]
    if entry:
        meaning = _what_waking_means(ctx, host, agent, entry, project)
        steps = [*meaning, *steps, *_steps_to_wake(ctx, offered, options)]
    if wanted.asks_phone:
        steps += _steps_to_ask_phone(ctx, host, options)
    new_project = project if is_a_project and not project_at(ctx.config, project) else None
    changes, done = _apply(ctx, host, _Plan(files, entries, new_project), options.dry_run)
    if not options.dry_run:
        _remember(ctx, ConnectionRow(host.name, agent, str(site)))
    comments = in_words(fatal_comments(ctx, host, site))
    said = _in_words(ctx, done + steps) + comments
    if is_a_project and not options.is_guided:
        said += in_words(_left_for_others(ctx, project, but=[agent, *entries]))
    if entry and options.wake:
        problems = program_problems(
            ctx, HostProject(agent, host, machine_for(ctx, agent, entry)), newer_too=True
        )
        # The key that was just offered is all that may be missing.
        said += in_words(problem for problem in problems if not (offered and problem.code == "logged_out"))
    return Connection(
        host.name,
        agent,
        str(project),
        options.dry_run,
        changes,
        said,
        wanted.wakes,
        wanted.asks_phone,
        offered,
        comments + _in_words(ctx, in_the_host),
        new_project is not None,
    )


def disconnect(ctx: Context, host: Host, agent: str, folder: Path, *, dry_run: bool) -> Connection:
    """The folder stays a project."""
    rows = [row for row in known_connections(ctx) if row.host == host.name]
    project = _project_at(folder, or_among=[row.project for row in rows])
    is_from_its_desk = project_at(ctx.config, project) and all(row.project != str(project) for row in rows)
    site = site_for(ctx, agent, project) if is_from_its_desk else project
    if site != project and _is_woken_by(ctx, host, agent) and _shares_its_desk(ctx, project):
        said = [ctx.say("cli.connect.wake.goes_on", agent=agent)]
        return Connection(host.name, agent, str(project), dry_run, [], said, False, False, [], [])
    plan = _Plan({site: wanted_files(ctx, host, site, None)}, _entries_without(ctx, host, site))
    changes, done = _apply(ctx, host, plan, dry_run)
    former = (row.agent for row in rows if row.project == str(site) and row.agent != agent)
    others = [Phrase("cli.connect.was_anothers", agent=name) for name in former]
    still = [Phrase("cli.connect.wake.goes_on", agent=name) for name, entry in plan.entries.items() if entry]
    if not dry_run:
        ctx.journal.connections.remove(host.name, str(site))
    said = _in_words(ctx, others + done + (still or host.steps_to_remove()))
    return Connection(host.name, agent, str(project), dry_run, changes, said, False, False, [], [])


def _shares_its_desk(ctx: Context, project: Path) -> bool:
    """One serves all the projects in the vault."""
    others = (each.path for each in ctx.config.projects.values() if each.path != project)
    return any(is_inside(ctx.config.vault, folder) for folder in others)


def open_to_agents(ctx: Context, project: Path) -> list[str]:
    """For one that has been added. Returns what is left to the person."""
    problems: list[Problem] = []
    for agent in (agent for agent, wake in ctx.config.wake.items() if wake.host):
        site = woken_site(ctx, agent, project)
        site.machine.project.mkdir(parents=True, exist_ok=True)  # its desk, for the person to give it trust
        is_connected = site.machine.project in connected_folders(ctx, site.host, agent)
        problems += missing_trust(ctx, site) if is_connected else left_to_do_in(ctx, agent, project)
    return in_words(problems)


def _left_for_others(ctx: Context, project: Path, *, but: Sequence[str]) -> Iterator[Problem]:
    for agent, wake in ctx.config.wake.items():
        if wake.host and agent not in but:
            yield from left_to_do_in(ctx, agent, project)


def _project_at(folder: Path, or_among: Sequence[str] = ()) -> Path:
    project = Path(os.path.realpath(locations.expanded(folder)))
    if not (project.is_dir() or str(project) in or_among):
        raise UsageError("not_found.file", file=project)
    return project


def _is_woken_by(ctx: Context, host: Host, agent: str) -> bool:
    return agent in ctx.config.wake and ctx.config.wake[agent].host == host.name


def _entries_without(ctx: Context, host: Host, folder: Path) -> dict[str, Wake | None]:
    woken = woken_through(ctx, host, folder)
    return {agent: wake_entry.entry_without(ctx, host, agent, folder) for agent in woken}


def _files_elsewhere(ctx: Context, host: Host, agent: str, wake: bool | None) -> dict[Path, dict[Path, str]]:
    """An agent is woken in all projects or in none, so its other connections follow."""
    if wake is None or wake == _is_woken_by(ctx, host, agent):
        return {}
    return {
        folder: wanted_files(ctx, host, folder, current._replace(wakes=wake))
        for folder in connected_folders(ctx, host, agent)
        if folder.is_dir()
        and ((current := installed(ctx, host, agent, folder)).wakes or serves_runs(ctx, agent, folder))
    }


def _remember(ctx: Context, connection: ConnectionRow) -> None:
    """An earlier folder of that agent that is gone has most likely become this one."""
    table = ctx.journal.connections
    for row in table.all():
        if (row.host, row.agent) == (connection.host, connection.agent) and not os.path.isdir(row.project):
            table.remove(row.host, row.project)
    table.put(connection)


def _refuse_what_cannot_work(
    ctx: Context, host: Host, project: Path, wanted: Installation, options: ConnectOptions
) -> None:
    if wanted.wakes and not host.tried_version:
        raise UsageError("usage.no_recipe", title=host.title)
    if wanted.asks_phone and not host.relays_permissions:
        raise UsageError("usage.no_relay", title=host.title)
    if wanted.wakes and is_inside(ctx.config.vault, project):
        raise UsageError("usage.wake_in_vault", project=project)
    if options.pass_env and not wanted.wakes:
        raise UsageError("usage.pass_env")
    if not all(name.replace("*", "_").isidentifier() for name in options.pass_env):
        raise UsageError("usage.variable")  # without showing it, as it may be NAME=SECRET


def _entry_for(
    ctx: Context, host: Host, agent: str, site: Path, options: ConnectOptions
) -> tuple[Wake, list[str]]:
    """With the variables that were offered and not taken."""
    entry = wake_entry.wanted_entry(ctx, agent, host, site, options.pass_env)
    machine = machine_for(ctx, agent, entry)
    if options.wake and machine.program_file is None:
        raise UsageError("host_missing", title=host.title, program=machine.program)
    offered = wake_entry.variables_left_behind(host, machine)
    if offered and options.wake and options.offer(offered):
        return wake_entry.wanted_entry(ctx, agent, host, site, [*options.pass_env, *offered]), []
    return entry, offered


def _apply(ctx: Context, host: Host, plan: _Plan, dry_run: bool) -> tuple[list[ChangedFile], list[Phrase]]:
    changes = [
        ChangedFile(str(file), "removed" if not text else "updated" if file.exists() else "created")
        for files in plan.files.values()
        for file, text in files.items()
    ]
    changed = {agent: entry for agent, entry in plan.entries.items() if entry != ctx.config.wake.get(agent)}
    if changed:
        changes.append(ChangedFile(str(ctx.config.file), "updated"))
    said = list(_add_project(ctx, plan.new_project, dry_run)) if plan.new_project else []
    if dry_run:
        leaving = (agent for agent, entry in changed.items() if entry is None)
        return changes, said + [Phrase("cli.connect.wake.would_end", agent=agent) for agent in leaving]
    names = (host.hooks_file, host.mcp_file, f"{host.skills}/{SKILL}", *host.own_files(None))
    for folder, files in plan.files.items():
        for file, text in files.items():
            write_file(file, text, folder)
        keep_out_of_git(ctx, folder, [*files, *(folder / name for name in names if name)])
    for agent, entry in changed.items():
        if entry:
            wake_entry.write_entry(ctx, agent, entry)
        else:
            key = "restored" if wake_entry.remove_entry(ctx, agent) else "removed"
            said.append(Phrase(f"cli.connect.wake.{key}", agent=agent))
    return changes, said


def _add_project(ctx: Context, folder: Path, dry_run: bool) -> Iterator[Phrase]:
    if dry_run:
        yield Phrase("cli.connect.project.would_add", folder=folder)
        return
    info = describe_project(ctx, add_folder(ctx, folder))
    yield Phrase(f"cli.connect.project.{'in_place' if info.in_place else 'worktrees'}", name=info.name)
    if info.problem:
        message, _, hint = info.problem.rpartition("\n")
        yield Phrase("problem.project", name=info.name, message=message, hint=hint)


def _in_words(ctx: Context, steps: Sequence[Phrase]) -> list[str]:
    return [ctx.say(step.key, **step.values) for step in steps]


def _steps_in_general(ctx: Context, project: Path) -> Iterator[Phrase]:
    if importlib.util.find_spec("mcp") is None:
        yield Phrase("cli.connect.mcp", command=command_to_add("mcp"))
    if is_inside(ctx.config.vault, project):
        yield Phrase("cli.connect.in_vault")


def _what_waking_means(ctx: Context, host: Host, agent: str, entry: Wake, project: Path) -> Iterator[Phrase]:
    key = "cli.connect.wake" if host.keeps_to_project else "cli.connect.wake.unlimited"
    yield Phrase(key, agent=agent, title=host.title, project=project)
    for place in (ctx.config.vault, ctx.config.file, ctx.state_root):
        if is_inside(project, place):
            yield Phrase("cli.connect.wake.too_wide", place=place)
    if (former := ctx.config.wake.get(agent)) and not former.host:
        yield Phrase("cli.connect.wake.replaced", command=mask(shlex.join(former.command)))
    elif former and former.host != entry.host:
        yield Phrase("cli.connect.wake.moved", agent=agent, host=former.host)


def _steps_to_wake(ctx: Context, offered: list[str], options: ConnectOptions) -> Iterator[Phrase]:
    if offered and not options.is_guided:
        flags = " ".join(f"--pass-env {name}" for name in offered)
        yield Phrase("cli.connect.wake.variables", names=", ".join(offered), flags=flags)
    if not ctx.config.primary:
        yield Phrase("cli.watch.secondary")
    elif not (options.is_guided or ctx.is_watched):
        yield Phrase("cli.connect.wake.start")


def _steps_to_ask_phone(ctx: Context, host: Host, options: ConnectOptions) -> Iterator[Phrase]:
    yield Phrase("cli.connect.ask_phone", title=host.title, minutes=f"{ctx.config.permission_wait / 60:.2g}")
    if not (options.is_guided or chats_that_can_answer(ctx)):
        yield Phrase("cli.connect.ask_phone.unpaired")
