"""What keeps a host from working with nobody there. Most of it fails silently."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.base import Host
from vaultcollab.agents.machine import ThisMachine, machine_for
from vaultcollab.agents.sites import connected_folders, site_for
from vaultcollab.format import jsonc
from vaultcollab.format.encoding import decode
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.store.context import Context

_VERSION = regex(r"(?m)^(?:[\w-]+ )?v?(\d+\.\d+\.\d+)\b")


class HostProject(NamedTuple):
    """An agent's host in its project."""

    agent: str
    host: Host
    machine: ThisMachine


def woken_site(ctx: Context, agent: str, project: Path) -> HostProject:
    """For an agent that is woken by a recipe."""
    wake = ctx.config.wake[agent]
    machine = replace(machine_for(ctx, agent, wake), project=site_for(ctx, agent, project))
    return HostProject(agent, HOSTS[str(wake.host)], machine)


def problem_at(ctx: Context, site: HostProject, code: str, **values: object) -> Problem:
    host, project = site.host, str(site.machine.project)
    about = {"agent": site.agent, "host": host.name, "title": host.title, "folder": project}
    return describe_problem(ctx, code, project, **about, **values)


def missing_trust(ctx: Context, site: HostProject) -> Iterator[Problem]:
    return (problem_at(ctx, site, code) for code in site.host.missing_trust(site.machine))


def left_to_do_in(ctx: Context, agent: str, project: Path) -> Iterator[Problem]:
    """By the person, for an agent that is woken in a project where its host is not connected."""
    site = woken_site(ctx, agent, project)
    if site.machine.project in connected_folders(ctx, site.host, agent):
        return
    if site.host.needs_connecting_for_hooks:
        yield problem_at(ctx, site, "no_hooks", project=project)
    elif site.host.needs_trust_to_start:
        yield from missing_trust(ctx, site)


def in_words(problems: Iterable[Problem]) -> list[str]:
    return [f"{problem.message}\n{problem.hint}" for problem in problems]


def fatal_comments(ctx: Context, host: Host, project: Path) -> Iterator[Problem]:
    """We keep them, as they are the person's. But some hosts read nothing of a file that has one."""
    for file in (project / name for name in host.settings_files if name.endswith(".json")):
        if Liberty.COMMENT not in host.json_liberties and file.is_file():
            text = decode(file.read_bytes()).text
            if lines := {
                text.count("\n", 0, start) + 1: None for start, _ in jsonc.places(text, Liberty.COMMENT)
            }:
                listed = ", ".join(map(str, lines))
                yield describe_problem(
                    ctx, "settings_comment", str(file), title=host.title, file=file, lines=listed
                )


def version_of(site: HostProject) -> tuple[str, str]:
    """Empty if it names none, and what it printed."""
    printed = site.machine.output_of("--version")
    return match[1] if (match := _VERSION.search(printed)) else "", one_line(printed)


def program_problems(ctx: Context, site: HostProject, *, newer_too: bool) -> Iterator[Problem]:
    """Hosts are released weekly, so a newer version is worth a word, but is no fault."""
    (version, printed), tried = version_of(site), site.host.tried_version
    if not version:
        yield problem_at(ctx, site, "host_broken", printed=printed or "…")
        return
    if _numbers(version) < _numbers(tried) or (newer_too and version != tried):
        yield problem_at(ctx, site, "host_version", version=version, tried=tried)
    if site.host.is_logged_out(site.machine):
        yield problem_at(ctx, site, "logged_out")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]
