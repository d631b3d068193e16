"""What the writer has written, by the keys of its calls."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_KEYS_LAST = 90 * 86400


class WriteRow(NamedTuple):
    key: str
    path: str
    entry: str  # its id; empty if the write is a new note
    at: float
    done: bool  # else it was begun, and only the vault knows whether it got there


class Writes(Table):
    def get(self, key: str) -> WriteRow | None:
        return self._db.row(WriteRow, "SELECT * FROM writes WHERE key = ?", key)

    def under(self, prefix: str) -> list[WriteRow]:
        sql = "SELECT * FROM writes WHERE key > ?1 || '/' AND key < ?1 || '0'"  # '0' follows '/'
        return self._db.rows(WriteRow, sql, prefix)

    def put(self, write: WriteRow) -> None:
        self._db.put("writes", write)

    def remove(self, key: str) -> None:
        self._db.query("DELETE FROM writes WHERE key = ?", key)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM writes WHERE at < ?", now - _KEYS_LAST)
