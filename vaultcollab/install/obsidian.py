"""What Obsidian needs: the CSS snippet that hides our comments, and the status note's embed in the board."""

import os
import re
from dataclasses import dataclass

from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.notes.header import STYLE
from vaultcollab.format.notes.note import parse_note
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import confined, is_inside, read_content
from vaultcollab.store.vault.layout import Layout, name_of
from vaultcollab.store.vault.writes import create_file

_CSS = f"""\
/* Hides the markers of vaultcollab, except on the line that the cursor is in. */
.{STYLE} .cm-line:not(.cm-active) .cm-comment {{
  display: none;
}}
"""


@dataclass(frozen=True)
class Snippet:
    file: str


def install_snippet(ctx: Context, *, remove: bool) -> Snippet:
    """One that is there already stays as it is, since the person may have changed it."""
    file = confined(ctx.config.vault, ctx.config.vault / ".obsidian" / "snippets" / f"{STYLE}.css")
    if remove:
        file.unlink(missing_ok=True)
    else:
        create_file(file, _CSS)
    return Snippet(str(file))


def missing_embed(config: Config) -> str | None:
    """The line that the board lacks."""
    layout = Layout(config)
    board = config.vault / config.space / layout.path(Target.BOARD)
    if not (board.is_file() and is_inside(config.vault, board) and os.access(board, os.R_OK)):
        return None  # which is a problem of its own
    embed = re.compile(rf"!\[\[(?:[^\[\]|#]*/)?{re.escape(name_of(layout.status_note))}(?:\.md)?[\]|#]", re.I)
    if embed.search(parse_note(read_content(board).data or b"").body):
        return None
    return f"![[{config.space}/{layout.status_note.removesuffix('.md')}]]"
