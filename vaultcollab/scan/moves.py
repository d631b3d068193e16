"""Which earlier note a file is, when it has another path or fingerprint, or a name that was used before.

A file system does not say that something has moved, so these are guesses. Each keeps a note read, or a task
under its id. The pure functions choose, and the `follow_` functions put that into the journal. The scan only
takes note of where a card went; `tasks.log_moves` moves its log.
"""

from collections.abc import Collection, Sequence

from vaultcollab.format.ledger import Renamed
from vaultcollab.format.notes.difference import says_the_same
from vaultcollab.format.notes.note import Note
from vaultcollab.scan import entries, ledgers
from vaultcollab.scan.large_files import MOVE_TAKES
from vaultcollab.scan.receipts import MOVED, REFORMATTED
from vaultcollab.store.context import Context
from vaultcollab.store.journal.departures import RETIRED
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.reading import TypedRow
from vaultcollab.store.ledger import record_typed
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import Role, log_of, original_of

_MOST = 0.8


def moved_from(
    path: str, before: NoteRow | None, twins: Sequence[NoteRow], *, still_leaving: bool, scan_began: float
) -> NoteRow | None:
    """The note that has just gone elsewhere, if the file is that one."""
    if original_of(path) != path or any(twin.path == path for twin in twins):
        return None
    if before and still_leaving:
        return None  # saved over a note that had only just gone: an edit of that one
    recent = [twin for twin in twins if twin.facts.unwatched or (twin.gone_at or 0) > scan_began - MOVE_TAKES]
    recent.sort(key=lambda twin: twin.path.rpartition("/")[2] != path.rpartition("/")[2])
    return next((twin for twin in recent if twin.original == twin.path), None)


def is_the_same_task(gone: NoteRow, card: NoteRow, now: float) -> bool:
    """Of two cards that state the same id. The later one may be a copy that served as a template."""
    if not gone.gone_at:
        return False
    return gone.version == card.version or card.facts.card.id in card.path or now - gone.gone_at < MOVE_TAKES


def is_back(tombstone: NoteRow, card: NoteRow, *, had_ended: bool, now: float, still_after: float) -> bool:
    """The same typed card, as opposed to another that was typed under its name."""
    if now - (tombstone.gone_at or 0) < still_after:
        return True  # some editors and sync tools save by deleting and creating
    untouched = parse_stamp(tombstone.stamp).modified_ns == parse_stamp(card.stamp).modified_ns
    return tombstone.version == card.version and (untouched or not had_ended)


def is_the_same_file(gone: NoteRow, card: NoteRow) -> bool:
    same_inode = parse_stamp(gone.stamp).inode == parse_stamp(card.stamp).inode
    return same_inode and gone.role is Role.CARD and gone.path != card.path


def keeps_most_lines(earlier: str, note: Note) -> bool:
    lines = set(filter(None, earlier.split("\n")))
    return bool(lines) and len(lines.intersection(note.content.split("\n"))) >= _MOST * len(lines)


def follow_move(ctx: Context, source: NoteRow, path: str) -> NoteRow:
    """The ledger knows notes by their paths, so what it said of this one must be said again."""
    journal = ctx.journal
    journal.index.move(source, path)
    entries.follow_move(ctx, source, path)
    journal.decisions.move(source.path, path)
    for typed in journal.reading.typed_in(path):
        record_typed(ctx, typed)
    footers = source.facts.receipts if source.takes_footer else ()
    signed = {receipt.agent for receipt in footers if receipt.version in ("", source.version)}
    _restate_receipts(ctx, path, source.version, but=signed)
    if source.role is Role.CARD and source.facts.card.id:
        journal.renames.add(source.path, path)  # its id says as much
    elif source.role is Role.CARD:
        ledgers.record(ctx, Renamed(source.path, path))
    return source


def follow_new_reading(ctx: Context, row: NoteRow, version: str) -> NoteRow:
    """The same bytes, to which an earlier release gave another fingerprint: nothing has changed."""
    ctx.journal.reading.rename_version(row.path, row.version, version)
    for typed in ctx.journal.reading.typed_in(row.path):
        if typed.version == version:
            record_typed(ctx, typed)
    _restate_receipts(ctx, row.path, version)
    return row._replace(version=version)


def _restate_receipts(ctx: Context, path: str, version: str, but: Collection[str] = ()) -> None:
    reading = ctx.journal.reading
    for agent in set(reading.readers(path, version)).difference(but):
        record_typed(ctx, TypedRow(path, agent, f"{MOVED}{version}", version, ctx.clock()))


def follow_reformatting(ctx: Context, card: NoteRow, note: Note) -> None:
    """A typed footer has closed the card, and a formatter must not open it again."""
    reading, earlier = ctx.journal.reading, ctx.journal.versions.get(card.path, card.version)
    if note.version != card.version and earlier is not None and says_the_same(earlier, note.content):
        for agent in {typed.agent for typed in reading.typed_in(card.path) if typed.version == card.version}:
            typed = TypedRow(card.path, agent, f"{REFORMATTED}{note.version}", note.version, ctx.clock())
            record_typed(ctx, typed)
            reading.add_receipt(card.path, agent, note.version)


def follow_arrival(ctx: Context, tombstone: NoteRow | None, card: NoteRow, note: Note) -> None:
    """For a card that has appeared, and is no plain move."""
    journal, log, now = ctx.journal, log_of(card.path), ctx.clock()
    if task_id := card.facts.card.id:
        for gone in journal.index.cards_with_id(task_id):
            if is_the_same_task(gone, card, now):
                journal.renames.add(gone.path, card.path)  # its id says as much
    elif tombstone is None or not is_back(
        tombstone, card, had_ended=journal.entries.has_ended(log), now=now, still_after=ctx.config.still_after
    ):
        _begin_anew(ctx, tombstone, card)
        _find_renamed(ctx, card, note)
    if not journal.index.has(log):
        journal.entries.mark_all(log, present=False)


def _begin_anew(ctx: Context, tombstone: NoteRow | None, card: NoteRow) -> None:
    journal, log = ctx.journal, ctx.journal.index.get(log_of(card.path))
    if tombstone and tombstone.gone_at and log and log.seen_at <= tombstone.gone_at:
        journal.renames.add(card.path, RETIRED)
    elif (ctx.root / log_of(card.spelling)).exists():
        return  # it came with its log
    else:
        journal.entries.forget_all(log_of(card.path))
    if tombstone and tombstone.version == card.version and not card.facts.receipts:
        journal.reading.forget(card.path)


def _find_renamed(ctx: Context, card: NoteRow, note: Note) -> None:
    """Renamed and edited between two scans. An inode alone proves nothing, as they are reused."""
    index, versions = ctx.journal.index, ctx.journal.versions
    for gone in index.gone_since(ctx.clock() - MOVE_TAKES):
        if is_the_same_file(gone, card) and keeps_most_lines(
            versions.get(gone.path, gone.version) or "", note
        ):
            ledgers.record(ctx, Renamed(gone.path, card.path))
