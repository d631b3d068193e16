"""Bringing the index up to date, with the journal's changes and with the files that no scan reads."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import RULINGS
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.entries.parser import Entries
from vaultcollab.format.names import USER
from vaultcollab.format.notes.header import split_unparsed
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
from vaultcollab.store.journal.note_changes import SearchedNote
from vaultcollab.store.journal.search_index import (
    Document,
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
_TAGS = regex(r"(?m)^(?:tags|aliases):(.*(?:\n[ -] .*)*)")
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
    standing, feed = ctx.journal.scan_state.get(), ctx.journal.note_changes
    if not standing.scanned or index.position() == (standing.began_at, feed.latest()):
        return False
    ctx.credentials.reload()
    with index.database.transaction():
        position, latest = index.position(), feed.latest()
        if position.journal != standing.began_at or position.seq > latest:
            position = Position(standing.began_at, 0)
            _index_notes(
                ctx, index, [path for path in index.stamps(watched=True) if not ctx.journal.index.has(path)]
            )
        changes = feed.after(position.seq, BATCH)
        _index_notes(ctx, index, [change.path for change in changes])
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
                passages = _of_a_file(ctx, path, files[path])
                index.put([Document(Source(False, path), stamps[path], passages, is_known=True)])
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
                whole = Passage(PassageKind.NOTE, title_of(ctx, path, note), text, _tags(note.header.raw))
                return list(_cut(ctx, whole))
    return []


def _index_notes(ctx: Context, index: SearchIndex, paths: Sequence[str]) -> None:
    known, notes = index.stamps_of(paths), ctx.journal.note_changes.searched(paths)
    for path in known.keys() - {note.path for note in notes}:
        index.remove(Source(True, path))
    documents = []
    for note in (_with_its_tasks_title(ctx, note) for note in notes):
        if (stamp := f"{note.version} {note.role} {note.answers} {note.title}") != known.get(note.path):
            with skipping(note.path):
                passages = list(_of_a_note(ctx, note))
                documents.append(Document(Source(True, note.path), stamp, passages, note.path in known))
    index.put(documents)
    if logs := [log_of(note.path) for note in notes if note.role is Role.CARD and note.path in known]:
        _index_notes(ctx, index, logs)  # which go by their titles


def _with_its_tasks_title(ctx: Context, note: SearchedNote) -> SearchedNote:
    card = ctx.journal.index.get(card_of(note.path)) if note.role is Role.LOG else None
    return note._replace(title=card.title) if card else note


def _of_a_note(ctx: Context, note: SearchedNote) -> Iterator[Passage]:
    if note.role is Role.ATTACHMENT:
        yield Passage(PassageKind.NOTE, note.title, "")
        return
    header, text = split_unparsed(_content_of(ctx, note))
    kind = PassageKind.RECORD if note.target is Target.RECORDS else PassageKind.NOTE
    if note.role is Role.LOG:
        yield from _reasons_in(ctx, note, text)
        text = _OUR_LINES.sub("", text)
    elif note.role is Role.CARD and note.target is Target.REVIEWS:
        text = _FENCED.sub("", text)  # its pins and its diff
    elif note.answers:
        kind, text = PassageKind.DECISION, "\n".join([text, *_questions_answered_in(ctx, note)])
    keywords = f"{note.task} {_tags(header)}".strip()
    yield from _cut(ctx, Passage(kind, note.title, without_markers(text).strip(), keywords))


def _content_of(ctx: Context, note: SearchedNote) -> str:
    """The journal nearly always has it, which saves parsing it again."""
    if (content := ctx.journal.versions.get(note.path, note.version)) is not None:
        return content
    return load_note(ctx, row).content if (row := ctx.journal.index.get(note.path)) else ""


def _questions_answered_in(ctx: Context, note: SearchedNote) -> list[str]:
    elsewhere = (each for each in ctx.journal.decisions.answered_in(note.path) if each.path != note.path)
    return [text for each in elsewhere for text in (each.title, each.excerpt) if text not in note.title]


def _reasons_in(ctx: Context, log: SearchedNote, text: str) -> Iterator[Passage]:
    """For which the person has accepted, rejected or cancelled."""
    if USER in ctx.journal.entries.authors(log.path):
        silent = ("", *(say(language, "note.no_reason") for language in LANGUAGES))
        for entry in Entries(text.split("\n")).all():
            if entry.by == USER and entry.kind in RULINGS and entry.text not in silent:
                yield from _cut(ctx, Passage(PassageKind.DECISION, log.title, entry.text))


def _tags(header: str) -> str:
    return " ".join(_TAGS.findall(header))[:500]


def _cut(ctx: Context, whole: Passage) -> Iterator[Passage]:
    """No value of the credentials is stored. Whatever else looks secret is masked when it is shown."""
    credentials = ctx.credentials
    keywords = credentials.without_values(whole.keywords)
    readable = _BEHIND_A_LABEL.sub("[[", printable(whole.text))
    for text in passages_of(credentials.without_values(mask_keys(readable))):
        yield whole._replace(text=text, keywords=keywords)
