"""A host's tool call, as the person sees it before allowing it. Pure."""

import json
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

LONGEST = 1000  # characters, which every chat service takes beside the rest of the message
_BEGINNING = 300
_MASKED_AT_MOST = 20_000
_STEERS_A_SHELL = "$`;|&<>()\n"


class ToolCall(NamedTuple):
    tool: str
    arguments: object
    folder: str
    run: str = ""  # the id of the woken run that makes it, if any


class Shown(NamedTuple):
    text: str
    is_whole: bool


def show(call: ToolCall, mask: Callable[[str], str]) -> Shown:
    """Not whole if it is too long, or if a mask would hide more than a value."""
    text = _visible("\n".join([*_lines(call.arguments), f"📁 {call.folder}"])[:_MASKED_AT_MOST])
    masked = mask(text)
    hides_a_command = any(text.count(sign) != masked.count(sign) for sign in _STEERS_A_SHELL)
    if len(masked) > LONGEST or len(text) >= _MASKED_AT_MOST:
        return Shown(f"{masked[:_BEGINNING]}…", is_whole=False)
    return Shown(masked, is_whole=not hides_a_command)


def _lines(arguments: object) -> list[str]:
    if not isinstance(arguments, dict):
        return [_as_text(arguments)]
    rest = dict(arguments)
    command = [_as_text(rest.pop("command"))] if "command" in rest else []
    if command:
        rest.pop("description", None)  # the agent's own account of it, which proves nothing
    return [*command, *(f"{name}: {_as_text(value)}" for name, value in rest.items())]


def _as_text(value: object) -> str:
    return value.strip("\n") if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _visible(text: str) -> str:
    """Characters that a phone would hide, or that would turn the text round, are spelt out."""
    return "".join(ascii(character)[1:-1] if _is_hidden(character) else character for character in text)


def _is_hidden(character: str) -> bool:
    return character not in "\n\t " and unicodedata.category(character)[0] in "CZ"
