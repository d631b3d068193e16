"""The repositories that have the gate, and since when another tool has displaced it."""

from typing import NamedTuple

from vaultcollab.journal.database import Table


class GateRow(NamedTuple):
    root: str
    displaced_at: float | None


class Gates(Table):
    def all(self) -> list[GateRow]:
        return [GateRow(*row) for row in self._db.query("SELECT * FROM gates")]

    def displaced(self) -> list[GateRow]:
        return [row for row in self.all() if row.displaced_at is not None]

    def put(self, gate: GateRow) -> None:
        self._db.put("gates", *gate)

    def remove(self, root: str) -> None:
        self._db.query("DELETE FROM gates WHERE root = ?", root)
