"""Which entries a note has gained and lost. History only grows: what a log or the board loses, it is owed."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.parser import Entries, as_last_seen
from vaultcollab.format.notes.note import Note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import stamp_of
from vaultcollab.store.vault.layout import RETIRED_LOG, Role, card_of, original_of

_OVERRULING = {EntryKind.DECLINED, EntryKind.CANCELLED, EntryKind.REOPENED, EntryKind.ROUND}
_WITH_ITS_VERDICT = 0.001  # a tick has the time of its verdict, give or take the rounding


class Gained(NamedTuple):
    unheard: list[Entry]  # those that no note has shown before, as a conflict copy repeats its original's
    unreadable: bool  # it has a marker that cannot be read


def keeps_history(role: Role, target: Target) -> bool:
    """Entries in any other note are someone's copies, and theirs to delete."""
    return role is Role.LOG or target in (Target.BOARD, Target.LETTERS)


def store_entries(ctx: Context, path: str, note: Note, before: NoteRow | None, *, keep: bool) -> Gained:
    table, now = ctx.journal.entries, ctx.clock()
    known = table.present(path)
    arrived, digests = note.entries.apart_from(known), note.entries.digests
    entries = [found.entry for found in arrived.values()]
    table.add(path, arrived)
    lost = {known[digest] for digest in known.keys() - digests} - {entry.id for entry in entries}
    if lost and keep and before:
        _remember_last_text(ctx, path, before)
    if lost and keep and original_of(path) != path:
        table.owe_to(original_of(path), path)
    (table.mark_vanished if keep and original_of(path) == path else table.forget)(path, lost)

    known_ids = set(known.values())
    unheard = [e for e in entries if ctx.journal.events.first_time(e.id, now) and e.id not in known_ids]
    if before and before.outdated:  # journal 1 knew only a note's latest posts
        start = next((number for number, entry in enumerate(entries) if entry.id in known_ids), 0)
        older = {entry.id for entry in entries[:start]}
        unheard = [entry for entry in unheard if entry.id not in older]
    if any(not entry.machine for entry in unheard):
        log = table.of(original_of(path))
        if idle := [entry for entry in unheard if is_idle_tick(entry, log)]:
            unheard = [entry for entry in unheard if entry not in idle]
            if before:
                ctx.alert("idle_tick", path)
    return Gained(unheard, unreadable=bool(digests - known.keys() - arrived.keys()))


def _remember_last_text(ctx: Context, path: str, last_seen: NoteRow) -> None:
    """Before entries are written again: a secret that was taken out of one must stay out."""
    table, text = ctx.journal.entries, ctx.journal.versions.get(last_seen.path, last_seen.version)
    blocks = table.blocks(path) if text else {}
    for found in Entries((text or "").split("\n")).each_written():
        if (first := blocks.get(found.entry.id)) and first != found.block:
            table.set_block(path, found.entry.id, as_last_seen(first, found.block))


def is_idle_tick(entry: Entry, log: Sequence[Entry]) -> bool:
    """A box that was ticked under a verdict which had been refused or set aside. Pure."""
    if entry.machine or entry.kind not in (EntryKind.SIGNED, EntryKind.DECLINED):
        return False
    overruling = _OVERRULING - {entry.kind}
    return any(other.kind in overruling and other.at >= entry.at - _WITH_ITS_VERDICT for other in log)


def follow_deletion(ctx: Context, row: NoteRow) -> None:
    """A copy's entries go to its original, and a log is owed its own for as long as its card is there."""
    index, table = ctx.journal.index, ctx.journal.entries
    if not keeps_history(row.role, row.target):
        return
    _remember_last_text(ctx, row.path, row)
    if row.original != row.path:
        table.owe_to(row.original, row.path)
        table.forget_all(row.path)
    elif row.role is Role.LOG and (card := index.get(card_of(row.path))):
        stamp = stamp_of(ctx.root / card.spelling)
        if stamp and stamp != card.stamp and not card.facts.card.id and table.has_ended(row.path):
            table.forget_all(row.path)  # both were deleted, and the card was typed again
        elif stamp:
            table.mark_all(row.path, present=False)


def follow_move(ctx: Context, source: NoteRow, path: str) -> None:
    """A log that is renamed while its card stays must not take the task's history along."""
    if source.role is not Role.LOG or path.endswith(RETIRED_LOG):
        return
    card = ctx.journal.index.get(card_of(source.path))
    if card and stamp_of(ctx.root / card.spelling) == card.stamp:
        _remember_last_text(ctx, path, source)
        ctx.journal.entries.owe_to(source.original, path)
