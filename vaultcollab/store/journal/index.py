"""What the last scan found of each file."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.cards.meanings import Field, Progress, Source, Times, Unclear
from vaultcollab.format.config.model import Target
from vaultcollab.store.journal.database import Table
from vaultcollab.store.journal.schema import reversed_path
from vaultcollab.store.vault.layout import Role

MODIFIED = "CAST(substr(stamp, instr(stamp, ':') + 1) AS INTEGER)"  # a stamp's second part
_TOMBSTONES_LAST = 7 * 86400
_CARD_TOMBSTONES_LAST = 400 * 86400  # a log may outlive its card, and must not go to a namesake
_TABLES_BY_PATH = (
    "notes",
    "problems",
    "versions",
    "entries",
    "unread",
    "receipts",
    "typed",
    "reads",
)
_RULES = """path > ?1 || '/' AND path < ?1 || '0' AND target = 'rules' AND +gone_at IS NULL AND +role = 'note'
    AND +original = path"""
_STAMPS = "SELECT path, CASE WHEN doubtful THEN '' ELSE stamp END FROM notes WHERE gone_at IS NULL"


class SeenReceipt(NamedTuple):
    agent: str
    time: str
    version: str  # empty if typed by hand
    closing: bool
    ordinal: int  # among the note's equal lines

    @property
    def mark(self) -> str:
        """With its agent, what tells it from every other receipt in the note."""
        return f"{self.time}/{self.version}/{self.ordinal}"


class CardFields(NamedTuple):
    """What a card says of itself."""

    id: str = ""  # if it is one that vaultcollab gave
    own_id: str = ""  # in its author's numbering, as `cards.values` has it
    status: str = ""  # as it was typed
    progress: Progress | None = None
    status_from: Source | None = None
    is_on_hold: bool = False  # nobody is to go on with it, as opposed to work that waits for a review
    priority: int | None = None
    retry_of: str = ""
    task: str = ""  # that a review belongs to
    meeting: str = ""  # the id of the review that it is a card of; that review's own card has its own
    round: str = ""
    created: str = ""
    after: Sequence[str] = ()
    project: str = ""  # as it was typed
    projects_in_text: Sequence[str] = ()
    lands_with_its_task: bool = False  # a review that the person signs by letting its task land
    submission: str = ""  # of a review that vaultcollab has asked for: the id of that entry
    times: Times = Times()
    from_schedule: str = ""  # the id of the one that has opened it

    @property
    def heads_a_meeting(self) -> bool:
        return bool(self.meeting) and self.meeting == self.id


class Facts(NamedTuple):
    """What a scan keeps of a note, so that nothing else has to parse it again."""

    secret: bool = False
    for_everyone: bool = True
    to: Sequence[str] = ()
    mentions: Sequence[str] = ()
    sender: str = ""
    receipts: Sequence[SeenReceipt] = ()  # the closing footer, and each agent's last
    inherited: Sequence[SeenReceipt] = ()  # those that came with a copy, and count for nothing
    handled: bool = False  # a typed receipt covers this version
    duplicate: bool = False  # a conflict copy in which only receipts differed
    blank: bool = False  # a log that holds nothing yet
    unwritten: bool = False  # it has had no text so far, and nobody has been told of it
    former_version: str = ""  # the first release's fingerprint of it, where that differs
    unwatched: bool = False  # of a tombstone: the file is still there, but in no target
    card: CardFields = CardFields()
    unclear: Sequence[Unclear] = ()
    is_reference: bool = False  # an index, a template or the like, which would else be a card
    loosely_addressed: bool = False  # otherwise than by `to` and `from` in its frontmatter
    is_a_reply: bool = False  # an agent's, to the person, which asks for no decision
    is_a_lesson: bool = False  # it came with a submission, and is for the tasks that it bears on
    dated: float = 0  # the date that it states, else when it was written as first seen
    written_at: float = 0  # when this version was; a footer changes the file's time, but not this
    status_changed_at: float = 0  # when a card's status was edited, if this machine has seen that

    @property
    def names_a_stranger(self) -> bool:
        """Among its addressees."""
        return any(each.field is Field.TO for each in self.unclear)


class NoteRow(NamedTuple):
    path: str
    spelling: str  # on the disk, which may not be NFC
    original: str  # differs from `path` in a conflict copy
    target: Target
    role: Role
    stamp: str
    doubtful: bool  # the stamp proves nothing, as when it was taken just after a write
    sha256: str
    seen_at: float  # when this stamp was first observed; 0 if vaultcollab wrote it
    gone_at: float | None
    version: str
    title: str
    trace: str
    takes_footer: bool
    facts: Facts
    outdated: bool = False  # parsed by an earlier release, or for other agents and targets


def _with_its_spelling(row: NoteRow) -> NoteRow:
    """One that differs from its path is stored as bytes, as it may be no valid Unicode."""
    stored: str | bytes = row.spelling
    return (
        row._replace(spelling=stored.decode("utf-8", "surrogatepass")) if isinstance(stored, bytes) else row
    )


class Index(Table):
    """A deleted note stays for a while as a tombstone, so that a move or a return is recognised."""

    def _select(self, condition: str, *parameters: object) -> list[NoteRow]:
        sql = f"SELECT *, coalesce(spelling, path) AS spelling FROM notes WHERE {condition}"
        return [_with_its_spelling(row) for row in self._db.rows(NoteRow, sql, *parameters)]

    def get(self, path: str) -> NoteRow | None:
        return next(iter(self._select("path = ? AND +gone_at IS NULL", path)), None)

    def has(self, path: str) -> bool:
        return bool(self._db.query("SELECT 1 FROM notes WHERE path = ? AND +gone_at IS NULL", path))

    def get_even_if_gone(self, path: str) -> NoteRow | None:
        return next(iter(self._select("path = ?", path)), None)

    def with_version(self, version: str) -> list[NoteRow]:
        return self._select("version = ? ORDER BY gone_at DESC LIMIT 20", version)

    def with_copies(self, original: str) -> list[NoteRow]:
        return self._select("original = ? AND +gone_at IS NULL", original)

    def rules(self, folder: str) -> list[NoteRow]:
        """Oldest first."""
        order = "json_extract(facts, '$.dated'), json_extract(facts, '$.written_at'), path"
        return self._select(f"{_RULES} ORDER BY {order}", folder)

    def versions_of_rules(self, folder: str) -> list[str]:
        return self._db.column(f"SELECT version FROM notes WHERE {_RULES} ORDER BY version", folder)

    def cards(self) -> list[NoteRow]:
        return self._select("role = 'card' AND +gone_at IS NULL")

    def cards_with_id(self, task_id: str) -> list[NoteRow]:
        """Tombstones too."""
        return self._select("role = 'card' AND json_extract(facts, '$.card.id') = ?", task_id)

    def cards_numbered(self, own_id: str) -> list[NoteRow]:
        condition = "role = 'card' AND json_extract(facts, '$.card.own_id') = ? AND +gone_at IS NULL"
        return self._select(condition, own_id)

    def cards_titled(self, title: str) -> list[NoteRow]:
        return self._select("role = 'card' AND title = ? COLLATE NOCASE AND +gone_at IS NULL", title)

    def with_unclear_values(self) -> list[NoteRow]:
        return self._select("json_type(facts, '$.unclear') NOTNULL AND +gone_at IS NULL ORDER BY path")

    def references(self) -> list[NoteRow]:
        return self._select("json_extract(facts, '$.is_reference') AND +gone_at IS NULL ORDER BY path")

    def secrets(self) -> list[NoteRow]:
        return self._select("json_extract(facts, '$.secret') AND +gone_at IS NULL")

    def newest(self, limit: int) -> list[NoteRow]:
        return self._select(f"gone_at IS NULL AND role != 'log' ORDER BY {MODIFIED} DESC LIMIT ?", limit)

    def titled(self, words: str) -> list[NoteRow]:
        """With these words in their titles, as `comparable` has them: equal ones first, then the newest."""
        condition = "+gone_at IS NULL AND role IN ('note', 'card') AND instr(comparable(title), ?1)"
        return self._select(f"{condition} ORDER BY comparable(title) != ?1, {MODIFIED} DESC LIMIT 20", words)

    def ending_in(self, parts: str) -> list[str]:
        """The paths whose last parts are these, in any case."""
        sql = """SELECT path FROM notes WHERE reversed >= ?1 || '/' AND reversed < ?1 || '0'
                 AND +gone_at IS NULL"""  # '0' follows '/'
        return self._db.column(sql, reversed_path(parts).removesuffix("/"))

    def stamps(self) -> dict[str, str]:
        """A doubtful stamp comes as "", which matches nothing."""
        return dict(self._db.query(_STAMPS))

    def stamps_at(self, path: str) -> dict[str, str]:
        """Of that file, or of all in that folder."""
        sql = f"{_STAMPS} AND path = ?1 UNION ALL {_STAMPS} AND path > ?1 || '/' AND path < ?1 || '0'"
        return dict(self._db.query(sql, path))

    def hashes(self) -> dict[str, str]:
        return dict(self._db.query("SELECT path, sha256 FROM notes WHERE +gone_at IS NULL"))

    def titles(self) -> dict[str, str]:
        return dict(self._db.query("SELECT path, title FROM notes WHERE +gone_at IS NULL"))

    def counts(self) -> dict[Target, int]:
        rows = self._db.query("SELECT target, count(*) FROM notes WHERE +gone_at IS NULL GROUP BY target")
        return {Target(target): count for target, count in rows}

    def has_more_than(self, count: int) -> bool:
        return bool(self._db.query("SELECT 1 FROM notes WHERE gone_at IS NULL LIMIT 1 OFFSET ?", count))

    def gone_since(self, moment: float) -> list[NoteRow]:
        return self._select("gone_at >= ? LIMIT 200", moment)

    def count_gone_since(self, moment: float) -> int:
        return int(self._db.value("SELECT count(*) FROM notes WHERE gone_at >= ?", moment))

    def put(self, row: NoteRow) -> None:
        spelling = None if row.spelling == row.path else row.spelling.encode("utf-8", "surrogatepass")
        doubtful = row.doubtful or row.outdated
        self._db.put("notes", row, spelling=spelling, doubtful=doubtful, reversed=reversed_path(row.path))
        self._note_change(row.path)
        if row.target in (Target.QUEUE, Target.REVIEWS):
            self._note_task_change(row.original)

    def move(self, source: NoteRow, destination: str) -> None:
        """`put` the note at its new path next."""
        # What is remembered of that path was seen first, and its own entries are found again.
        self._db.query("UPDATE OR IGNORE entries SET path = ? WHERE path = ?", destination, source.path)
        self._db.query("DELETE FROM entries WHERE path = ?", source.path)
        for table in _TABLES_BY_PATH:
            self._db.query(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", destination, source.path)
        self._note_change(source.path)
        self._note_task_change(source.original)

    def remove(self, row: NoteRow) -> None:
        for table in ("notes", "entries", "unread"):
            self._db.query(f"DELETE FROM {table} WHERE path = ?", row.path)
        self._note_change(row.path)
        self._note_task_change(row.original)

    def mark_all_outdated(self) -> None:
        self._db.query("UPDATE notes SET outdated = 1, doubtful = 1")
        self._db.query("INSERT OR IGNORE INTO task_changes SELECT path FROM tasks")

    def mark_outdated_in(self, folder: str, *, but: str) -> None:
        """The cards in it."""
        sql = """UPDATE notes SET outdated = 1, doubtful = 1
                 WHERE path > ?1 || '/' AND path < ?1 || '0' AND path != ?2 AND +role = 'card'"""
        self._db.query(sql, folder, but)

    def _note_change(self, path: str) -> None:
        self._db.put("note_changes", path=path)

    def _note_task_change(self, path: str) -> None:
        self._db.query("INSERT OR IGNORE INTO task_changes VALUES (?)", path)

    def prune(self, now: float) -> None:
        sql = "SELECT path FROM notes WHERE gone_at < ?2 AND (role != 'card' OR gone_at < ?1)"
        for path in self._db.column(sql, now - _CARD_TOMBSTONES_LAST, now - _TOMBSTONES_LAST):
            for table in (*_TABLES_BY_PATH, "note_changes"):
                self._db.query(f"DELETE FROM {table} WHERE path = ?", path)
