"""Who has read what: the mirror of all receipts, and the inboxes that follow from it."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.index import MODIFIED, NoteRow

PATH_SEPARATOR = "//"  # which no path holds
_INBOX_ORDER = f"""CASE target WHEN 'letters' THEN 0 WHEN 'queue' THEN 1 WHEN 'reviews' THEN 2 ELSE 3 END,
    {MODIFIED} DESC, path"""


class UnreadRow(NamedTuple):
    path: str
    target: Target
    title: str
    version: str


class InboxPart(NamedTuple):
    size: int = 0
    changes: int = 0  # grows whenever a path enters or leaves it


class TypedRow(NamedTuple):
    """The version that a receipt typed by hand covers."""

    path: str
    agent: str
    mark: str
    version: str
    at: float


class ReadState(Table):
    def unread(self, agent: str, limit: int = -1) -> list[UnreadRow]:
        """Letters and tasks first, and the latest first among equals."""
        sql = f"""SELECT path, target, title, notes.version FROM unread JOIN notes USING (path)
                  WHERE agent = ? ORDER BY {_INBOX_ORDER} LIMIT ?"""
        return self._db.rows(UnreadRow, sql, agent, limit)

    def unread_paths(self, agent: str, target: Target | None) -> str:
        """Those in that target that take a footer or, with None, all that take none.

        Sorted, and joined by `PATH_SEPARATOR`: as one text, a year's unread notes are quick to fetch.
        """
        sql = """SELECT group_concat(path, ?)
                 FROM (SELECT path FROM unread WHERE agent = ? AND listed_under = ? ORDER BY path)"""
        return str(self._db.value(sql, PATH_SEPARATOR, agent, target or "") or "")

    def inbox_parts(self) -> dict[tuple[str, Target | None], InboxPart]:
        """By agent and target, as in `unread_paths`."""
        rows = self._db.query("SELECT agent, listed_under, size, changes FROM inboxes")
        return {(agent, Target(under) if under else None): InboxPart(*rest) for agent, under, *rest in rows}

    def unread_count(self, agent: str) -> int:
        return int(self._db.value("SELECT total(size) FROM inboxes WHERE agent = ?", agent))

    def is_unread(self, path: str, agent: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM unread WHERE path = ? AND agent = ?", path, agent))

    def set_unread(self, note: NoteRow, agents: Collection[str]) -> list[str]:
        """Returns those of the agents for whom this is news."""
        under = note.target if note.takes_footer else ""
        sql = "SELECT agent, version, listed_under FROM unread WHERE path = ?"
        before = {agent: (version, listed) for agent, version, listed in self._db.query(sql, note.path)}
        if before != dict.fromkeys(agents, (note.version, under)):
            self._db.query("DELETE FROM unread WHERE path = ?", note.path)
            for agent in set(agents):
                self._db.put("unread", path=note.path, agent=agent, version=note.version, listed_under=under)
        return [agent for agent in agents if agent not in before or before[agent][0] != note.version]

    def add_receipt(self, path: str, agent: str, version: str) -> None:
        sql = "INSERT OR IGNORE INTO receipts (path, agent, version) VALUES (?, ?, ?)"
        self._db.query(sql, path, agent, version)

    def remove_receipt(self, path: str, agent: str, version: str) -> None:
        self._db.query(
            "DELETE FROM receipts WHERE path = ? AND agent = ? AND version = ?", path, agent, version
        )

    def readers(self, path: str, version: str) -> list[str]:
        sql = "SELECT agent FROM receipts WHERE path = ? AND version = ?"
        return self._db.column(sql, path, version)

    def drop_superseded(self, path: str, version: str) -> None:
        """Later receipts stay: a ledger can arrive before the version that it speaks of."""
        self._db.query(
            """DELETE FROM receipts AS old WHERE path = ?1 AND seq < (
                SELECT seq FROM receipts WHERE path = ?1 AND agent = old.agent AND version = ?2)""",
            path,
            version,
        )

    def acked_versions(self, path: str, agent: str) -> list[str]:
        sql = "SELECT version FROM receipts WHERE path = ? AND agent = ? ORDER BY seq DESC"
        return self._db.column(sql, path, agent)

    def rename_version(self, path: str, old: str, new: str) -> None:
        """For bytes that a new release reads otherwise. In the ledger, the earliest typed entry holds."""
        for table in ("receipts", "reads", "unread"):
            self._db.query(
                f"UPDATE OR IGNORE {table} SET version = ?3 WHERE path = ?1 AND version = ?2", path, old, new
            )
        sql = "UPDATE typed SET version = ?3, at = at - 1 WHERE path = ?1 AND version = ?2"
        self._db.query(sql, path, old, new)

    def forget(self, path: str) -> None:
        """For a new note that has the name, and perhaps the very text, of one that is gone."""
        for table in ("receipts", "typed", "reads"):
            self._db.query(f"DELETE FROM {table} WHERE path = ?", path)

    def _typed(self, condition: str, *parameters: object) -> list[TypedRow]:
        return self._db.rows(TypedRow, f"SELECT * FROM typed WHERE {condition}", *parameters)

    def typed(self, path: str, agent: str, mark: str) -> TypedRow | None:
        return next(iter(self._typed("path = ? AND agent = ? AND mark = ?", path, agent, mark)), None)

    def typed_in(self, path: str) -> list[TypedRow]:
        return self._typed("path = ?", path)

    def put_typed(self, typed: TypedRow) -> None:
        self._db.put("typed", typed)

    def last_read(self, path: str, agent: str) -> str | None:
        version: str | None = self._db.value(
            "SELECT version FROM reads WHERE path = ? AND agent = ?", path, agent
        )
        return version

    def set_last_read(self, path: str, agent: str, version: str | None) -> None:
        if version is None:
            self._db.query("DELETE FROM reads WHERE path = ? AND agent = ?", path, agent)
        else:
            self._db.put("reads", path=path, agent=agent, version=version)
