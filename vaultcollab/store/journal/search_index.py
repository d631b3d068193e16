"""The full-text index. It is a file of its own, which keeps the journal small and may be lost."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.terms import as_indexed
from vaultcollab.store.journal.database import Database, Table

SEARCH_FILE = "search.sqlite3"
_TITLE_WEIGHT = 4
# The FTS table keeps no text, since what it is given is not fit to be shown.
_SCHEMA = """
    CREATE TABLE position (journal REAL NOT NULL, seq INTEGER NOT NULL);
    INSERT INTO position VALUES (0, 0);
    CREATE TABLE sources (
        is_watched INTEGER, path TEXT, stamp TEXT NOT NULL, PRIMARY KEY (is_watched, path)
    ) WITHOUT ROWID;
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY, is_watched INTEGER NOT NULL, path TEXT NOT NULL, digest BLOB NOT NULL,
        kind TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL, keywords TEXT NOT NULL
    );
    CREATE INDEX passages_by_path ON passages (is_watched, path, digest);
    CREATE INDEX passages_to_carry_on ON passages (id) WHERE kind != 'note';
    CREATE VIRTUAL TABLE terms USING fts5 (
        title, text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    )
"""


class PassageKind(StrEnum):
    NOTE = "note"
    RECORD = "record"  # of an agent's work
    DECISION = "decision"  # the person's answer, or their reason


class Source(NamedTuple):
    is_watched: bool  # then its path is in the space, and else in the vault
    path: str


class Passage(NamedTuple):
    kind: PassageKind
    title: str
    text: str
    keywords: str = ""  # such as tags, which count as its title does


class Document(NamedTuple):
    source: Source
    stamp: str  # which differs whenever its passages would
    passages: Sequence[Passage]
    is_known: bool


class StoredPassage(NamedTuple):
    id: int
    is_watched: bool
    path: str
    kind: PassageKind
    title: str
    text: str


class Position(NamedTuple):
    """How far the journal's changes have been followed."""

    journal: float  # when that one was made
    seq: int


class Term(NamedTuple):
    text: str  # letters and digits alone
    is_a_prefix: bool = False

    @property
    def quoted(self) -> str:
        """So that no word is taken for an operator."""
        return f'"{as_indexed(self.text)}"' + "*" * self.is_a_prefix


class SearchIndex(Table):
    @property
    def database(self) -> Database:
        return self._db

    def position(self) -> Position:
        return self._db.rows(Position, "SELECT * FROM position")[0]

    def set_position(self, position: Position) -> None:
        self._db.query("UPDATE position SET journal = ?, seq = ?", *position)

    def stamps_of(self, paths: Sequence[str]) -> dict[str, str]:
        """Of watched notes."""
        sql = """SELECT path, stamp FROM sources
                 WHERE is_watched = 1 AND path IN (SELECT value FROM json_each(?))"""
        return dict(self._db.query(sql, json.dumps(paths)))

    def stamps(self, *, watched: bool) -> dict[str, str]:
        return dict(self._db.query("SELECT path, stamp FROM sources WHERE is_watched = ?", watched))

    def put(self, documents: Sequence[Document]) -> None:
        """Call in a transaction. Passages that it has already are left, so that an append costs little."""
        new: list[tuple[Source, bytes, Passage]] = []
        for source, _, passages, is_known in documents:
            wanted = {_digest(passage): passage for passage in passages}
            sql = "SELECT digest, id FROM passages WHERE is_watched = ? AND path = ?"
            for digest, number in self._db.query(sql, *source) if is_known else ():
                if wanted.pop(digest, None) is None:
                    self._remove_passage(number)
            new += ((source, digest, passage) for digest, passage in wanted.items())
        numbered = list(enumerate(new, self._db.value("SELECT coalesce(max(id), 0) + 1 FROM passages")))
        self._db.for_each(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((number, *source, digest, *passage) for number, (source, digest, passage) in numbered),
        )
        self._db.for_each(
            "INSERT INTO terms (rowid, title, text) VALUES (?, ?, ?)",
            ((number, *_columns(passage)) for number, (_, _, passage) in numbered),
        )
        self._db.for_each(
            "INSERT OR REPLACE INTO sources VALUES (?, ?, ?)",
            ((*each.source, each.stamp) for each in documents),
        )

    def remove(self, source: Source) -> None:
        self.put([Document(source, "", (), is_known=True)])
        self._db.query("DELETE FROM sources WHERE is_watched = ? AND path = ?", *source)

    def _remove_passage(self, number: int) -> None:
        (passage,) = self._db.rows(Passage, "DELETE FROM passages WHERE id = ? RETURNING *", number)
        sql = "INSERT INTO terms (terms, rowid, title, text) VALUES ('delete', ?, ?, ?)"
        self._db.query(sql, number, *_columns(passage))

    def size(self) -> int:
        return int(self._db.value("SELECT count(*) FROM passages"))

    def holding(self, term: Term) -> set[int]:
        """The ids of the passages that have it."""
        sql = "SELECT json_group_array(rowid) FROM terms WHERE terms MATCH ?"
        return set(json.loads(self._db.value(sql, term.quoted)))

    def best(self, terms: Sequence[Term], limit: int) -> dict[int, float]:
        """The scores by BM25 of those that have any of them, by id. Higher is better."""
        sql = f"""SELECT rowid, -bm25(terms, {_TITLE_WEIGHT}, 1) AS score FROM terms WHERE terms MATCH ?
                  ORDER BY score DESC, rowid DESC LIMIT ?"""
        return dict(self._db.query(sql, " OR ".join(term.quoted for term in terms), limit))

    def records_and_decisions(self) -> set[int]:
        return set(self._db.column("SELECT id FROM passages WHERE kind != 'note'"))

    def passage(self, number: int) -> StoredPassage | None:
        return self._db.row(StoredPassage, "SELECT * FROM passages WHERE id = ?", number)


def _digest(passage: Passage) -> bytes:
    return hashlib.blake2b("\0".join(passage).encode(), digest_size=8).digest()


def _columns(passage: Passage) -> tuple[str, str]:
    return as_indexed(f"{passage.title} {passage.keywords}"), as_indexed(passage.text)


@contextmanager
def open_search_index(state: Path, *, writable: bool) -> Iterator[SearchIndex]:
    with closing(Database(state / SEARCH_FILE, writable=writable, migrations=[_SCHEMA])) as database:
        yield SearchIndex(database)
