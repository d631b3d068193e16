"""The edits: a new note, a post, an addition, an entry in a log, entries that vanished, and a footer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Template

from vaultcollab.errors import RefusedError
from vaultcollab.format.encoding import Decoded, decode
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.fences import find_code
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.footer import FooterEdit, belongs_to_plugin, blank_line_after, plan_footer
from vaultcollab.format.notes.header import STYLE, STYLE_KEY, split_header, with_header
from vaultcollab.format.notes.note import Note, parse_note
from vaultcollab.format.notes.receipt import receipt_line
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.starters import is_an_empty_starter
from vaultcollab.store.vault.files import MAX_NOTE_BYTES
from vaultcollab.store.vault.listing import key_of
from vaultcollab.store.vault.writes import create_file, create_folder, is_read_only, open_note
from vaultcollab.writer.writes import Written

_ROOM_FOR_FOOTERS = 4096
_ROOM_FOR_STATUS = 4 * 1024 * 1024  # past the limit for notes, a log's entries would not be read


@dataclass(frozen=True)
class NewNote:
    """With companions, it is in a new folder whose files all appear at once."""

    spelling: str
    text: str
    author: str
    companions: Mapping[str, str] = field(default_factory=dict)  # text by file name
    entry = None

    @property
    def slot(self) -> str:
        return "card" if self.companions else "note"

    def perform(self, ctx: Context) -> Written:
        footer = _own_footer(ctx, self.text.encode(), self.author)
        folder, _, name = self.spelling.rpartition("/")
        files = {name: self.text + (footer or b"").decode(), **self.companions}
        if self.companions and not create_folder(ctx.file(folder), files):
            raise RefusedError("exists", path=folder)
        if not self.companions and not create_file(ctx.file(self.spelling), files[name]):
            raise RefusedError("exists", path=self.spelling)
        written = {f"{folder}/{name}": text.encode() for name, text in files.items()}
        return Written(written, self.author if footer is None else "")


@dataclass(frozen=True)
class Post:
    """An addition to a letter or the board, which must be as the index has it."""

    spelling: str
    entry: Entry
    markdown: str
    opening: str  # of the note, if it does not exist yet
    slot = "post"

    def perform(self, ctx: Context) -> Written | None:
        author, reading = self.entry.by, ctx.journal.reading
        file = ctx.file(self.spelling)
        if create_file(file, text := self.opening + self.markdown):
            return Written({self.spelling: text.encode()}, author)
        if (row := ctx.journal.index.get(key_of(self.spelling))) is None:
            return None
        # The author's receipt goes along only if it had read all that was there.
        had_read = author in reading.readers(row.path, row.version) or is_an_empty_starter(ctx.config, row)
        with open_note(file) as note:
            if note.stamp != row.stamp:
                return None
            addition = _for_a_note(note.data, self.markdown, row.path)
            footer = _own_footer(ctx, note.data + addition, author) if had_read else b""
            note.append(addition := addition + (footer or b""))
        if had_read:
            reading.set_last_read(row.path, author, None)
        return Written({self.spelling: note.data + addition}, author if footer is None else "")


@dataclass(frozen=True)
class Addition:
    """More for the end of a note or a card, unless that has it already."""

    spelling: str
    markdown: str
    entry = None
    slot = ""

    def perform(self, ctx: Context) -> Written | None:
        with open_note(ctx.file(self.spelling)) as note:
            if self.markdown.strip() in decode(note.data).text:
                return None
            note.append(addition := _for_a_note(note.data, self.markdown, key_of(self.spelling)))
        return Written({self.spelling: note.data + addition})


@dataclass(frozen=True)
class LogEntry:
    """It does not wait for stillness, since a claim cannot."""

    spelling: str
    entry: Entry
    markdown: str
    opening: str  # of the log, if it does not exist yet
    is_repeatable: bool = False  # its id follows from what it records, so a second one adds nothing

    @property
    def slot(self) -> str:
        return "" if self.is_repeatable else self.entry.kind

    def perform(self, ctx: Context) -> Written:
        author, path, file = self.entry.by, key_of(self.spelling), ctx.file(self.spelling)
        row = ctx.journal.index.get(path)
        had_read = not row or row.facts.blank or author in ctx.journal.reading.readers(path, row.version)
        if create_file(file, text := self.opening + self.markdown):
            data = text.encode()
        else:
            reserve = _ROOM_FOR_STATUS if self.entry.kind.traits.bulky else 0
            with open_note(file) as log:
                log.append(addition := _for_a_log(log.data, self.markdown, path, reserve))
            data = log.data + addition
            had_read &= row is None or row.stamp == log.stamp
        reads_it = had_read and author in ctx.config.agents and not self.entry.kind.traits.by_clock
        return Written({self.spelling: data}, author if reads_it else "")


@dataclass(frozen=True)
class Restoration:
    """Entries that vanished, at the end of their note, which must be as the index has it."""

    spelling: str
    markdown: str
    opening: str  # of a log that was deleted
    is_log: bool
    entry = None
    slot = ""

    def perform(self, ctx: Context) -> Written | None:
        row, file = ctx.journal.index.get(key_of(self.spelling)), ctx.file(self.spelling)
        if row is None:
            created = create_file(file, text := self.opening + self.markdown)
            return Written({self.spelling: text.encode()}, is_news=False) if created else None
        with open_note(file) as note:
            if note.stamp != row.stamp:
                return None
            encode = _for_a_log if self.is_log else _for_a_note
            note.append(addition := encode(note.data, self.markdown, row.path))
        return Written({self.spelling: note.data + addition}, is_news=False)


@dataclass(frozen=True)
class ClosedBoxes:
    """The note's text with signs in the place of its boxes, and any words for its end. It is no news."""

    spelling: str
    before: bytes
    after: bytes  # of the same length
    markdown: str = ""
    entry = None
    slot = ""

    def perform(self, ctx: Context) -> Written | None:
        differing = [
            at for at, (old, new) in enumerate(zip(self.before, self.after, strict=True)) if old != new
        ]
        start, end = (differing[0], differing[-1] + 1) if differing else (0, 0)
        with open_note(ctx.file(self.spelling)) as note:
            addition = _for_a_note(self.after, self.markdown, key_of(self.spelling)) if self.markdown else b""
            if note.data != self.before or (differing and not note.overwrite(start, self.after[start:end])):
                return None
            if addition:
                note.append(addition)
        return Written({self.spelling: self.after + addition}, is_news=False)


