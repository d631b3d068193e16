"""Why a run ended without reaching any of our tools."""

from enum import Enum, auto
from typing import NamedTuple

from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.obstacles import HostProject, likely_cause, machine_for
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
    if not wake.host:  # of the person's own command, we know nothing
        return Diagnosis(ctx.say("note.run.no_tool.command") if errors is None else "")
    site = HostProject(agent, HOSTS[wake.host], machine_for(ctx, agent, wake))
    if problem := likely_cause(ctx, site, errors):
        return Diagnosis(f"{problem.message}\n{problem.hint}", Failure.BLOCKED)
    if errors is None:
        return Diagnosis(ctx.say("note.run.no_tool", title=site.host.title), Failure.IDLE)
    return Diagnosis("")
