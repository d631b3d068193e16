"""Notes that are no longer in a target, though nobody deleted them."""

import os
from collections.abc import Iterable

from vaultcollab.format.notes.faults import Fault
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import parse_stamp, stamp_of
from vaultcollab.store.vault.layout import is_ignored
from vaultcollab.store.vault.listing import key_of


def find_unwatched(ctx: Context, gone: Iterable[NoteRow]) -> set[str]:
    """The paths of those that are still in the space. Where that looks like a slip, it is reported."""
    unwatched, places = set(), set()
    for row in gone:
        if ctx.layout.ignores(row.path):
            unwatched.add(row.path)
        elif place := _left_behind_in(ctx, row):
            unwatched.add(row.path)
            places.add(place)
    untold = [place for place in sorted(places) if Fault.LEFT_BEHIND not in ctx.journal.problems.at(place)]
    for place in untold:
        ctx.journal.problems.add(place, Fault.LEFT_BEHIND, ctx.clock())
    if untold:
        ctx.alert("left_behind", names=", ".join(untold))
    return unwatched


def _left_behind_in(ctx: Context, row: NoteRow) -> str | None:
    """Its target has another name now: in the configuration, or on the disk."""
    layout = ctx.layout
    if layout.place(row.path) is None:
        return row.path.partition("/")[0] if (ctx.root / row.spelling).exists() else None
    target = layout.folder_of(row.path) or row.path
    if row.facts.secret or row.original != row.path or os.path.lexists(ctx.root / target):
        return None
    parent, inner = (ctx.root / target).parent, row.spelling[len(target) :].lstrip("/")
    own = parse_stamp(row.stamp)
    for name in os.listdir(parent) if parent.is_dir() else []:
        place = key_of((parent / name).relative_to(ctx.root).as_posix())
        is_watched = is_ignored(name) or place in layout.folders or layout.place(place)
        if not is_watched and (stamp := stamp_of(parent / name / inner)):
            found = parse_stamp(stamp)
            if inner or (found.size, found.modified_ns) == (own.size, own.modified_ns):
                return place
    return None
