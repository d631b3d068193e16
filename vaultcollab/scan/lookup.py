"""From what someone typed to a note of the space."""

import os
import re
from pathlib import Path

from vaultcollab.errors import UsageError, VaultcollabError
from vaultcollab.format.names import comparable
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.reading import UnreadRow
from vaultcollab.store.vault.files import confined
from vaultcollab.store.vault.layout import CARD_FILE, name_of
from vaultcollab.store.vault.listing import key_of
from vaultcollab.words import did_you_mean

_LONGEST_NAME = 4096


def as_path(ctx: Context, name: str) -> str:
    if link := re.fullmatch(r"!?\[\[([^|#\]]*+)[^\]]*+\]\]", name.strip()):
        name = link[1]
    if os.path.isabs(name):
        folder = Path(os.path.realpath(os.path.dirname(name)))
        if folder.is_relative_to(root := os.path.realpath(ctx.root)):
            name = (folder.relative_to(root) / os.path.basename(name)).as_posix()
    return key_of(name.strip()).replace("\\", "/").removeprefix("./")


def find_paths(ctx: Context, name: str) -> list[str]:
    """By path, absolute path, wikilink, name or task id. Only what a scan has listed is found."""
    wanted = as_path(ctx, name)
    spellings = [wanted, wanted.removeprefix(ctx.config.space + "/")]
    spellings += [f"{spelling}{end}" for end in (".md", f"/{CARD_FILE}") for spelling in spellings]
    for spelling in (key_of(name), *spellings):
        if ctx.journal.index.has(spelling):
            return [spelling]
    return sorted({path for spelling in set(spellings) for path in ctx.journal.index.ending_in(spelling)})


def find_note(ctx: Context, name: str) -> NoteRow:
    if len(name) > _LONGEST_NAME or "\0" in name:
        raise UsageError("too_large", what="NOTE", limit=_LONGEST_NAME)
    paths = find_paths(ctx, name)
    if len(paths) > 1:
        raise UsageError("ambiguous", name=name, candidates=paths[:10])
    if paths and (row := ctx.journal.index.get(paths[0])):
        return row
    wanted = as_path(ctx, name)
    confined(ctx.config.vault, ctx.root / wanted)
    if ctx.journal.problems.at(wanted):
        raise VaultcollabError("unreadable", note=wanted)
    names = [name_of(path) for path in ctx.journal.index.stamps()]
    raise UsageError("not_found", name=name, nearest=did_you_mean(name_of(wanted), names))


def find_mail(ctx: Context, name: str, agent: str) -> NoteRow:
    """Also by whatever else an inbox or a notice has shown of it, such as its title."""
    if len(name) <= _LONGEST_NAME and "\0" not in name and not find_paths(ctx, name):
        wanted = comparable(name.replace("\\@", "@").strip().strip('"'))
        unread = [row.path for row in ctx.journal.reading.unread(agent) if _is_shown_as(row, wanted)]
        others = (row.path for row in ctx.journal.index.titled(wanted) if comparable(row.title) == wanted)
        paths = (unread or list(others)) if wanted else []
        if len(paths) > 1:
            raise UsageError("ambiguous", name=name, candidates=paths[:10])
        name = next(iter(paths), name)
    return find_note(ctx, name)


def _is_shown_as(row: UnreadRow, wanted: str) -> bool:
    shown = map(comparable, (row.title, row.path, f"{row.path} · {row.title}"))
    was_cut = wanted.endswith("...")  # as `comparable` spells an ellipsis
    return any(each == wanted or (was_cut and each.startswith(wanted[:-3])) for each in shown)
