"""A trace: the id that a thread's notes, entries, runs and pushes share."""

import re


def new_trace() -> str:
    import uuid

    return str(uuid.uuid4())


def as_trace(text: str) -> str:
    """Empty if it is none."""
    return text.lower() if re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text.lower()) else ""
