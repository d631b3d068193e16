"""What `doctor` finds of the agents' hosts, and of waking them."""

import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from vaultcollab.agents import obstacles
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import ThisMachine, machine_for
from vaultcollab.agents.obstacles import HostProject, problem_at
from vaultcollab.agents.project_files import SKILL, hook_lines, installed, wanted_files
from vaultcollab.agents.sites import known_connections
from vaultcollab.attention.kinds.permission import chats_that_can_answer
from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.model import Wake
from vaultcollab.format.shells import is_named_in
from vaultcollab.install.login_service import watchers_environment
from vaultcollab.install.status import as_problem
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.processes.environment import allowed_environment, matching
from vaultcollab.store.context import Context
from vaultcollab.work.projects.registry import list_projects


def host_problems(ctx: Context) -> Iterator[Problem]:
    connections = known_connections(ctx)
    for host, agent, project in connections:
        machine = ThisMachine(host, Path(project), allowed_environment(os.environ, HOSTS[host].own_variables))
        try:
            yield from _of_a_project(ctx, HostProject(agent, HOSTS[host], machine))
        except (VaultcollabError, OSError) as error:
            yield as_problem(ctx, error, project)
    for agent in ctx.config.agents:
        if agent not in ctx.config.wake and all(agent != connection.agent for connection in connections):
            yield describe_problem(ctx, "not_connected", agent=agent)
    environment = watchers_environment(ctx) if ctx.config.wake else {}
    for agent, wake in ctx.config.wake.items():
        yield from _of_waking(ctx, agent, wake, environment)
        for reason in ctx.journal.waking.reasons(agent):
            if reason.tries >= wake.tries:
                yield describe_problem(ctx, "gave_up", reason.path, agent=agent)


def project_problems(ctx: Context) -> Iterator[Problem]:
    projects = list_projects(ctx).projects
    for project in projects:
        if project.problem:
            message, _, hint = project.problem.rpartition("\n")
            yield describe_problem(ctx, "project", name=project.name, message=message, hint=hint)
    for agent, wake in ctx.config.wake.items():
        if wake.host is None:
            continue
        for folder in filter(Path.is_dir, (Path(project.path) for project in projects)):
            yield from obstacles.left_to_do_in(ctx, agent, folder)
        if not (HOSTS[wake.host].works_in_worktrees or all(project.in_place for project in projects)):
            yield describe_problem(ctx, "no_worktrees", agent=agent, title=HOSTS[wake.host].title)


def _of_a_project(ctx: Context, site: HostProject) -> Iterator[Problem]:
    host, project = site.host, site.machine.project
    installation = installed(ctx, host, site.agent, project)
    if not project.is_dir():
        if not installation.wakes:  # else it is told of with the waking
            yield problem_at(ctx, site, "hooks_outdated.moved")
        return
    if files := wanted_files(ctx, host, project, installation):
        only_the_skill = all(file.match(SKILL) for file in files)
        outdated = "hooks_outdated.python" if _runs_another_python(host, project) else "hooks_outdated"
        yield problem_at(ctx, site, "skill_outdated" if only_the_skill else outdated, python=sys.executable)
    yield from obstacles.fatal_comments(ctx, host, project)
    yield from obstacles.missing_trust(ctx, site)
    if installation.asks_phone and not chats_that_can_answer(ctx):
        yield problem_at(ctx, site, "nobody_to_ask")


def _runs_another_python(host: Host, project: Path) -> bool:
    lines = (line for event in host.events for line in hook_lines(host, project, event))
    return not all(is_named_in(line, sys.executable) for line in lines)


def _of_waking(ctx: Context, agent: str, wake: Wake, watchers: Mapping[str, str]) -> Iterator[Problem]:
    here, there = (machine_for(ctx, agent, wake, each) for each in (os.environ, watchers))
    if there.program_file is None:
        code = "wake_command.watcher" if here.program_file else "wake_command"
        yield describe_problem(ctx, code, agent=agent, command=wake.command[0])
        return
    if lacking := [name for name in matching(os.environ, wake.pass_env) if name not in watchers]:
        yield describe_problem(ctx, "wake_variables", agent=agent, names=", ".join(lacking))
    if wake.cwd and not there.project.is_dir():
        yield describe_problem(ctx, "project_missing", str(there.project), agent=agent)
    elif wake.host:
        yield from obstacles.program_problems(
            ctx, HostProject(agent, HOSTS[wake.host], there), newer_too=False
        )
