"""Notes outside the targets: searching the rest of the vault, and those that left a target undeleted."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.text import printable
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import parse_stamp, stamp_of
from vaultcollab.store.vault.layout import MAX_DEPTH, is_ignored, is_markdown
from vaultcollab.store.vault.listing import key_of

logger = logging.getLogger(__name__)


def path_in_vault(ctx: Context, file: Path) -> str:
    return printable(file.relative_to(ctx.config.vault).as_posix())


def path_in_space(ctx: Context, in_vault: str) -> str:
    return key_of(in_vault).removeprefix(f"{ctx.config.space}/")


def unwatched_notes(ctx: Context, written_since: float, *, or_inode: int | None = None) -> Iterator[Path]:
    """Those that the index lacks, and that were written or renamed since."""
    for file in _notes_under(ctx, ctx.config.vault):
        if stamp := stamp_of(file):
            found = parse_stamp(stamp)
            is_recent = max(found.modified_ns, found.changed_ns) / 1e9 >= written_since
            if (is_recent or found.inode == or_inode) and not is_indexed(ctx, file):
                yield file


def is_indexed(ctx: Context, file: Path) -> bool:
    return ctx.journal.index.has(path_in_space(ctx, path_in_vault(ctx, file)))


def _notes_under(ctx: Context, folder: Path, depth: int = 0) -> Iterator[Path]:
    try:
        with os.scandir(folder) as entries:
            listed = [entry for entry in entries if not is_ignored(entry.name)]
    except OSError as error:
        logger.warning("%s", ctx.say("cli.not_searched", path=folder, reason=error.strerror))
        return
    for entry in listed:
        if entry.is_dir(follow_symlinks=False) and depth < MAX_DEPTH:
            yield from _notes_under(ctx, Path(entry.path), depth + 1)
        elif is_markdown(entry.name):
            yield Path(entry.path)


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
