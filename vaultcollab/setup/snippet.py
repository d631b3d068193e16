"""The CSS snippet that hides our comments in Obsidian's Live Preview. The person turns it on."""

from dataclasses import dataclass

from vaultcollab.format.notes.header import STYLE
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import confined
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
