"""What the writer has written: by the keys of its calls, and the additions that it still watches."""

from typing import NamedTuple

from vaultcollab.journal.database import Table

_KEYS_LAST = 90 * 86400


class WriteRow(NamedTuple):
    key: str
    path: str
    entry: str  # its id; empty if the write is a new note
    at: float
    done: bool  # else it was begun, and only the vault knows whether it got there


class PostRow(NamedTuple):
    """An addition to a letter, the board or a log, kept until a stale save can no longer erase it."""

    id: str
    path: str
    agent: str
    text: str
    trace: str
    at: float


class Writes(Table):
    def get(self, key: str) -> WriteRow | None:
        return next(
            (WriteRow(*row) for row in self._db.query("SELECT * FROM writes WHERE key = ?", key)), None
        )

    def put(self, write: WriteRow) -> None:
        self._db.put("writes", *write)

    def remove(self, key: str) -> None:
        self._db.query("DELETE FROM writes WHERE key = ?", key)

    def posts(self) -> list[PostRow]:
        return [PostRow(*row) for row in self._db.query("SELECT * FROM posts")]

    def add_post(self, post: PostRow) -> None:
        self._db.put("posts", *post)

    def remove_post(self, post: PostRow) -> None:
        self._db.query("DELETE FROM posts WHERE id = ?", post.id)

    def prune(self, now: float) -> None:
        self._db.query("DELETE FROM writes WHERE at < ?", now - _KEYS_LAST)
