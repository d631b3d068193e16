"""The notes of the rest of the vault, for when something has gone from the targets."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from vaultcollab.format.text import printable
from vaultcollab.store.context import Context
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
