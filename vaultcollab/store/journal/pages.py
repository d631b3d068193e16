"""Which file is each task's page, and the tasks whose pages may be out of date. Triggers list those."""

from typing import NamedTuple

from vaultcollab.store.journal.database import Table


class PageRow(NamedTuple):
    task: str  # the id of its first try
    file: str  # its name in the folder of pages
    title: str = ""  # for which it was named; empty if that is not known
    sources: str = ""  # a hash of all that it was made from
    stamp: str = ""  # as we left it
    is_unfinished: bool = False


class PageChange(NamedTuple):
    seq: int
    task: str


class Pages(Table):
    def get(self, task: str) -> PageRow | None:
        return self._db.row(PageRow, "SELECT * FROM pages WHERE task = ?", task)

    def files(self) -> set[str]:
        return set(self._db.column("SELECT file FROM pages"))

    def put(self, row: PageRow) -> None:
        self._db.put("pages", row)

    def remove(self, row: PageRow) -> None:
        self._db.query("DELETE FROM pages WHERE task = ?", row.task)

    def changes(self, limit: int) -> list[PageChange]:
        """The latest first, so that an old queue holds up no new task."""
        return self._db.rows(PageChange, "SELECT * FROM page_changes ORDER BY seq DESC LIMIT ?", limit)

    def drop(self, change: PageChange) -> None:
        """Unless its task has changed again."""
        self._db.query("DELETE FROM page_changes WHERE seq = ?", change.seq)
