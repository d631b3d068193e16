"""A new title for a card, whose text can only be added to. Pure."""

import json
from collections.abc import Iterable
from contextlib import suppress

from vaultcollab.format.entries.entry import as_marker

RETITLED = "title "  # begins the payload of its marker


def retitling(former: str, title: str) -> str:
    return as_marker(RETITLED + json.dumps([former, title], ensure_ascii=False))


def retitled(title: str, payloads: Iterable[str]) -> str:
    """Each holds only for the title that it has replaced, so that the person can still type another."""
    for payload in payloads:
        with suppress(ValueError):  # one that was edited changes nothing
            match json.loads(payload.removeprefix(RETITLED)):
                case [former, str(new)] if former == title:
                    title = new
    return title
