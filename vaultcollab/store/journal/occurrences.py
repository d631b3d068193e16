"""The last time that each schedule has dealt with. The ledger has it too, so that none comes twice."""

from vaultcollab.store.journal.database import Table

_SURELY_A_WRONG_CLOCK = 2 * 86400  # ahead of ours; no schedule waits for that


class Occurrences(Table):
    def latest(self, schedule: str, now: float) -> float:
        sql = "SELECT max(at) FROM occurrences WHERE schedule = ? AND at < ?"
        return float(self._db.value(sql, schedule, now + _SURELY_A_WRONG_CLOCK) or 0)

    def add(self, schedule: str, at: float, card: str, now: float) -> None:
        if self.latest(schedule, now) < at < now + _SURELY_A_WRONG_CLOCK:
            self._db.put("occurrences", schedule=schedule, at=at)
            self._db.query("INSERT OR IGNORE INTO task_changes VALUES (?)", card)
