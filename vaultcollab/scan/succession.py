"""Which card a typed task's log belongs to, when cards are renamed and their names used again.

The scan only takes note; `tasks.log.follow_renames` moves the logs.
"""

from vaultcollab.context import Context
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.reading import TypedRow
from vaultcollab.notes.note import Note
from vaultcollab.vault.files import inode_of
from vaultcollab.vault.layout import log_of

RETIRED = ""  # as a destination: the card is gone, and another has its name
MOVE_TAKES = 60  # a sync tool moves a note by deleting it and creating it


def note_move(ctx: Context, source: NoteRow, path: str) -> None:
    """The ledger knows notes by their paths, so what it said of this one must be said again."""
    journal, reading = ctx.journal, ctx.journal.reading
    journal.index.move(source.path, path)
    reading.repeat_typed(path)
    for agent in () if source.takes_footer else reading.readers(path, source.version):
        moved = TypedRow(path, agent, f"moved/{source.version}", source.version, ctx.clock())
        reading.put_typed(moved, in_ledger=False)
    if source.role == "card":
        journal.note_rename(source.path, path)


def note_arrival(ctx: Context, tombstone: NoteRow | None, card: NoteRow, note: Note) -> None:
    """For a card that has appeared, and is no plain move."""
    journal = ctx.journal
    log = journal.index.get(log_of(card.path))
    if tombstone and tombstone.gone_at and log and log.seen_at <= tombstone.gone_at:
        # Some editors and sync tools save by deleting and creating.
        if tombstone.version != card.version and ctx.clock() - tombstone.gone_at >= ctx.config.still_after:
            journal.note_rename(card.path, RETIRED)
        return
    # Renamed and edited between two scans. An inode alone proves nothing, as they are reused.
    for gone in journal.index.gone_since(ctx.clock() - MOVE_TAKES):
        if gone.role == "card" and gone.path != card.path and inode_of(gone.stamp) == inode_of(card.stamp):
            lines = set(filter(None, (journal.versions.get(gone.path, gone.version) or "").split("\n")))
            if lines and len(lines.intersection(note.content.split("\n"))) >= 0.8 * len(lines):
                journal.note_rename(gone.path, card.path)
