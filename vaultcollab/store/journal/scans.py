"""What one scan leaves for the next, apart from the index."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.format.notes.faults import Fault
from vaultcollab.store.journal.database import Table


class ScanState(NamedTuple):
    shape: str  # the language, agents and targets that the index was made for
    scanned: bool  # the first scan has ended, so what is found now is news
    missing: bool  # the vault is away, and nothing counts as deleted
    returned_at: float
    failed_scans: int  # in a row
    failure_told: bool
    began_at: float  # when this journal was made, or taken over from the first release
    upgraded: bool  # from that release, which has told the person of all that came before
    watched_since: float  # what a file has said since earlier, this release has not seen being typed


class ScanStateTable(Table):
    def get(self) -> ScanState:
        return self._db.rows(ScanState, "SELECT * FROM standing")[0]

    def set_shape(self, shape: str) -> None:
        self._db.query("UPDATE standing SET shape = ?", shape)

    def set_scanned(self) -> None:
        self._db.query(
            "UPDATE standing SET scanned = 1, watched_since = (julianday('now') - 2440587.5) * 86400"
        )

    def set_missing(self, missing: bool, now: float) -> None:
        self._db.query("UPDATE standing SET missing = ?, returned_at = ?", missing, 0 if missing else now)

    def set_failures(self, count: int, *, told: bool) -> None:
        self._db.query("UPDATE standing SET failed_scans = ?, failure_told = ?", count, told)


class LedgerRow(NamedTuple):
    """How far a ledger has been read."""

    path: str
    stamp: str
    length: int
    sha256: str  # of that many bytes


class Ledgers(Table):
    def all(self) -> dict[str, LedgerRow]:
        return {row.path: row for row in self._db.rows(LedgerRow, "SELECT * FROM ledgers")}

    def put(self, row: LedgerRow) -> None:
        self._db.put("ledgers", row)

    def forget(self, paths: Collection[str]) -> None:
        for path in paths:
            self._db.query("DELETE FROM ledgers WHERE path = ?", path)


class LargeFile(NamedTuple):
    """One that waits to be hashed."""

    path: str
    stamp: str
    seen_at: float  # when this stamp was first observed


class LargeFiles(Table):
    def all(self) -> dict[str, LargeFile]:
        return {row.path: row for row in self._db.rows(LargeFile, "SELECT * FROM large_files")}

    def put(self, file: LargeFile) -> None:
        self._db.put("large_files", file)

    def remove(self, path: str) -> None:
        self._db.query("DELETE FROM large_files WHERE path = ?", path)


class ProblemRow(NamedTuple):
    path: str
    fault: Fault
    since: float


class Problems(Table):
    def all(self) -> list[ProblemRow]:
        return self._db.rows(ProblemRow, "SELECT path, code AS fault, since FROM problems")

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
