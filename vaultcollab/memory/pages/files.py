"""Keeping the folder of pages in step with the tasks. No scan reads it, so a page is no mail."""

import itertools
import os
import posixpath
import re
from functools import cached_property

from vaultcollab.errors import skipping
from vaultcollab.format.names import safe_file_name
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.times import local_time
from vaultcollab.memory.pages.content import hash_of_its_sources, page_of, work_from
from vaultcollab.memory.pages.editing import is_sealed, typed_into, written_over
from vaultcollab.scan.authorship import on_our_clock
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.pages import PageRow
from vaultcollab.store.journal.tasks import LIVE, TaskRow
from vaultcollab.store.starters import base_text
from vaultcollab.store.vault.files import parse_stamp, read_content, stamp_of
from vaultcollab.store.vault.layout import is_ignored, original_of
from vaultcollab.store.vault.writes import (
    create_file,
    is_read_only,
    move_without_replacing,
    patiently,
    replace_file,
)
from vaultcollab.work.tasks.table import current_tasks, task_named, work_of

_BATCH = 25  # pages, after which the watcher sees to its other jobs
_LONGEST_NAME = 50
_AFTER_A_FAILURE = 60


def write_base(ctx: Context) -> None:
    """One that is there stays as it is, since Obsidian keeps the person's own views in it."""
    if not os.path.lexists(ctx.root / ctx.layout.base):
        with skipping(ctx.layout.base):
            create_file(ctx.file(ctx.layout.base), base_text(ctx.config))


def write_pages(ctx: Context) -> float | None:
    """A batch of those that are out of date. Returns when to go on."""
    current_tasks(ctx)
    table, moments = ctx.journal.pages, list[float]()
    if not (changes := table.changes(_BATCH)):
        return None
    ctx.credentials.reload()
    with ctx.writing(), skipping(ctx.layout.pages_folder):
        folder = _Folder(ctx)
        for change in reversed(changes):  # a renamed card's earlier id comes first
            due: float | None = ctx.clock() + _AFTER_A_FAILURE
            with skipping(change.task):
                due = folder.follow(change.task)
            if due:
                moments.append(due)
            else:
                table.drop(change)
        return ctx.clock() if len(moments) < len(changes) == _BATCH else min(moments, default=None)
    return None


class _Folder:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._table = ctx.journal.pages
        self._path = ctx.file(ctx.layout.pages_folder)

    def follow(self, name: str) -> float | None:
        """Returns until when it has to wait, if somebody is typing."""
        task, row = task_named(self._ctx, name), self._table.get(name)
        if row and task is None:
            self._follow_deletion(row)
        elif row and task and task.id != name and self._table.get(task.id) is None:
            self._table.remove(row)  # a typed card has another id when it is renamed
            self._table.put(row._replace(task=task.id))
        return self._update(first) if task and not (first := work_of(self._ctx, task)).is_review else None

    def _follow_deletion(self, row: PageRow) -> None:
        """A finished task's page outlives its card. Another's would show it as open for ever."""
        file = self._path / row.file
        if row.is_unfinished and file.is_file() and not typed_into(self._text_of(row.file)):
            patiently(file.unlink)
        self._table.remove(row)

    def _update(self, first: TaskRow) -> float | None:
        ctx, now, work = self._ctx, self._ctx.clock(), work_from(self._ctx, first)
        card, latest = ctx.journal.index.get(work.tries[-1].path), work.tries[-1]
        if card is None or card.facts.unwritten or card.facts.secret:
            return None
        row, sources = self._page_of(first), hash_of_its_sources(ctx, work)
        if row and row.sources == sources:
            return None
        stamp = stamp_of(self._path / row.file) if row else None
        is_edited = row and stamp and stamp != row.stamp
        saved_at = on_our_clock(ctx, parse_stamp(stamp).modified_ns / 1e9) if stamp and is_edited else 0
        if (due := still_at(max(card.seen_at, saved_at), now, ctx.config.still_after)) > ctx.clock():
            return due
        page, heading = page_of(ctx, work), f"## {ctx.say('memory.page.notes')}"
        if row is None:
            create_file(self._path / (name := self._free_name(latest)), written_over("", page, heading))
        else:
            text = written_over(self._text_of(name := row.file), page, heading)
            if stamp_of(self._path / name) != stamp:
                return now + ctx.config.still_after
            if not is_read_only(self._path / name):
                replace_file(self._path / name, text.encode(), durable=bool(is_edited))
            name = self._renamed(row, latest) if row.title not in ("", latest.title) else name
        stamp = stamp_of(self._path / name) or ""
        self._table.put(PageRow(first.id, name, latest.title, sources, stamp, latest.status in LIVE))
        return None

    def _text_of(self, name: str) -> str:
        content = patiently(lambda: read_content(self._path / name))
        if content.data is None:
            raise OSError(0, "too large", name)
        return parse_note(content.data).decoded.text

    def _page_of(self, task: TaskRow) -> PageRow | None:
        """The person may have renamed it, or the journal may be new."""
        if (row := self._table.get(task.id)) and (self._path / row.file).is_file():
            return row
        return PageRow(task.id, name) if (name := self._strays.get(task.id)) else None

    @cached_property
    def _names(self) -> list[str]:
        """With those of its subfolders, into which the person may sort pages."""
        names = (file.relative_to(self._path) for file in self._path.rglob("*.[mM][dD]"))
        return sorted(name.as_posix() for name in names if not any(map(is_ignored, name.parts)))

    @cached_property
    def _strays(self) -> dict[str, str]:
        """The pages that the journal does not know, by their tasks. It knows them from now on."""
        known, found = self._table.files(), dict[str, str]()
        for name in (name for name in self._names if name not in known and original_of(name) == name):
            with skipping(name):
                note = parse_note(read_content(self._path / name).data or b"")
                if is_sealed(note.decoded.text):
                    found.setdefault(note.header.text("task"), name)
        with self._ctx.journal.transaction():
            for task in (task for task in found if self._table.get(task) is None):
                self._table.put(PageRow(task, found[task]))
        return found

    def _free_name(self, task: TaskRow, folder: str = "") -> str:
        """Whatever the case of its letters, as on Windows."""
        legal = re.sub(r"(?<=\d):(?=\d)", "：", original_of(task.title))  # as in a time of day
        title = posixpath.join(folder, safe_file_name(legal, _LONGEST_NAME) or safe_file_name(task.id))
        dated = f"{title} {local_time(task.dated)[:10]}"
        names = itertools.chain([title, dated], (f"{dated} {number}" for number in itertools.count(2)))
        taken = {name.casefold() for name in self._names}
        free = next(f"{name}.md" for name in names if f"{name}.md".casefold() not in taken)
        self._names.append(free)
        return free

    def _renamed(self, row: PageRow, task: TaskRow) -> str:
        name = self._free_name(task, posixpath.dirname(row.file))
        return name if move_without_replacing(self._path / row.file, self._path / name) else row.file