@dataclass(frozen=True)
class Footer:
    """An agent's receipt for that version of a note, which must be as the index has it."""

    spelling: str
    agent: str
    version: str
    entry = None
    slot = ""

    def perform(self, ctx: Context) -> Written | None:
        row = ctx.journal.index.get(key_of(self.spelling))
        if row is None or self.agent in ctx.journal.reading.readers(row.path, self.version):
            return None
        if is_read_only(file := ctx.file(self.spelling)):
            return None
        with open_note(file) as opened:
            note = parse_note(opened.data)
            if (opened.stamp, note.version) != (row.stamp, self.version):
                return None
            edit = _footer_for(ctx, note, self.agent)
            if edit is None or len(note.data) + len(edit.appended) > MAX_NOTE_BYTES:
                return None
            if edit.overwrite and opened.overwrite(*edit.overwrite):
                offset, line = edit.overwrite
                return Written({self.spelling: note.data[:offset] + line + note.data[offset + len(line) :]})
            opened.append(edit.appended)
            return Written({self.spelling: note.data + edit.appended})


def _footer_for(ctx: Context, note: Note, agent: str) -> FooterEdit | None:
    return plan_footer(note, receipt_line(agent, note.version, ctx.clock(), ctx.config.language))


def _own_footer(ctx: Context, data: bytes, author: str) -> bytes | None:
    """The bytes that keep a note from being news to its author; None if it can take no footer."""
    if author == USER:
        return b""
    edit = _footer_for(ctx, parse_note(data), author)
    return edit.appended if edit else None


def _for_a_note(data: bytes, markdown: str, path: str) -> bytes:
    decoded = decode(data)
    header, body = split_header(decoded.text)
    if belongs_to_plugin(header):
        raise RefusedError("plugin_note", note=path)
    fence = find_code(body.split("\n")).open_fence
    addition = _in_its_encoding(
        decoded, (f"\n{fence}\n\n" if fence else blank_line_after(decoded.text)) + markdown, path
    )
    if len(data) + len(addition) > MAX_NOTE_BYTES - _ROOM_FOR_FOOTERS:
        raise RefusedError("note_full", note=path)
    return addition


def _for_a_log(data: bytes, markdown: str, path: str, reserve: int = 0) -> bytes:
    if len(data) + 4 * len(markdown) > MAX_NOTE_BYTES - reserve:
        raise RefusedError("log_full", note=path)
    decoded = decode(data)
    lead = "\n" if decoded.text and not decoded.text.endswith("\n") else ""
    if fence := find_code(decoded.text.split("\n")).open_fence:
        lead += f"{fence}\n"
    return _in_its_encoding(decoded, lead + markdown, path)


def _in_its_encoding(decoded: Decoded, addition: str, path: str) -> bytes:
    data = decoded.encode(addition)
    if data.count(b"?") > addition.count("?") and decoded.encoding == "cp1252":
        raise RefusedError("encoding", note=path)
    return data


def fill(ctx: Context, template: str, **values: str) -> str:
    return Template(locations.template(ctx.config.language, f"cards/{template}")).substitute(values)


def blank_log(ctx: Context, title: str) -> str:
    return with_header({STYLE_KEY: [STYLE]}, fill(ctx, "session.md", title=markup.literal(title))) + "\n"
