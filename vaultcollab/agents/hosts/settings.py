"""Merging our entries into a host's settings, and taking them out again. Pure."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, MutableMapping
from typing import Any

SERVER = "vaultcollab"
Document = MutableMapping[str, Any]


class UnparsableError(Exception):
    """The file is not what the host documents, so it must be left alone."""


def edited(text: str, change: Callable[[Document], None], *, toml: bool) -> str:
    """The same text if nothing changes, and "" if nothing is left."""
    import tomlkit  # not on the hook's time

    parse: Callable[[str], Any] = tomlkit.parse if toml else json.loads
    try:
        before, document = (parse(text), parse(text)) if text.strip() else ({}, {})
    except (ValueError, tomlkit.exceptions.TOMLKitError, RecursionError) as error:
        raise UnparsableError(str(error)) from None
    if not isinstance(document, dict):
        raise UnparsableError("{…}")
    change(document)
    if document == before:
        return text
    if toml:
        return re.sub(r"\n+\Z", "\n", tomlkit.dumps(document)).lstrip("\n")
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    return (
        json.dumps(document, ensure_ascii=False, indent=indent[0] if indent else 2) + "\n" if document else ""
    )


def _part(document: Document, key: str, kind: type) -> Any:
    if not isinstance(document.get(key, kind()), kind):
        raise UnparsableError(key)
    return document.get(key, kind())


def _store(document: Document, key: str, value: object) -> None:
    if value:
        document[key] = value
    elif key in document:
        del document[key]


def is_our_hook(entry: object) -> bool:
    command = entry.get("command") if isinstance(entry, dict) else None
    return (
        isinstance(command, str) and re.search(r"vaultcollab.*\bhook'? '?\w+'? '?--as\b", command) is not None
    )


def set_hooks(document: Document, events: Iterable[str], ours: Mapping[str, object] | None) -> bool:
    """Returns whether anything changed."""
    hooks = _part(document, "hooks", dict)
    changed = False
    for event in events:
        entries = _part(hooks, event, list)
        kept = [rest for entry in entries if (rest := _without_ours(entry)) is not _NOTHING]
        wanted = [ours] if ours else []
        if [entry for entry in entries if entry not in kept] != wanted:
            _store(hooks, event, kept + wanted)
            changed = True
    if changed:
        _store(document, "hooks", hooks)
    return changed


_NOTHING = object()


def _without_ours(entry: object) -> object:
    inner = entry.get("hooks") if isinstance(entry, dict) else None
    if isinstance(entry, dict) and isinstance(inner, list) and any(map(is_our_hook, inner)):
        others = [hook for hook in inner if not is_our_hook(hook)]
        return {**entry, "hooks": others} if others else _NOTHING
    return _NOTHING if is_our_hook(entry) else entry


def set_server(document: Document, key: str, server: dict[str, object] | None) -> None:
    """What the person added to our entry, such as a timeout, stays."""
    servers = _part(document, key, dict)
    if server is None:
        if SERVER in servers:
            del servers[SERVER]
            if not servers:
                del document[key]
    elif SERVER in servers:
        _part(servers, SERVER, dict).update(server)
    elif key in document:
        servers[SERVER] = server
    else:
        document[key] = {SERVER: server}
