"""A new title, due date or rule for a card, whose text can only be added to. Pure."""

import json
from collections.abc import Iterable
from contextlib import suppress

from vaultcollab.format.entries.entry import as_marker

REVISED = "revised "  # begins the payload of its marker


def revision(field: str, former: str, new: str) -> str:
    return as_marker(REVISED + json.dumps([field, former, new], ensure_ascii=False))


def revised(field: str, value: str, payloads: Iterable[str]) -> str:
    """Each holds only for the value that it has replaced, so that the person can still type another."""
    for payload in payloads:
        with suppress(ValueError):  # one that was edited changes nothing
            match json.loads(payload.removeprefix(REVISED)):
                case [named, former, str(new)] if (named, former) == (field, value):
                    value = new
    return value
