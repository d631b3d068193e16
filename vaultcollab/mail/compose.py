"""What all writing on someone's behalf shares: limits, addressees and the trace."""

import os
from collections.abc import Sequence

from vaultcollab.errors import UsageError
from vaultcollab.format.names import as_trace, means_everyone, new_trace
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context

MAX_TEXT_BYTES = 1024 * 1024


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
