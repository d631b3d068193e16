"""Merging our entries into a host's settings, and taking them out again. Pure."""

import re
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

from vaultcollab.format import jsonc
from vaultcollab.format.jsonc import Liberty

SERVER = "vaultcollab"
Document = MutableMapping[str, Any]
Change = Callable[[Document], None]


class Hook(NamedTuple):
    event: str
    entry: Mapping[str, object]


class UnparsableError(Exception):
    """The file is not what the host documents, so it must be left alone."""


def edited(text: str, change: Change, *, toml: bool) -> str:
    """The same text if nothing changes, and "" if nothing is left. Comments stay."""
    import tomlkit  # not on the hook's time

    from vaultcollab.agents.hosts.json_edits import rewritten

    is_blank = not (text if toml else jsonc.blanked(text, Liberty.COMMENT)).strip()
    parse: Callable[[str], Any] = tomlkit.parse if toml else jsonc.loads
    try:
        before, document = ({}, {}) if is_blank else (parse(text), parse(text))
    except (ValueError, tomlkit.exceptions.TOMLKitError, RecursionError) as error:
        raise UnparsableError(str(error)) from None
    if not isinstance(document, dict):
        raise UnparsableError("{…}")
    change(document)
    if document == before:
        return text
    if toml:
        return re.sub(r"\n+\Z", "\n", tomlkit.dumps(document)).lstrip("\n")
    result = rewritten(f"{text.rstrip()}\n{{}}\n".lstrip() if is_blank else text, document)
    return result if document or any(jsonc.places(result, Liberty.COMMENT)) else ""


def nested(document: object, *keys: str) -> Any:
    """None if any of the keys is missing."""
    for key in keys:
        document = document.get(key) if isinstance(document, Mapping) else None
    return document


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
    return re.search(r"vaultcollab.*\bhook'? '?\w+'? '?--as\b", _command_of(entry)) is not None


def _command_of(hook: object) -> str:
    """It is a line for a shell, or a program with `args`."""
    arguments = nested(hook, "args")
    return " ".join(map(str, [nested(hook, "command"), *(arguments if isinstance(arguments, list) else ())]))


def set_hooks(document: Document, events: Iterable[str], ours: Sequence[Hook]) -> bool:
    """Returns whether anything changed."""
    hooks = _part(document, "hooks", dict)
    changed = False
    for event in events:
        entries = _part(hooks, event, list)
        kept = [rest for entry in entries if (rest := _without_ours(entry)) is not _NOTHING]
        wanted = [hook.entry for hook in ours if hook.event == event]
        if [entry for entry in entries if entry not in kept] != wanted:
            _store(hooks, event, kept + wanted)
            changed = True
    if changed:
        _store(document, "hooks", hooks)
    return changed


def our_commands(document: Document, event: str) -> list[str]:
    entries = _part(_part(document, "hooks", dict), event, list)
    hooks = (hook for entry in entries for hook in nested(entry, "hooks") or [entry])
    return [_command_of(hook) for hook in hooks if is_our_hook(hook)]


def set_allowed(document: Document, rule: str, *, allowed: bool) -> None:
    permissions = _part(document, "permissions", dict)
    rules = _part(permissions, "allow", list)
    if (rule in rules) != allowed:
        _store(permissions, "allow", [*rules, rule] if allowed else [each for each in rules if each != rule])
        _store(document, "permissions", permissions)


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
