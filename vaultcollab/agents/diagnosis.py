"""Why a run ended without reaching any of our tools."""

from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.agents.obstacles import Site, host_of, likely_cause, machine_for, problem_at
from vaultcollab.context import Context
from vaultcollab.notes.text import one_line


class Futility(Enum):
    BLOCKED = auto()  # by something that the person has to mend
    IDLE = auto()  # nothing is found wrong with the host, and it did nothing
    UNKNOWN = auto()  # another try may do better


class Diagnosis(NamedTuple):
    text: str
    futility: Futility = Futility.UNKNOWN


def diagnose(ctx: Context, agent: str, errors: str | None) -> Diagnosis:
    """`errors` is what it printed, masked; None if it exited with 0."""
    wake = ctx.config.wake[agent]
    host = host_of(wake)
    last_lines = one_line(" ".join((errors or "").strip().split("\n")[-2:]), 240)
    last_words = ctx.say("note.run.last_words", line=last_lines) if last_lines else ""
    # OpenClaw's own entry only nudges it, and returns at once.
    if host is None or not (wake.host or host.mcp_file):
        return Diagnosis(ctx.say("note.run.no_tool.command") if errors is None else last_words)
    site = Site(agent, host, machine_for(ctx, agent, wake))
    problem = likely_cause(ctx, site, errors)
    if problem is None and errors is None and not wake.host:
        problem = problem_at(ctx, site, "wake_by_hand") if host.tried_version else None
    if problem:
        return Diagnosis(f"{problem.message} {problem.hint} {last_words}".strip(), Futility.BLOCKED)
    if errors is None:
        return Diagnosis(ctx.say("note.run.no_tool", title=host.title), Futility.IDLE)
    return Diagnosis(last_words)
