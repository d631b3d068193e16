"""The SQLite file: connections, transactions, migrations, recovery, and records as rows.

A column has its field's name, and holds JSON unless that is text, a number or an enum.
"""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.records import Reader, Record, reader_for, to_plain, without_none
from vaultcollab.store.journal.schema import FUNCTIONS, MIGRATIONS

_BUSY_TIMEOUT = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_AS_THEY_ARE = (str, int, float)


class DamagedJournalError(VaultcollabError):
    """The file has been set aside; the next scan rebuilds it from the vault."""


class Database:
    """One connection for each thread."""

    def __init__(self, file: Path, *, writable: bool = True, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.file = file
        self.writable = writable
        self.after_upgrade: Callable[[], None] = lambda: None  # from an earlier release's format
        self._migrations = migrations
        self._local = threading.local()

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self._execute(sql, parameters)[1]

    def rows(self, kind: type[Record], sql: str, *parameters: object) -> list[Record]:
        cursor, rows = self._execute(sql, parameters)
        if not rows:
            return []
        return list(map(decoder(kind, tuple(column[0] for column in cursor.description)), rows))

    def row(self, kind: type[Record], sql: str, *parameters: object) -> Record | None:
        return next(iter(self.rows(kind, sql, *parameters)), None)

    def value(self, sql: str, *parameters: object) -> Any:
        rows = self.query(sql, *parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.query(sql, *parameters)]

    def put(self, table: str, record: tuple[object, ...] | None = None, /, **other: object) -> int:
        """Insert a row, in the place of any that has its key. Returns its number."""
        columns = (columns_of(record) if record else {}) | other
        names, places = '", "'.join(columns), ", ".join("?" * len(columns))
        sql = f'INSERT OR REPLACE INTO {table} ("{names}") VALUES ({places})'
        return self._execute(sql, tuple(columns.values()))[0].lastrowid or 0

    def for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._connection().executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def _execute(self, sql: str, parameters: Sequence[object]) -> tuple[sqlite3.Cursor, list[Any]]:
        try:
            cursor = self._connection().execute(sql, parameters)
            return cursor, cursor.fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep it short, and never send or take the write lock inside one."""
        if self._in_transaction():
            yield
            return
        try:
            self.query("BEGIN IMMEDIATE")  # it may wait, and a Ctrl+C then strikes just as it has begun
            yield
            self.query("COMMIT")
        finally:
            if self._in_transaction():
                self.query("ROLLBACK")

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """One that outlasts a power cut, for what nothing could bring back."""
        self.query("PRAGMA synchronous = FULL")
        try:
            with self.transaction():
                yield
        finally:
            self.query("PRAGMA synchronous = NORMAL")

    def revision(self) -> tuple[int, int]:
        """It differs after any write, by this connection or another."""
        return self.value("PRAGMA data_version"), self._connection().total_changes

    def close(self) -> None:
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    def follow_file(self) -> bool:
        """Let go of a journal that was deleted or set aside. True if it was."""
        if self.writable and hasattr(self._local, "connection") and self._local.inode != self._inode():
            self.close()
            return True
        return False

    def set_aside(self) -> DamagedJournalError:
        self.close()
        aside = self.file.with_suffix(".damaged")
        with self._lock():
            if self._inode() == self._local.inode:  # else another process has done it
                os.replace(self.file, aside)
                self._remove_companions()
        return DamagedJournalError("journal.damaged", file=aside)

    def _in_transaction(self) -> bool:
        return hasattr(self._local, "connection") and self._local.connection.in_transaction

    def _inode(self) -> int | None:
        try:
            return self.file.stat().st_ino
        except FileNotFoundError:
            return None

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            try:
                connection = self._open() if self.writable else self._copy_to_memory()
            except sqlite3.Error as error:
                if not isinstance(failure := self._explain(error), DamagedJournalError):
                    raise failure from error
                connection = self._open()
            _add_functions(connection)
            self._local.connection = connection
        result: sqlite3.Connection = self._local.connection
        return result

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.file, timeout=_BUSY_TIMEOUT, isolation_level=None)
        self._local.inode = self._inode()
        try:
            self._format_of(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA cache_size = -256")  # KiB; the system caches the file anyway
        except (sqlite3.Error, VaultcollabError):
            connection.close()
            raise
        return connection

    def _open(self) -> sqlite3.Connection:
        if self.file.exists():
            connection = self._connect()
            if self._format_of(connection) == len(self._migrations):
                return connection
            connection.close()
        with self._lock():
            if not self.file.exists():
                self._remove_companions()
                os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(self._connect()) as connection:
                _use_wal(connection)
                found = self._format_of(connection)
                self._migrate(connection)
        if 0 < found < len(self._migrations):
            self.after_upgrade()
        return self._connect()

    def _copy_to_memory(self) -> sqlite3.Connection:
        """For a sandbox: start from the journal if it can be read, and else from the markdown."""
        memory = sqlite3.connect(":memory:", isolation_level=None)
        try:
            with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=ro", uri=True, timeout=1)) as source:
                self._format_of(source)
                source.backup(memory)
        except sqlite3.Error:
            memory = sqlite3.connect(":memory:", isolation_level=None)
        self._migrate(memory)
        return memory

    def _format_of(self, connection: sqlite3.Connection) -> int:
        found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > len(self._migrations):
            raise VaultcollabError("journal_newer", file=self.file)
        return found

    def _migrate(self, connection: sqlite3.Connection) -> None:
        _add_functions(connection)
        for number in range(self._format_of(connection), len(self._migrations)):
            script = self._migrations[number]
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number + 1}; COMMIT")

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            with FileLock(self.file.with_suffix(".lock"), timeout=2 * _BUSY_TIMEOUT):
                yield
        except Timeout:
            raise VaultcollabError("journal.locked", file=self.file) from None

    def _remove_companions(self) -> None:
        for suffix in ("-wal", "-shm"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)

    def _explain(self, error: sqlite3.Error) -> VaultcollabError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        # With no room for its shared memory file, SQLite only says "I/O error".
        if code == sqlite3.SQLITE_FULL or (code == sqlite3.SQLITE_IOERR and _is_full(self.file.parent)):
            return VaultcollabError("disk_full", file=self.file)
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return VaultcollabError("journal.locked", file=self.file)
        if code not in _DAMAGED or not self.writable:
            return VaultcollabError("journal", file=self.file, reason=error)
        return self.set_aside()


class Table:
    """A part of the journal: one table, or a few that belong together."""

    def __init__(self, database: Database) -> None:
        self._db = database


def _add_functions(connection: sqlite3.Connection) -> None:
    for name, function in FUNCTIONS.items():
        connection.create_function(name, 1, function)


def _is_full(folder: Path) -> bool:
    import shutil

    return folder.is_dir() and shutil.disk_usage(folder).free < 1024 * 1024


def _use_wal(connection: sqlite3.Connection) -> None:
    """Switching ignores the busy timeout, so it can fail against a reader that has just looked in."""
    deadline = time.monotonic() + _BUSY_TIMEOUT
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def columns_of(record: Any) -> dict[str, object]:
    columns: dict[str, object] = record._asdict()
    return columns | {name: json.dumps(to_plain(columns[name])) for name in _in_json(record.__class__)}


@cache
def decoder(kind: Any, columns: tuple[str, ...]) -> Callable[[Sequence[object]], Any]:
    """Of columns with the same name, the last one counts."""
    position = {name: number for number, name in enumerate(columns)}
    positions = [position[name] for name in kind._fields]
    readers = [
        (number, _reader(kind, name))
        for number, name in enumerate(kind._fields)
        if without_none(kind.__annotations__[name]) not in _AS_THEY_ARE
    ]

    def decode(row: Sequence[object]) -> Any:
        values = [row[number] for number in positions]
        for number, read in readers:
            values[number] = read(values[number])
        return kind._make(values)

    return decode


def _reader(kind: Any, name: str) -> Reader:
    read = reader_for(kind.__annotations__[name])
    return (lambda text: read(json.loads(text))) if name in _in_json(kind) else read


@cache
def _in_json(kind: Any) -> list[str]:
    types = {name: without_none(annotation) for name, annotation in kind.__annotations__.items()}
    return [
        name
        for name, each in types.items()
        if not (isinstance(each, type) and issubclass(each, (*_AS_THEY_ARE, Enum)))
    ]
