"""The folders that we have written into: those of `connect`, and the repositories that have the gate."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table


class ConnectionRow(NamedTuple):
    host: str
    agent: str
    project: str


class Connections(Table):
    def all(self) -> list[ConnectionRow]:
        return self._db.rows(ConnectionRow, "SELECT * FROM connections ORDER BY rowid")

    def put(self, connection: ConnectionRow) -> None:
        self._db.put("connections", connection)

    def remove(self, host: str, project: str) -> None:
        self._db.query("DELETE FROM connections WHERE host = ? AND project = ?", host, project)


class GateRow(NamedTuple):
    root: str
    displaced_at: float | None


class Gates(Table):
    def all(self) -> list[GateRow]:
        return self._db.rows(GateRow, "SELECT * FROM gates")

    def displaced(self) -> list[GateRow]:
        return [row for row in self.all() if row.displaced_at is not None]

    def put(self, gate: GateRow) -> None:
        self._db.put("gates", gate)

    def remove(self, root: str) -> None:
        self._db.query("DELETE FROM gates WHERE root = ?", root)
