"""Telling a conversation what is unread: titles and paths, once for each version."""

import json
from collections.abc import Sequence
from pathlib import Path

from vaultcollab import locations, signals
from vaultcollab.context import Context
from vaultcollab.notes.text import one_line

_LISTED = 8
_CONVERSATIONS_LAST = 30 * 86400


def listing(ctx: Context, notes: Sequence[tuple[str, str]]) -> str:
    """From (title, path). Quoted, so that a title cannot pass for our own words."""
    lines = [
        f"- {json.dumps(one_line(title, 60), ensure_ascii=False)} {one_line(path, 200)}"
        for title, path in notes[:_LISTED]
    ]
    more = [ctx.say("push.more", count=len(notes) - _LISTED)] if len(notes) > _LISTED else []
    return "\n".join(lines + more)


def take_news(ctx: Context, agent: str, conversation: str) -> str:
    """What this conversation has not been told; "" if nothing."""
    folder = str(ctx.state)
    file = Path(signals.conversation_file(folder, agent, conversation))
    with ctx.writing():
        if ctx.writable and not signals.news(folder, agent):
            signals.announce_news(folder, agent)
        # Before the inbox is listed, so that what arrives meanwhile is not taken for told.
        latest = signals.news(folder, agent)
        unread = {
            locations.short_hash(row.path + row.version, 12): row for row in ctx.journal.reading.unread(agent)
        }
        told = set(file.read_text("ascii", "replace").split()) if file.is_file() else set()
        if ctx.writable:
            file.parent.mkdir(exist_ok=True)
            file.write_text("\n".join([latest, *unread]), "ascii")
    fresh = [(row.title, row.path) for key, row in unread.items() if key not in told]
    if not fresh:
        return ""
    return ctx.say("note.notice", agent=agent, count=len(fresh), total=len(unread), notes=listing(ctx, fresh))


def forget_old_conversations(ctx: Context) -> None:
    for file in Path(signals.conversation_file(str(ctx.state), "", "")).parent.glob("*"):
        if file.stat().st_mtime < ctx.clock() - _CONVERSATIONS_LAST:
            file.unlink(missing_ok=True)
