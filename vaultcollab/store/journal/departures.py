"""Cards that went: to another path, or out of the queue. The ledger has them too, for other machines."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.layout import log_of

RETIRED = ""  # in place of a renamed card's path: it is gone, and another has its name


class Rename(NamedTuple):
    former: str
    card: str  # where it is now, or `RETIRED`


class Renames(Table):
    """Every path that a card has had, so that its earlier ids still name it, and its log can follow."""

    def card_once_at(self, paths: Sequence[str]) -> list[str]:
        """The latest rename first."""
        sql = "SELECT card FROM renames WHERE former IN (SELECT value FROM json_each(?)) ORDER BY rowid DESC"
        return self._db.column(sql, json.dumps(paths))

    def with_logs_left_behind(self) -> list[Rename]:
        sql = """SELECT former, card FROM renames WHERE card = ?
                 OR EXISTS (SELECT 1 FROM notes WHERE path = former_log AND +gone_at IS NULL)
                 OR EXISTS (SELECT 1 FROM entries WHERE path = former_log) ORDER BY rowid"""
        return self._db.rows(Rename, sql, RETIRED)

    def add(self, former: str, card: str) -> None:
        self.remove(card)
        if card != RETIRED:  # a card's earlier names follow it, but are not retired with it
            self._db.query("UPDATE renames SET card = ? WHERE card = ?", card, former)
        self._db.put("renames", Rename(former, card), former_log=log_of(former))

    def remove(self, former: str) -> None:
        self._db.query("DELETE FROM renames WHERE former = ?", former)

    def prune(self) -> None:
        sql = """DELETE FROM renames WHERE card != ? AND NOT EXISTS (SELECT 1 FROM notes WHERE path = card)
                 AND NOT EXISTS (SELECT 1 FROM departed WHERE path = card)"""
        self._db.query(sql, RETIRED)


class Departure(NamedTuple):
    path: str  # of its card
    id: str
    status: Status  # when it left
    retry: str
    version: str  # of its card; none once that is back


class Departures(Table):
    """Tasks that were archived or deleted. What depended on one that was done is not blocked."""

    def _select(self, condition: str, *parameters: object) -> list[Departure]:
        return self._db.rows(Departure, f"SELECT * FROM departed WHERE {condition}", *parameters)

    def find(self, task_id: str, paths: Sequence[str]) -> Departure | None:
        """The latest with that id, or the end of it, or at one of those paths."""
        condition = """id = ?1 OR substr(id, -length(?1) - 1) = '/' || ?1
                       OR path IN (SELECT value FROM json_each(?2)) ORDER BY rowid DESC"""
        return next(iter(self._select(condition, task_id, json.dumps(paths))), None)

    def put(self, departure: Departure) -> None:
        self._db.put("departed", departure)
