"""The recent versions of notes, from which differences are taken."""

import zlib

from vaultcollab.store.journal.database import Table

_VERSION_STORE_BYTES = 64 * 1024 * 1024


class Versions(Table):
    def get(self, path: str, version: str) -> str | None:
        stored = self._db.value("SELECT content FROM versions WHERE path = ? AND version = ?", path, version)
        return None if stored is None else zlib.decompress(stored).decode()

    def has(self, path: str, version: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM versions WHERE path = ? AND version = ?", path, version))

    def put(self, path: str, version: str, content: str, *, also_keep: str) -> None:
        """Of the other versions, only those stay that someone has read."""
        self._db.query(
            """DELETE FROM versions WHERE path = ?1 AND version != ?2 AND version NOT IN (
                SELECT version FROM receipts WHERE path = ?1
                UNION SELECT version FROM reads WHERE path = ?1)""",
            path,
            also_keep,
        )
        packed = zlib.compress(content.encode("utf-8", "replace"), 1)
        self._db.put("versions", path=path, version=version, content=packed)

    def prune(self, limit: int = _VERSION_STORE_BYTES) -> None:
        self._db.query(
            """DELETE FROM versions WHERE rowid IN (
                SELECT id FROM (SELECT rowid AS id, sum(length(content)) OVER (ORDER BY rowid DESC) AS total
                                FROM versions) WHERE total > ?)""",
            limit,
        )
