"""A note that replies to another: by `reply_to`, or by opening with `Re: [[the other]]`."""

import re

from vaultcollab.notes.note import Note

_OPENING = re.compile(
    r"(?:re|reply(?: to)?|answer|回复|回覆|回答)[:：\s]*+(\[\[[^\[\]]++\]\])[:：,，\s]*+", re.I
)


def reply_to_of(note: Note) -> str:
    opening = _OPENING.match(note.lines[0]) if note.lines else None
    return "".join(note.header.items("reply_to")[:1]) or (opening[1] if opening else "")


def reply_lines(note: Note) -> list[str]:
    """Without that opening."""
    opening = _OPENING.match(note.lines[0]) if note.lines else None
    return [note.lines[0][opening.end() :], *note.lines[1:]] if opening else note.lines
