"""Who has read what: the mirror of all receipts, and the inboxes that follow from it."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.journal.database import Database
from vaultcollab.journal.index import MODIFIED

_INBOX_ORDER = f"""CASE target WHEN 'letters' THEN 0 WHEN 'queue' THEN 1 WHEN 'reviews' THEN 2 ELSE 3 END,
    {MODIFIED} DESC, path"""


class UnreadRow(NamedTuple):
    path: str
    target: str
    title: str
    version: str
    takes_footer: bool


class TypedRow(NamedTuple):
    """The version that a receipt typed by hand covers."""

    path: str
    agent: str
    mark: str
    version: str
    at: float


class PostRow(NamedTuple):
    """An addition to a letter, the board or a log, kept until a stale save can no longer erase it."""

    id: str
    path: str
    agent: str
    text: str
    trace: str
    at: float


class Reading:
    def __init__(self, database: Database) -> None:
        self._db = database

    def unread(self, agent: str, limit: int = -1) -> list[UnreadRow]:
        """Letters and tasks first, and the latest first among equals."""
        sql = f"""SELECT path, target, title, notes.version, takes_footer FROM unread JOIN notes USING (path)
                  WHERE agent = ? ORDER BY {_INBOX_ORDER} LIMIT ?"""
        return [UnreadRow(*row) for row in self._db.query(sql, agent, limit)]

    def unread_count(self, agent: str) -> int:
        return int(self._db.value("SELECT count(*) FROM unread WHERE agent = ?", agent))

    def is_unread(self, path: str, agent: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM unread WHERE path = ? AND agent = ?", path, agent))

    def set_unread(self, path: str, version: str, agents: Collection[str]) -> list[str]:
        """Returns those of the agents for whom this is news."""
        before = dict(self._db.query("DELETE FROM unread WHERE path = ? RETURNING agent, version", path))
        for agent in agents:
            self._db.query("INSERT INTO unread VALUES (?, ?, ?)", path, agent, version)
        return [agent for agent in agents if before.get(agent) != version]

    def add_receipt(self, path: str, agent: str, version: str) -> None:
        sql = "INSERT OR IGNORE INTO receipts (path, agent, version) VALUES (?, ?, ?)"
        self._db.query(sql, path, agent, version)

    def remove_receipt(self, path: str, agent: str, version: str) -> None:
        self._db.query(
            "DELETE FROM receipts WHERE path = ? AND agent = ? AND version = ?", path, agent, version
        )

    def readers(self, path: str, version: str) -> list[str]:
        sql = "SELECT agent FROM receipts WHERE path = ? AND version = ?"
        return [agent for (agent,) in self._db.query(sql, path, version)]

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
        return [version for (version,) in self._db.query(sql, path, agent)]

    def typed(self, path: str, agent: str, mark: str) -> TypedRow | None:
        sql = "SELECT path, agent, mark, version, at FROM typed WHERE path = ? AND agent = ? AND mark = ?"
        return next((TypedRow(*row) for row in self._db.query(sql, path, agent, mark)), None)

    def put_typed(self, typed: TypedRow, *, in_ledger: bool) -> None:
        self._db.query("INSERT OR REPLACE INTO typed VALUES (?, ?, ?, ?, ?, ?)", *typed, in_ledger)

    def repeat_typed(self, path: str) -> None:
        self._db.query("UPDATE typed SET in_ledger = 0 WHERE path = ?", path)

    def typed_for_ledger(self) -> list[TypedRow]:
        sql = "SELECT path, agent, mark, version, at FROM typed WHERE NOT in_ledger"
        return [TypedRow(*row) for row in self._db.query(sql)]

    def last_read(self, path: str, agent: str) -> str | None:
        version: str | None = self._db.value(
            "SELECT version FROM reads WHERE path = ? AND agent = ?", path, agent
        )
        return version

    def set_last_read(self, path: str, agent: str, version: str | None) -> None:
        if version is None:
            self._db.query("DELETE FROM reads WHERE path = ? AND agent = ?", path, agent)
        else:
            self._db.query("INSERT OR REPLACE INTO reads VALUES (?, ?, ?)", path, agent, version)

    def posts(self) -> list[PostRow]:
        return [PostRow(*row) for row in self._db.query("SELECT * FROM posts")]

    def add_post(self, post: PostRow) -> None:
        self._db.query("INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?)", *post)

    def remove_post(self, post: PostRow) -> None:
        self._db.query("DELETE FROM posts WHERE id = ?", post.id)
