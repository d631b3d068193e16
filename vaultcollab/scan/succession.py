"""A note that goes on under another path or fingerprint, and a card whose name is used again.

The scan only takes note of where a card went; `tasks.renames` moves its log.
"""

from vaultcollab.context import Context
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.reading import TypedRow
from vaultcollab.journal.tasks import RETIRED
from vaultcollab.notes.note import Note
from vaultcollab.scan.large import MOVE_TAKES
from vaultcollab.vault.files import parse_stamp
from vaultcollab.vault.layout import Role, log_of


def follow_move(ctx: Context, source: NoteRow, path: str) -> NoteRow:
    """The ledger knows notes by their paths, so what it said of this one must be said again."""
    journal = ctx.journal
    journal.index.move(source, path)
    journal.reading.repeat_typed(path)
    if not source.takes_footer:
        _restate_receipts(ctx, path, source.version)
    if source.role is Role.CARD:
        journal.renames.add(source.path, path)
    return source


def follow_new_reading(ctx: Context, row: NoteRow, version: str) -> NoteRow:
    """The same bytes, to which an earlier release gave another fingerprint: nothing has changed."""
    ctx.journal.reading.rename_version(row.path, row.version, version)
    _restate_receipts(ctx, row.path, version)
    return row._replace(version=version)


def _restate_receipts(ctx: Context, path: str, version: str) -> None:
    reading = ctx.journal.reading
    for agent in reading.readers(path, version):
        reading.put_typed(TypedRow(path, agent, f"moved/{version}", version, ctx.clock()), in_ledger=False)


def follow_arrival(ctx: Context, tombstone: NoteRow | None, card: NoteRow, note: Note) -> None:
    """For a card that has appeared, and is no plain move."""
    journal = ctx.journal
    log = journal.index.get(log_of(card.path))
    if tombstone and tombstone.gone_at and log and log.seen_at <= tombstone.gone_at:
        # Some editors and sync tools save by deleting and creating.
        if tombstone.version != card.version and ctx.clock() - tombstone.gone_at >= ctx.config.still_after:
            journal.renames.add(card.path, RETIRED)
        return
    # Renamed and edited between two scans. An inode alone proves nothing, as they are reused.
    inode = parse_stamp(card.stamp).inode
    for gone in journal.index.gone_since(ctx.clock() - MOVE_TAKES):
        if gone.role is Role.CARD and gone.path != card.path and parse_stamp(gone.stamp).inode == inode:
            lines = set(filter(None, (journal.versions.get(gone.path, gone.version) or "").split("\n")))
            if lines and len(lines.intersection(note.content.split("\n"))) >= 0.8 * len(lines):
                journal.renames.add(gone.path, card.path)
