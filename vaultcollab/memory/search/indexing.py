"""Bringing the index up to date, with the journal's changes and with the files that no scan reads."""

import os
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import RULINGS
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.names import USER
from vaultcollab.format.notes.note import Note
from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets import mask_keys
from vaultcollab.format.text import printable
from vaultcollab.mail.read import load_note
from vaultcollab.memory.library import load_unless_secret, open_files, title_of
from vaultcollab.memory.pages.editing import typed_into
from vaultcollab.memory.search.passages import passages_of
from vaultcollab.scan.large_files import COARSEST_CLOCK
from vaultcollab.store.context import Context
from vaultcollab.store.journal.database import DamagedJournalError
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.search_index import (
    Passage,
    PassageKind,
    Position,
    SearchIndex,
    Source,
    open_search_index,
)
from vaultcollab.store.vault.layout import Role, card_of, log_of
from vaultcollab.words import LANGUAGES, say

_Result = TypeVar("_Result")
BATCH = 500  # notes, after which the watcher sees to its other jobs
_OUR_LINES = regex(r"(?m)^(?:# .*|[^>\n].*<!-- vc1 .*)\n?")  # of a log: its heading, sentences and boxes
_BEHIND_A_LABEL = regex(r"\[\[[^\[\]|\n]{1,500}+\|")  # the path of a link
_FENCED = regex(r"(?ms)^(```+).*?^\1")


def with_the_index(ctx: Context, use: Callable[[SearchIndex], _Result]) -> _Result:
    """One that turns out to be damaged is set aside, and made anew."""
    try:
        with open_search_index(ctx.state, writable=ctx.writable) as index:
            return use(index)
    except DamagedJournalError:
        with open_search_index(ctx.state, writable=ctx.writable) as index:
            return use(index)


def index_a_batch(ctx: Context, index: SearchIndex) -> bool:
    """Of the notes that have changed. True if there may be more."""
    standing, notes = ctx.journal.scan_state.get(), ctx.journal.index
    if not standing.scanned or index.position() == (standing.began_at, notes.latest_change()):
        return False
    ctx.credentials.reload()
    with index.database.transaction():
        position, latest = index.position(), notes.latest_change()
        if position.journal != standing.began_at or position.seq > latest:
            position = Position(standing.began_at, 0)
            for path in (path for path in index.stamps(watched=True) if not notes.has(path)):
                index.remove(Source(True, path))
        changes = notes.changes_after(position.seq, BATCH)
        for change in changes:
            _index_note(ctx, index, change.path)
        has_more = len(changes) == BATCH
        index.set_position(position._replace(seq=changes[-1].seq if has_more else latest))
    return has_more


def index_the_targets(ctx: Context, index: SearchIndex) -> None:
    while index_a_batch(ctx, index):
        pass


def index_other_files(ctx: Context, index: SearchIndex, most: int | None = None) -> bool:
    """True if more than `most` of them have changed."""
    known, files = index.stamps(watched=False), open_files(ctx)
    stamps = {path: _stamp_of(file) for path, file in files.items()}
    stale = [path for path, stamp in stamps.items() if known.get(path) != stamp]
    if stale or known.keys() - files.keys():
        ctx.credentials.reload()
        with index.database.transaction():
            for path in known.keys() - files.keys():
                index.remove(Source(False, path))
            for path in stale[:most]:
                index.put(Source(False, path), stamps[path], _of_a_file(ctx, path, files[path]))
    return most is not None and len(stale) > most


def _stamp_of(file: os.DirEntry[str]) -> str:
    """A file that has only just been written could change again under the same stamp."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return ""
    is_young = abs(time.time() - status.st_mtime) < COARSEST_CLOCK
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{is_young and time.time()}"


def _of_a_file(ctx: Context, path: str, file: os.DirEntry[str]) -> list[Passage]:
    with skipping(path):
        if note := load_unless_secret(ctx, path, file):
            is_a_page = path.startswith(f"{ctx.config.space}/{ctx.layout.pages_folder}/")
            text = (
                typed_into(note.decoded.text) if is_a_page else f"{note.body}\n\n{note.header.raw.strip('-')}"
            )
            if text or not is_a_page:  # the rest of a page is found in its card and its log
                return list(
                    _cut(ctx, Passage(PassageKind.NOTE, title_of(ctx, path, note), text, _tags(note)))
                )
    return []


def _index_note(ctx: Context, index: SearchIndex, path: str) -> None:
    source, row = Source(True, path), ctx.journal.index.get(path)
    known = index.stamp(source)
    if row is None or not is_searched(row):
        if known is not None:
            index.remove(source)
        return
    card = ctx.journal.index.get(card_of(path)) if row.role is Role.LOG else None
    questions = ctx.journal.decisions.answered_in(path) if row.role is Role.NOTE else []
    title = card.title if card else row.title
    if (stamp := f"{row.version} {row.role} {len(questions)} {title}") == known:
        return
    with skipping(path):
        elsewhere = (each for each in questions if each.path != path)
        asked = [text for each in elsewhere for text in (each.title, each.excerpt) if text not in title]
        kind = PassageKind.RECORD if row.target is Target.RECORDS else PassageKind.NOTE
        heading = Passage(PassageKind.DECISION if questions else kind, title, "\n".join(asked))
        index.put(source, stamp, list(_of_a_note(ctx, row, heading)))
    if known is not None and row.role is Role.CARD:
        _index_note(ctx, index, log_of(path))  # which goes by its title


def is_searched(row: NoteRow) -> bool:
    """The card of a review that we have asked for only repeats its task."""
    facts = row.facts
    is_a_repeat = facts.duplicate or facts.blank or bool(facts.card.submission)
    return not (facts.secret or row.target is Target.CREDENTIALS or is_a_repeat)


def _of_a_note(ctx: Context, row: NoteRow, heading: Passage) -> Iterator[Passage]:
    """`heading` has its kind, its title and any text that follows its own."""
    if row.role is Role.ATTACHMENT:
        yield heading._replace(kind=PassageKind.NOTE)
        return
    note = load_note(ctx, row)
    text = note.body
    if row.role is Role.LOG:
        text = _OUR_LINES.sub("", text)
        yield from _reasons_in(ctx, row, note, heading.title)
    elif row.role is Role.CARD and row.target is Target.REVIEWS:
        text = _FENCED.sub("", text)  # its pins and its diff
    text = f"{without_markers(text)}\n\n{heading.text}".strip()
    yield from _cut(ctx, heading._replace(text=text, keywords=f"{row.facts.card.id} {_tags(note)}".strip()))


def _reasons_in(ctx: Context, row: NoteRow, log: Note, title: str) -> Iterator[Passage]:
    """For which the person has accepted, rejected or cancelled."""
    if USER in ctx.journal.entries.authors(row.path):
        silent = ("", *(say(language, "note.no_reason") for language in LANGUAGES))
        for entry in log.entries.all():
            if entry.by == USER and entry.kind in RULINGS and entry.text not in silent:
                yield from _cut(ctx, Passage(PassageKind.DECISION, title, entry.text))


def _tags(note: Note) -> str:
    return printable(" ".join([*note.header.items("tags"), *note.header.items("aliases")])[:500])


def _cut(ctx: Context, whole: Passage) -> Iterator[Passage]:
    """No value of the credentials is stored. Whatever else looks secret is masked when it is shown."""
    credentials = ctx.credentials
    keywords = credentials.without_values(whole.keywords)
    readable = _BEHIND_A_LABEL.sub("[[", printable(whole.text))
    for text in passages_of(credentials.without_values(mask_keys(readable))):
        yield whole._replace(text=text, keywords=keywords)
