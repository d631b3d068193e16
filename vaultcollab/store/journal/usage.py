"""What each run has cost. The ledger keeps it, and this is its mirror."""

from typing import NamedTuple

from vaultcollab.format import ledger
from vaultcollab.store.journal.database import Table


class Spending(NamedTuple):
    """None for what the host has not said."""

    input_tokens: int | None = None  # with those that came from a cache
    output_tokens: int | None = None
    cost_usd: float | None = None

    def plus(self, other: "Spending") -> "Spending":
        pairs = zip(self, other, strict=True)
        return Spending._make(a if b is None else b if a is None else a + b for a, b in pairs)

    def minus(self, other: "Spending") -> "Spending":
        return Spending._make(a and a - (b or 0) for a, b in zip(self, other, strict=True))


class UsageSum(NamedTuple):
    """Of the runs that have an agent, a project and a task in common."""

    agent: str
    project: str
    task: str
    runs: int
    seconds: float
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    runs_without_tokens: int
    runs_without_cost: int


class UsageTable(Table):
    def put(self, run: ledger.Ran, agent: str, ended: float) -> None:
        self._db.put("usage", run, agent=agent, ended=ended)

    def sums(self, since: float) -> list[UsageSum]:
        return self._sums("ended >= ?", since)

    def sums_for(self, task: str) -> list[UsageSum]:
        return self._sums("task = ?", task)

    def _sums(self, condition: str, value: object) -> list[UsageSum]:
        sql = f"""SELECT agent, project, task, count(*) AS runs, total(seconds) AS seconds,
                  sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
                  sum(cost_usd) AS cost_usd, sum(input_tokens ISNULL) AS runs_without_tokens,
                  sum(cost_usd ISNULL) AS runs_without_cost
                  FROM usage WHERE {condition} GROUP BY agent, project, task"""
        return self._db.rows(UsageSum, sql, value)

    def tokens_of(self, agent: str, since: float) -> int:
        sql = "SELECT total(input_tokens) + total(output_tokens) FROM usage WHERE agent = ? AND ended >= ?"
        return int(self._db.value(sql, agent, since))
