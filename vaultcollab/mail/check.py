"""The manual "check tasks": who has not read what, in all eight targets."""

from dataclasses import dataclass, field

from vaultcollab.format.config.model import TARGETS, Target
from vaultcollab.store.context import Context


@dataclass(frozen=True)
class Problem:
    path: str
    code: str
    message: str
    hint: str
    value: str | None = None  # that was not understood
    paths: list[str] = field(default_factory=list)  # of the notes that have that value


@dataclass(frozen=True)
class TargetReport:
    notes: int
    unread: list[str]  # by any of the agents asked about
    unread_by: dict[str, list[str]]


@dataclass(frozen=True)
class Check:
    agents: list[str]
    targets: dict[str, TargetReport]
    problems: list[Problem]


def describe_problem(ctx: Context, key: str, path: str = "", **values: object) -> Problem:
    """A key such as `code.variant` gives other words for the same code."""
    message, _, hint = ctx.say(f"problem.{key}", **values).rpartition("\n")
    return Problem(path, key.partition(".")[0], message, hint)


def note_problems(ctx: Context) -> list[Problem]:
    found = [describe_problem(ctx, each.fault.value, each.path) for each in ctx.journal.problems.all()]
    return found + [describe_problem(ctx, "library_missing", name) for name in missing_from_the_library(ctx)]


def missing_from_the_library(ctx: Context) -> list[str]:
    missing = (folder for folder in ctx.config.library if not folder.is_dir())
    return [folder.relative_to(ctx.config.vault).as_posix() for folder in missing]


def check_targets(ctx: Context, agents: list[str]) -> Check:
    unread: dict[Target, dict[str, list[str]]] = {name: {agent: [] for agent in agents} for name in TARGETS}
    for agent in agents:
        for row in ctx.journal.reading.unread(agent):
            unread[row.target][agent].append(row.path)
    counts = ctx.journal.index.counts()
    targets = {
        name.value: TargetReport(counts.get(name, 0), sorted({p for paths in by.values() for p in paths}), by)
        for name, by in unread.items()
    }
    return Check(agents, targets, note_problems(ctx))
