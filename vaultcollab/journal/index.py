"""What the last scan found: notes, their problems and their recent versions."""

import json
import zlib
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from vaultcollab.journal.database import Database

MODIFIED = "CAST(substr(stamp, instr(stamp, ':') + 1) AS INTEGER)"  # a stamp's second part
_TOMBSTONES_LAST = 7 * 86400
_CARD_TOMBSTONES_LAST = 400 * 86400  # a log may outlive its card, and must not go to a namesake
_VERSION_STORE_BYTES = 64 * 1024 * 1024
_TABLES_BY_PATH = ("notes", "problems", "versions", "unread", "receipts", "typed", "reads", "posts")


class Facts(NamedTuple):
    """What a scan keeps of a note, so that nothing else has to parse it again."""

    secret: bool = False
    for_everyone: bool = True
    to: Sequence[str] = ()
    mentions: Sequence[str] = ()
    sender: str = ""
    receipts: Sequence[Sequence[Any]] = ()  # agent, time, version, closing, how many alike so far
    inherited: Sequence[Sequence[Any]] = ()  # receipts that came with a copy, and count for nothing
    handled: bool = False  # a typed receipt covers this version
    duplicate: bool = False  # a conflict copy in which only receipts differed
    blank: bool = False  # a log that holds nothing yet
    card: dict[str, Any] | None = None
    entries: Sequence[Sequence[Any]] = ()  # id, kind, by, at, machine, data


class NoteRow(NamedTuple):
    path: str
    spelling: str
    original: str  # differs from `path` in a conflict copy
    target: str
    role: str
    stamp: str
    doubtful: bool  # stamped so soon after a write that another write might not show
    sha256: str
    seen_at: float  # when this stamp was first observed; 0 if vaultcollab wrote it
    gone_at: float | None
    version: str
    title: str
    trace: str
    takes_footer: bool
    facts: Facts


def _row(columns: Sequence[Any]) -> NoteRow:
    path, spelling, *middle, facts = columns
    spelt = spelling.decode("utf-8", "surrogatepass") if spelling else path
    return NoteRow._make((path, spelt, *middle, Facts(**json.loads(facts))))


class Index:
    """A deleted note stays for a while as a tombstone, so that a move or a return is recognised."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def _select(self, condition: str, *parameters: object) -> list[NoteRow]:
        return [_row(row) for row in self._db.query(f"SELECT * FROM notes WHERE {condition}", *parameters)]

    def get(self, path: str) -> NoteRow | None:
        return next(iter(self._select("path = ? AND +gone_at IS NULL", path)), None)

    def get_even_if_gone(self, path: str) -> NoteRow | None:
        return next(iter(self._select("path = ?", path)), None)

    def with_version(self, version: str) -> list[NoteRow]:
        return self._select("version = ? ORDER BY gone_at DESC LIMIT 20", version)

    def with_copies(self, original: str) -> list[NoteRow]:
        return self._select("original = ? AND +gone_at IS NULL", original)

    def with_role(self, role: str) -> list[NoteRow]:
        return self._select("role = ? AND +gone_at IS NULL", role)

    def newest(self, limit: int) -> list[NoteRow]:
        return self._select(f"gone_at IS NULL AND role != 'log' ORDER BY {MODIFIED} DESC LIMIT ?", limit)

    def stamps(self) -> dict[str, str]:
        """A doubtful stamp comes as "", which matches nothing."""
        sql = "SELECT path, CASE WHEN doubtful THEN '' ELSE stamp END FROM notes WHERE gone_at IS NULL"
        return dict(self._db.query(sql))

    def counts(self) -> dict[str, int]:
        return dict(
            self._db.query("SELECT target, count(*) FROM notes WHERE gone_at IS NULL GROUP BY target")
        )

    def gone_since(self, moment: float) -> list[NoteRow]:
        return self._select("gone_at >= ? LIMIT 200", moment)

    def count_gone_since(self, moment: float) -> int:
        return int(self._db.value("SELECT count(*) FROM notes WHERE gone_at >= ?", moment))

    def put(self, row: NoteRow) -> None:
        defaults = Facts._field_defaults
        facts = {key: value for key, value in row.facts._asdict().items() if value != defaults[key]}
        spelling = None if row.spelling == row.path else row.spelling.encode("utf-8", "surrogatepass")
        columns = (row.path, spelling, *row[2:-1], json.dumps(facts))
        self._db.query(f"INSERT OR REPLACE INTO notes VALUES ({', '.join('?' * len(columns))})", *columns)

    def move(self, source: str, destination: str) -> None:
        for table in _TABLES_BY_PATH:
            self._db.query(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", destination, source)

    def remove(self, path: str) -> None:
        self._db.query("DELETE FROM notes WHERE path = ?", path)

    def prune(self, now: float) -> None:
        sql = "SELECT path FROM notes WHERE gone_at < CASE role WHEN 'card' THEN ? ELSE ? END"
        for (path,) in self._db.query(sql, now - _CARD_TOMBSTONES_LAST, now - _TOMBSTONES_LAST):
            for table in _TABLES_BY_PATH:
                self._db.query(f"DELETE FROM {table} WHERE path = ?", path)


class ProblemRow(NamedTuple):
    path: str
    code: str
    since: float
    told: bool


class Problems:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[ProblemRow]:
        return [ProblemRow(*row) for row in self._db.query("SELECT * FROM problems")]

    def add(self, path: str, code: str, now: float) -> None:
        self._db.query("INSERT OR IGNORE INTO problems VALUES (?, ?, ?, 0)", path, code, now)

    def remove(self, path: str, code: str) -> None:
        self._db.query("DELETE FROM problems WHERE path = ? AND code = ?", path, code)

    def replace(self, path: str, codes: Collection[str], now: float) -> None:
        """A problem that persists keeps its row, so that it is told once."""
        for (code,) in self._db.query("SELECT code FROM problems WHERE path = ?", path):
            if code not in codes:
                self.remove(path, code)
        for code in codes:
            self.add(path, code, now)

    def mark_told(self, path: str, code: str) -> None:
        self._db.query("UPDATE problems SET told = 1 WHERE path = ? AND code = ?", path, code)


class Versions:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, path: str, version: str) -> str | None:
        stored = self._db.value("SELECT content FROM versions WHERE path = ? AND version = ?", path, version)
        return None if stored is None else zlib.decompress(stored).decode()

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
        self._db.query("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", path, version, packed)

    def prune(self, limit: int = _VERSION_STORE_BYTES) -> None:
        self._db.query(
            """DELETE FROM versions WHERE rowid IN (
                SELECT id FROM (SELECT rowid AS id, sum(length(content)) OVER (ORDER BY rowid DESC) AS total
                                FROM versions) WHERE total > ?)""",
            limit,
        )
