"""The facts that wait for the ledger. A scan finds them inside a transaction, where it cannot write."""

import json
from typing import NamedTuple

from vaultcollab.format.ledger import Fact, fact_of
from vaultcollab.format.records import to_plain
from vaultcollab.store.journal.database import Table


class Queued(NamedTuple):
    seq: int
    fact: Fact


class LedgerQueue(Table):
    def add(self, fact: Fact) -> None:
        """In the place of any on the same subject."""
        data = json.dumps(to_plain(fact.data))
        self._db.put("ledger_queue", subject=fact.subject, kind=fact.kind, data=data, at=fact.at, by=fact.by)

    def has_one_on(self, subject: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM ledger_queue WHERE subject = ?", subject))

    def all(self) -> list[Queued]:
        rows = self._db.query("SELECT seq, kind, data, at, [by] FROM ledger_queue ORDER BY seq")
        facts = ((seq, fact_of(kind, json.loads(data), at, by)) for seq, kind, data, at, by in rows)
        return [Queued(seq, fact) for seq, fact in facts if fact]

    def remove_up_to(self, seq: int) -> None:
        self._db.query("DELETE FROM ledger_queue WHERE seq <= ?", seq)
