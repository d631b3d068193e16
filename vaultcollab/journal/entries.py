"""The entries that each note holds, without their text."""

import json
from collections.abc import Collection, Mapping

from vaultcollab.journal.database import Table
from vaultcollab.notes.entry import Entry, EntryData
from vaultcollab.notes.kinds import EntryKind

_WITH_COPIES = "path IN (SELECT path FROM notes WHERE original = ?1 AND +gone_at IS NULL)"


class EntryTable(Table):
    def _select(self, condition: str, *parameters: object) -> list[Entry]:
        sql = f"SELECT id, kind, author, at, machine, data FROM entries WHERE {condition}"
        rows = self._db.query(sql, *parameters)
        # A long log's entries mostly say the same beside their text.
        data = {text: EntryData.from_json(json.loads(text)) for text in {row[-1] for row in rows}}
        return [
            Entry(id, EntryKind(kind), by, at, machine, data[text])
            for id, kind, by, at, machine, text in rows
        ]

    def of(self, original: str) -> list[Entry]:
        """Of a note and its conflict copies, oldest first."""
        return self._select(f"{_WITH_COPIES} ORDER BY at", original)

    def plans(self, path: str) -> list[Entry]:
        return self._select("path = ? AND kind = ?", path, EntryKind.PLANNED)

    def authors(self, path: str) -> list[str]:
        """The latest first."""
        return self._db.column(
            "SELECT author FROM entries WHERE path = ? GROUP BY 1 ORDER BY max(at) DESC", path
        )

    def ids(self, path: str) -> dict[str, str]:
        """By digest."""
        return dict(self._db.query("SELECT digest, id FROM entries WHERE path = ?", path))

    def any_in(self, path: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM entries WHERE path = ? LIMIT 1", path))

    def has(self, original: str, entry_id: str) -> bool:
        return bool(
            self._db.query(f"SELECT 1 FROM entries WHERE {_WITH_COPIES} AND id = ?2", original, entry_id)
        )

    def add(self, path: str, entries: Mapping[str, Entry]) -> None:
        for digest, entry in entries.items():
            data = json.dumps(entry.data.to_json())
            self._db.put(
                "entries", path, digest, entry.id, entry.kind, entry.by, entry.at, entry.machine, data
            )

    def remove(self, path: str, digests: Collection[str]) -> None:
        for digest in digests:
            self._db.query("DELETE FROM entries WHERE path = ? AND digest = ?", path, digest)
