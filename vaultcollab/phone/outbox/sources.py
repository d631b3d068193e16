"""The whole text behind a push, of which that shows only the beginning, and the files in it."""

from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.kinds.question_search import PROMPTS
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.names import USER
from vaultcollab.format.notes.sketch import is_box
from vaultcollab.mail.attachments import files_shown_in
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import Asked, ChangeKind, FileChange, NewEntry
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import Role

_ABOUT_A_TEXT = (DecisionKind.QUESTION, DecisionKind.ACCEPT, DecisionKind.SIGNOFF)


def may_be_shown(note: NoteRow) -> bool:
    return not (note.facts.secret or note.target is Target.CREDENTIALS or note.role is Role.ATTACHMENT)


def source_of(ctx: Context, event: EventRow) -> str:
    """In Markdown, and not yet masked. Empty if it tells of no one text."""
    if (note := ctx.journal.index.get(event.path)) is None or not may_be_shown(note):
        return ""
    match what := event.what:
        case Asked(cause=Cause.NOTE, is_over=False) | FileChange(kind=ChangeKind.NEW | ChangeKind.EDITED):
            return "" if note.role is Role.LOG else own_text(ctx, note)
        case Asked(is_over=False) if kind_of(what).asks in _ABOUT_A_TEXT:
            return text_of_entry(ctx, note, what.part)
        case NewEntry():
            return text_of_entry(ctx, note, what.entry)
    return ""


def own_text(ctx: Context, note: NoteRow) -> str:
    """Without a question's boxes and a review's pins."""
    body = load_note(ctx, note).body
    if note.target is Target.REVIEWS and note.role is Role.CARD and not note.facts.card.heads_a_meeting:
        body = body.rpartition("\n## ")[0]
    has_boxes = USER in note.facts.to and not note.facts.is_a_reply
    return "\n".join(
        line for line in body.split("\n") if not (line in PROMPTS or (has_boxes and is_box(line)))
    )


def text_of_entry(ctx: Context, note: NoteRow, entry: str) -> str:
    found = load_note(ctx, note).entries.find(entry) if entry else None
    return found.entry.text if found else ""


def files_for_the_person(ctx: Context, event: EventRow) -> list[str]:
    """Those of a question, a result, or an agent's note that is not just for its colleagues."""
    note = ctx.journal.index.get(event.path)
    match what := event.what:
        case Asked():
            is_for_them = not what.again
        case NewEntry(kind=EntryKind.SUBMITTED):
            is_for_them = not what.project  # which comes with its decision
        case NewEntry(kind=EntryKind.DELIVERED):
            is_for_them = True
        case NewEntry(kind=EntryKind.POST):
            is_for_them = event.target is Target.BOARD and event.actor != USER
        case FileChange(kind=ChangeKind.NEW, role=Role.NOTE) if note and event.actor not in ("", USER):
            is_for_them = note.facts.for_everyone or USER in note.facts.to
        case _:
            is_for_them = False
    return files_shown_in(ctx, source_of(ctx, event), event.path) if is_for_them else []
