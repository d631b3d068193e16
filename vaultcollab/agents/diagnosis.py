"""Why a run ended without reaching any of our tools."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents.hosts.settings import SERVER, nested
from vaultcollab.agents.obstacles import (
    HostProject,
    fatal_comments,
    missing_trust,
    problem_at,
    version_of,
    woken_site,
)
from vaultcollab.agents.sites import connected_folders, desk_of, start_folder
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line
from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.store.context import Context
from vaultcollab.work.projects.places import Workplace

_LOGGED_OUT = regex(
    r"not logged in|/login|\b401\b|unauthori[sz]ed|failed to authenticate|authentication.(?:error|failed)"
    r"|(?:invalid|incorrect|missing|no) (?:x-)?(?:api.)?key|api.key (?:is missing|not valid|environment)"
    r"|missing environment variable|(?:set an|no) auth (?:method|type)",
    re.IGNORECASE,
)
_UNKNOWN_FLAG = regex(r"(?:unknown|unrecognized|unexpected) (?:option|argument|subcommand)", re.IGNORECASE)


class Failure(Enum):
    BLOCKED = auto()  # by something that the person has to mend
    IDLE = auto()  # nothing is found wrong with the host, and it did nothing
    UNKNOWN = auto()  # another try may do better


class Diagnosis(NamedTuple):
    text: str
    failure: Failure = Failure.UNKNOWN


def last_words(ctx: Context, output: str) -> str:
    lines = one_line(" ".join(output.strip().split("\n")[-2:]), 240)
    return ctx.say("note.run.last_words", line=lines) if lines else ""


def diagnose(ctx: Context, agent: str, place: Workplace, errors: str | None) -> Diagnosis:
    """`errors` is what it printed, masked; None if it exited with 0."""
    wake = ctx.config.wake[agent]
    if not wake.host:  # of the person's own command, we know nothing
        return Diagnosis(ctx.say("note.run.no_tool.command") if errors is None else "")
    site = woken_site(ctx, agent, place.project.path if place.project else place.folder)
    if problem := _likely_cause(ctx, site, place, errors):
        return Diagnosis(f"{problem.message}\n{problem.hint}", Failure.BLOCKED)
    if errors is None:
        return Diagnosis(ctx.say("note.run.no_tool", title=site.host.title), Failure.IDLE)
    return Diagnosis("")


def _likely_cause(ctx: Context, site: HostProject, place: Workplace, errors: str | None) -> Problem | None:
    """`site` is where the person connects it and gives it trust, which is never a worktree."""
    host, machine, folder = site.host, site.machine, start_folder(ctx, site.agent, place)
    if not folder.is_dir():
        return problem_at(ctx, site, "project_missing")
    if machine.program_file is None:
        return describe_problem(ctx, "wake_command", agent=site.agent, command=machine.program)
    if errors and _LOGGED_OUT.search(errors):
        return problem_at(ctx, site, "logged_out")
    if in_the_settings := next(
        _faults_of_its_settings(ctx, site, folder, has_failed=errors is not None), None
    ):
        return in_the_settings
    if errors is None:
        return None
    version, printed = version_of(site)
    if not version:
        return problem_at(ctx, site, "host_broken", printed=printed or "…")
    if _UNKNOWN_FLAG.search(errors) and version != host.tried_version:
        return problem_at(ctx, site, "host_version", version=version, tried=host.tried_version)
    return None


def _faults_of_its_settings(
    ctx: Context, site: HostProject, folder: Path, *, has_failed: bool
) -> Iterator[Problem]:
    """A run that is handed its tools does not fail for want of them, and may do better another time."""
    host, machine = site.host, site.machine
    folder = machine.project if host.reads_the_checkout else folder
    has_them_from_connect = folder == machine.project != desk_of(
        ctx, site.agent
    ) and folder in connected_folders(ctx, host, site.agent)
    if has_them_from_connect:
        yield from fatal_comments(ctx, host, folder)
        if host.mcp_file and not nested(machine.settings_in(folder / host.mcp_file), host.mcp_key, SERVER):
            yield problem_at(ctx, site, "hooks_outdated")
    if has_them_from_connect or host.needs_trust_to_start or not has_failed:
        yield from (each for each in missing_trust(ctx, site) if each.code != "hooks_untrusted")
