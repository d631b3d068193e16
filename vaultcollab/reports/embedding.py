"""Whether the board shows the status note. An adopted board does not, and is never changed for it."""

import os
import re

from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.notes.note import parse_note
from vaultcollab.store.vault.files import is_inside, read_content
from vaultcollab.store.vault.layout import Layout, name_of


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
