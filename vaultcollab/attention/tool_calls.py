"""A host's tool call, as the person sees it before allowing it. Pure."""

import json
import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from vaultcollab.format.text import HEADLINE_TITLE, one_line

LONGEST = 1000  # characters, which every chat service takes beside the rest of the message
_BEGINNING = 300
_MASKED_AT_MOST = 20_000
_STEERS_A_SHELL = "$`;|&<>()* \t\n"
_RIGHT_TO_LEFT = ("R", "AL", "AN")
_AS_AN_EMOJI = "\ufe0f"
# Letters and marks that are drawn as nothing: fillers, joiners, variation selectors and blank Braille.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


class ToolCall(NamedTuple):
    tool: str
    arguments: object
    folder: str
    run: str = ""  # the id of the woken run that makes it, if any


class Shown(NamedTuple):
    text: str
    is_whole: bool


def show(call: ToolCall, mask: Callable[[str], str]) -> Shown:
    """Not whole if it is too long, if a character had to be spelt out, or if a mask hides a command."""
    name = [call.tool] if one_line(_visible(call.tool), HEADLINE_TITLE) != call.tool else []  # else its title
    exact = "\n".join([*name, *_lines(call.arguments), f"📁 {call.folder}"])[:_MASKED_AT_MOST]
    masked = mask(text := _visible(exact))
    hides_a_command = any(text.count(sign) != masked.count(sign) for sign in _STEERS_A_SHELL)
    if len(masked) > LONGEST or len(text) >= _MASKED_AT_MOST:
        return Shown(f"{masked[:_BEGINNING]}…", is_whole=False)
    return Shown(masked, is_whole=text == exact and not hides_a_command)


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
    return "".join(
        ascii(character)[1:-1] if _is_hidden(character, before) else character
        for before, character in pairwise(f" {text}")
    )


def _is_hidden(character: str, before: str) -> bool:
    if character in "\n\t " or (character == _AS_AN_EMOJI and unicodedata.category(before) == "So"):
        return False
    return (
        unicodedata.category(character)[0] in "CZ"
        or unicodedata.bidirectional(character) in _RIGHT_TO_LEFT
        or _BLANK.match(character) is not None
    )
