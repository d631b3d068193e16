"""Reading a note, or what has changed in it since the reader's last receipt."""

from dataclasses import dataclass, field

from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.names import USER
from vaultcollab.format.notes.difference import describe_change
from vaultcollab.format.notes.note import Note, parse_note
from vaultcollab.mail.attachments import files_to_open
from vaultcollab.mail.talk import is_the_persons_own
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import read_content
from vaultcollab.store.vault.layout import Role
from vaultcollab.store.vault.writes import patiently


@dataclass(frozen=True)
class NoteText:
    path: str
    version: str
    text: str
    partial: bool  # `text` is what was appended, or a diff
    title: str
    trace: str
    from_the_persons_chat: bool = False  # it holds their own words
    files: list[str] = field(default_factory=list)  # the whole paths of those that it shows


def load_note(ctx: Context, row: NoteRow) -> Note:
    file = ctx.file(row.spelling)
    return parse_note(patiently(lambda: read_content(file)).data or b"")


def read_note(ctx: Context, row: NoteRow, agent: str, *, full: bool) -> NoteText:
    version, change = row.version, None
    if row.role is Role.ATTACHMENT:
        file = ctx.file(row.spelling)
        text = ctx.say("cli.attachment", file=file, size=file.stat().st_size)
    else:
        note = load_note(ctx, row)
        version, text = note.version, note.decoded.text
        change = None if full else _change_since_receipt(ctx, row.path, agent, note)
    ctx.journal.reading.set_last_read(row.path, agent, version)
    shown = text if change is None else change
    shown = without_markers(shown) if ctx.journal.entries.any_in(row.path) else shown
    is_theirs = row.facts.sender == USER and is_the_persons_own(ctx, row._replace(version=version))
    files = files_to_open(ctx, shown, row.path)
    return NoteText(row.path, version, shown, change is not None, row.title, row.trace, is_theirs, files)


def _change_since_receipt(ctx: Context, path: str, agent: str, note: Note) -> str | None:
    acked = ctx.journal.reading.acked_versions(path, agent)
    if note.version in acked:
        return None
    for version in acked:
        if (old := ctx.journal.versions.get(path, version)) is not None:
            return describe_change(old, note.content)
    return None
