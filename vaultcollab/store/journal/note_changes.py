"""The notes in the order of their latest changes, with what the search index needs of each."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.store.journal.database import Table
from vaultcollab.store.vault.layout import Role

# The card of a review that we have asked for only repeats its task.
_SEARCHED = """gone_at IS NULL AND target != 'credentials' AND NOT coalesce(
    json_extract(facts, '$.secret'), json_extract(facts, '$.duplicate'), json_extract(facts, '$.blank'),
    json_extract(facts, '$.card.submission') NOTNULL)"""


class NoteChange(NamedTuple):
    seq: int
    path: str


class SearchedNote(NamedTuple):
    """Many times quicker to load than a whole row and its file."""

    path: str
    target: Target
    role: Role
    version: str
    title: str
    task: str  # the id that its card states
    answers: int  # the number of questions whose answers it holds


class NoteChanges(Table):
    def after(self, seq: int, limit: int) -> list[NoteChange]:
        """Each path once, under the number of its latest change."""
        return self._db.rows(NoteChange, "SELECT * FROM note_changes WHERE seq > ? LIMIT ?", seq, limit)

    def latest(self) -> int:
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'note_changes'") or 0)

    def searched(self, paths: Sequence[str]) -> list[SearchedNote]:
        """Those of them that are there, and are neither secret nor a mere repeat."""
        sql = f"""SELECT path, target, role, version, title,
                  coalesce(json_extract(facts, '$.card.id'), '') AS task,
                  (SELECT count(*) FROM decisions WHERE answer_path = notes.path) AS answers
                  FROM notes WHERE path IN (SELECT value FROM json_each(?)) AND +{_SEARCHED}"""
        return self._db.rows(SearchedNote, sql, json.dumps(paths))
