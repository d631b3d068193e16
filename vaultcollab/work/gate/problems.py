"""Displaced gates, as problems to show. It loads no git, as every `todo` asks."""

from collections.abc import Iterable

from vaultcollab.mail.check import Problem, describe_problem
from vaultcollab.store.context import Context
from vaultcollab.store.journal.projects import GateRow


def gate_problems(ctx: Context, displaced: Iterable[GateRow] | None = None) -> list[Problem]:
    """By default as last seen, which needs no git."""
    rows = ctx.journal.gates.displaced() if displaced is None else displaced
    return [describe_problem(ctx, "gate_missing", row.root) for row in rows]
