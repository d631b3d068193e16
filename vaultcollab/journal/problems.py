"""What is wrong with the files of the space."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.format.notes.faults import Fault
from vaultcollab.journal.database import Table


class ProblemRow(NamedTuple):
    path: str
    fault: Fault
    since: float


class Problems(Table):
    def all(self) -> list[ProblemRow]:
        rows = self._db.query("SELECT * FROM problems")
        return [ProblemRow(path, Fault(code), since) for path, code, since in rows]

    def at(self, path: str) -> set[Fault]:
        return set(map(Fault, self._db.column("SELECT code FROM problems WHERE path = ?", path)))

    def add(self, path: str, fault: Fault, now: float) -> None:
        self._db.query("INSERT OR IGNORE INTO problems VALUES (?, ?, ?)", path, fault, now)

    def remove(self, path: str, fault: Fault) -> None:
        self._db.query("DELETE FROM problems WHERE path = ? AND code = ?", path, fault)

    def replace(self, path: str, faults: Collection[Fault], now: float) -> None:
        """A problem that persists keeps its row, so that it is told once."""
        for mended in self.at(path).difference(faults):
            self.remove(path, mended)
        for fault in faults:
            self.add(path, fault, now)
