"""What all writing on someone's behalf shares: limits, addressees, and the author's own receipt."""

import os
from collections.abc import Sequence

from vaultcollab.context import Context, new_trace
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.reading import PostRow
from vaultcollab.notes.encoding import Decoded
from vaultcollab.notes.entry import Entry
from vaultcollab.notes.footer import plan_footer
from vaultcollab.notes.markup import one_line
from vaultcollab.notes.names import USER, means_everyone
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.receipt import receipt_line
from vaultcollab.scan.examine import as_trace

MAX_TEXT_BYTES = 1024 * 1024
_KEPT_OF_A_POST = 64 * 1024


def checked_text(text: str, what: str = "TEXT", *, required: bool = True) -> str:
    if len(text) > MAX_TEXT_BYTES or len(text.encode("utf-8", "replace")) > MAX_TEXT_BYTES:
        raise UsageError("too_large", what=what, limit="1 MiB")
    if required and not text.strip():
        raise UsageError("empty", what=what)
    return text


def checked_title(title: str) -> str:
    return checked_text(one_line(checked_text(title, "TITLE")), "TITLE")


def addressees(ctx: Context, names: str | Sequence[str]) -> list[str]:
    """No names means everyone."""
    given = [names] if isinstance(names, str) else names
    parts = [part for name in given for part in name.replace("，", ",").split(",") if part.strip()]
    found = [ctx.agent(part) for part in parts if not means_everyone(part)]
    return list(dict.fromkeys(found)) if len(found) == len(parts) else []


def to_field(to: list[str]) -> dict[str, object]:
    return {"to": to[0] if len(to) == 1 else to} if to else {}


def current_trace() -> str:
    """What a woken agent writes stays in the thread that woke it."""
    return as_trace(os.environ.get("VAULTCOLLAB_TRACE", "")) or new_trace()


def own_footer(ctx: Context, data: bytes, author: str) -> bytes | None:
    """The bytes that keep a note from being news to its author; None if it can take no footer."""
    if author == USER:
        return b""
    note = parse_note(data)
    edit = plan_footer(note, receipt_line(author, note.version, ctx.clock(), ctx.config.language))
    return edit.appended if edit else None


def checked_encoding(decoded: Decoded, addition: str, path: str) -> bytes:
    data = decoded.encode(addition)
    if data.count(b"?") > addition.count("?") and decoded.encoding == "cp1252":
        raise RefusedError("encoding", note=path)
    return data


def after_adding(ctx: Context, path: str, entry: Entry, before: str, after: str) -> None:
    """Watch that no stale save erases the entry, and let it not spoil its author's pending ack."""
    reading = ctx.journal.reading
    text = ctx.credentials.reload().mask(entry.text)[:_KEPT_OF_A_POST]
    with ctx.journal.transaction():
        reading.add_post(PostRow(entry.id, path, entry.by, text, entry.string("trace"), entry.at))
        if reading.last_read(path, entry.by) == before:
            reading.set_last_read(path, entry.by, after)
