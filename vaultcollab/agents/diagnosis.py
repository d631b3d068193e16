"""Why a run ended without reaching any of our tools."""

from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.agents.obstacles import HostProject, host_of, likely_cause, machine_for, problem_at
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context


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


def diagnose(ctx: Context, agent: str, errors: str | None) -> Diagnosis:
    """`errors` is what it printed, masked; None if it exited with 0."""
    wake = ctx.config.wake[agent]
    host = host_of(wake)
    # OpenClaw's own entry only nudges it, and returns at once.
    if host is None or not (wake.host or host.mcp_file):
        return Diagnosis(ctx.say("note.run.no_tool.command") if errors is None else "")
    site = HostProject(agent, host, machine_for(ctx, agent, wake))
    problem = likely_cause(ctx, site, errors)
    if problem is None and errors is None and not wake.host:
        problem = problem_at(ctx, site, "wake_by_hand") if host.tried_version else None
    if problem:
        return Diagnosis(f"{problem.message}\n{problem.hint}", Failure.BLOCKED)
    if errors is None:
        return Diagnosis(ctx.say("note.run.no_tool", title=host.title), Failure.IDLE)
    return Diagnosis("")
