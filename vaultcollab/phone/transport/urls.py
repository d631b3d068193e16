"""Reading and changing a channel's URL, and keeping it out of what people see. Pure."""

import re
from urllib.parse import unquote

from vaultcollab.format.secrets import MASK, mask


def parameters_of(url: str) -> list[tuple[str, str]]:
    """Names in lower case, and values still encoded."""
    pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&") if pair)
    return [(name.lower(), value) for name, _, value in pairs]


def names_a_recipient(url: str) -> bool:
    """In its path or as `to`. A variable after the last `@` may hold one."""
    place = url.partition("://")[2].partition("?")[0]
    in_query = any(name == "to" and value for name, value in parameters_of(url))
    return bool(place.partition("/")[2].strip("/")) or in_query or "${" in place.rpartition("@")[2]


def with_parameter(url: str, name: str, value: str) -> str:
    place, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.lower().startswith(f"{name.lower()}=")]
    return f"{place}?{'&'.join([*kept, f'{name}={value}'])}"


def origin_of(url: str) -> tuple[str, str] | None:
    """Its scheme, and its host with any port. None for one that programs could read in different ways."""
    match = re.match(r"(?i)(https?)://((?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?)(?:[/?]|\Z)", url)
    return match and (
        match[1].lower(),
        match[2].lower().removesuffix(":443" if match[1] == "https" else ":80"),
    )


def is_on_server(url: str, server: str) -> bool:
    return origin_of(url) is not None and origin_of(url) == origin_of(server)


def scrub(text: str, url: str) -> str:
    """A service's answer without any part of the URL. An ntfy topic is a password, however short."""
    place, _, query = url.partition("://")[2].partition("?")
    values = [value for pair in query.split("&") if len(value := pair.partition("=")[2]) >= 8]
    parts = {form for part in (*re.split("[/:@,]", place), *values) for form in (part, unquote(part))}
    text = re.sub(r'("(?:topic|access_token)": ")[^"]*', rf"\1{MASK}", text)
    return mask(text, [part for part in parts if len(part) >= 4])
