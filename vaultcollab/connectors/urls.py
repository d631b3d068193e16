"""Changing a channel's URL, and keeping it out of sight. Pure."""

import re
from urllib.parse import unquote

from vaultcollab.notes.secrets import MASK, mask


def with_parameter(url: str, name: str, value: str) -> str:
    place, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.lower().startswith(f"{name}=")]
    return f"{place}?{'&'.join([*kept, f'{name}={value}'])}"


def scrub(text: str, url: str) -> str:
    """A service's answer without any part of the URL. An ntfy topic is a password, however short."""
    place, _, query = url.partition("://")[2].partition("?")
    values = [value for pair in query.split("&") if len(value := pair.partition("=")[2]) >= 8]
    parts = {form for part in (*re.split("[/:@,]", place), *values) for form in (part, unquote(part))}
    text = re.sub(r'("(?:topic|access_token)": ")[^"]*', rf"\1{MASK}", text)
    return mask(text, [part for part in parts if len(part) >= 4])
