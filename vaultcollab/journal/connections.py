"""The projects that `connect` has written into, for `doctor`."""

from typing import NamedTuple

from vaultcollab.journal.database import Table


class ConnectionRow(NamedTuple):
    host: str
    agent: str
    project: str


class Connections(Table):
    def all(self) -> list[ConnectionRow]:
        return [ConnectionRow(*row) for row in self._db.query("SELECT * FROM connections ORDER BY rowid")]

    def put(self, connection: ConnectionRow) -> None:
        self._db.put("connections", *connection)

    def remove(self, host: str, project: str) -> None:
        self._db.query("DELETE FROM connections WHERE host = ? AND project = ?", host, project)
