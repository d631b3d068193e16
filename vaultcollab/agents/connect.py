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
from vaultcollab.agents.obstacles import HostProject, fatal_comments, program_problems
from vaultcollab.agents.project_files import SKILL, installed, wanted_files, write_file
from vaultcollab.attention.kinds.permission import chats_that_can_answer
from vaultcollab.errors import UsageError
from vaultcollab.extras import command_to_add
from vaultcollab.format.config.model import Wake
from vaultcollab.format.secrets import mask
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.projects import ConnectionRow
from vaultcollab.store.vault.files import is_inside
from vaultcollab.words import Phrase
from vaultcollab.work.pins.gitignore import keep_out_of_git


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


def connect(ctx: Context, host: Host, agent: str, folder: Path, options: ConnectOptions) -> Connection:
    """Everything is checked before anything is written."""
    project = _project_at(folder)
    current = installed(ctx, host, agent, project)
    wanted = current._replace(
        wakes=current.wakes if options.wake is None else options.wake,
        asks_phone=current.asks_phone if options.ask_phone is None else options.ask_phone,
    )
    _refuse_what_cannot_work(ctx, host, project, wanted, options)
    files = wanted_files(ctx, host, project, wanted)
    entry, offered = _entry_for(ctx, host, agent, project, options) if wanted.wakes else (None, [])
    in_the_host = list(host.steps_to_connect(wanted))
    steps = [*in_the_host, *_steps_in_general(ctx, project)]
    if entry:
        steps = [*_what_waking_means(ctx, host, agent, entry), *steps, *_steps_to_wake(ctx, offered, options)]
    if wanted.asks_phone:
        steps += _steps_to_ask_phone(ctx, host, options)
    changes, undone = _apply(ctx, host, project, files, {agent: entry} if entry else {}, options.dry_run)
    if not options.dry_run:
        _remember(ctx, ConnectionRow(host.name, agent, str(project)))
    comments = [f"{problem.message}\n{problem.hint}" for problem in fatal_comments(ctx, host, project)]
    said = _in_words(ctx, undone + steps) + comments
    if entry and options.wake:
        problems = program_problems(
            ctx, HostProject(agent, host, machine_for(ctx, agent, entry)), newer_too=True
        )
        # The key that was just offered is all that may be missing.
        worth_saying = (problem for problem in problems if not (offered and problem.code == "logged_out"))
        said += [f"{problem.message}\n{problem.hint}" for problem in worth_saying]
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
    )


def disconnect(ctx: Context, host: Host, agent: str, folder: Path, *, dry_run: bool) -> Connection:
    project = _project_at(folder, or_among=_projects_of(ctx, host))
    changes, undone = _apply(ctx, host, project, wanted_files(ctx, host, project, None), {}, dry_run)
    here = (
        row for row in ctx.journal.connections.all() if (row.host, row.project) == (host.name, str(project))
    )
    others = [Phrase("cli.connect.was_anothers", agent=row.agent) for row in here if row.agent != agent]
    if not dry_run:
        ctx.journal.connections.remove(host.name, str(project))
    said = _in_words(ctx, others + undone + host.steps_to_remove())
    return Connection(host.name, agent, str(project), dry_run, changes, said, False, False, [], [])


def _project_at(folder: Path, or_among: Sequence[str] = ()) -> Path:
    project = Path(os.path.realpath(locations.expanded(folder)))
    if not (project.is_dir() or str(project) in or_among):
        raise UsageError("not_found.file", file=project)
    return project


def _projects_of(ctx: Context, host: Host) -> list[str]:
    return [row.project for row in known_connections(ctx) if row.host == host.name]


def known_connections(ctx: Context) -> list[ConnectionRow]:
    """The configuration still knows those that a lost journal does not."""
    woken = (
        ConnectionRow(wake.host, agent, str(machine_for(ctx, agent, wake).project))
        for agent, wake in ctx.config.wake.items()
        if wake.host
    )
    return list(dict.fromkeys([*ctx.journal.connections.all(), *woken]))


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
    ctx: Context, host: Host, agent: str, project: Path, options: ConnectOptions
) -> tuple[Wake, list[str]]:
    """With the variables that were offered and not taken."""
    entry = wake_entry.wanted_entry(ctx.config.wake.get(agent), host, project, list(options.pass_env))
    machine = machine_for(ctx, agent, entry)
    if options.wake and machine.program_file is None:
        raise UsageError("host_missing", title=host.title, program=machine.program)
    offered = wake_entry.variables_left_behind(host, machine)
    if offered and options.wake and options.offer(offered):
        return wake_entry.wanted_entry(entry, host, project, offered), []
    return entry, offered


def _apply(
    ctx: Context, host: Host, project: Path, files: dict[Path, str], entries: dict[str, Wake], dry_run: bool
) -> tuple[list[ChangedFile], list[Phrase]]:
    """In one folder a host is one agent, so any other that is woken there loses its entry."""
    changes = [
        ChangedFile(str(file), "removed" if not text else "updated" if file.exists() else "created")
        for file, text in files.items()
    ]
    leaving = [agent for agent in wake_entry.woken_in(ctx, host, project) if agent not in entries]
    changed = {agent: entry for agent, entry in entries.items() if entry != ctx.config.wake.get(agent)}
    if leaving or changed:
        changes.append(ChangedFile(str(ctx.config.file), "updated"))
    if dry_run:
        return changes, [Phrase("cli.connect.wake.would_end", agent=agent) for agent in leaving]
    for file, text in files.items():
        write_file(file, text, project)
    names = (host.hooks_file, host.mcp_file, f"{host.skills}/{SKILL}", *host.own_files(None))
    keep_out_of_git(ctx, project, [*files, *(project / name for name in names if name)])
    for agent, entry in changed.items():
        wake_entry.write_entry(ctx, agent, entry)
    keys = {agent: "restored" if wake_entry.remove_entry(ctx, agent) else "removed" for agent in leaving}
    return changes, [Phrase(f"cli.connect.wake.{key}", agent=agent) for agent, key in keys.items()]


def _in_words(ctx: Context, steps: Sequence[Phrase]) -> list[str]:
    return [ctx.say(step.key, **step.values) for step in steps]


def _steps_in_general(ctx: Context, project: Path) -> Iterator[Phrase]:
    if importlib.util.find_spec("mcp") is None:
        yield Phrase("cli.connect.mcp", command=command_to_add("mcp"))
    if is_inside(ctx.config.vault, project):
        yield Phrase("cli.connect.in_vault")


def _what_waking_means(ctx: Context, host: Host, agent: str, entry: Wake) -> Iterator[Phrase]:
    key = "cli.connect.wake" if host.keeps_to_project else "cli.connect.wake.unlimited"
    yield Phrase(key, agent=agent, title=host.title, project=entry.cwd)
    for place in (ctx.config.vault, ctx.config.file, ctx.state_root):
        if is_inside(Path(entry.cwd), place):
            yield Phrase("cli.connect.wake.too_wide", place=place)
    if (former := ctx.config.wake.get(agent)) and not former.host:
        yield Phrase("cli.connect.wake.replaced", command=mask(shlex.join(former.command)))
    elif former and (former.host, former.cwd) != (entry.host, entry.cwd):
        yield Phrase("cli.connect.wake.moved", agent=agent, host=former.host, project=former.cwd)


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
