"""Finding the control envelope in an agent's reply. Pure."""

import json
import re
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.format import jsonc
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.fences import find_code, outside_code
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line

CONTROLS = (EntryKind.STEP_DONE, EntryKind.REPLAN)
_WORDS = ("STEP_DONE", "REPLAN")
_ENVELOPE = regex(r'\{(?=[^{}]*?"control")[^{}]*+\}?')  # an excerpt may end inside one
_SEARCHED = 64 * 1024  # characters, from the end
_MOST_ATTEMPTS = 500
_FORGIVEN = 2000  # characters of a block, which is more than an envelope has


class Control(NamedTuple):
    control: EntryKind


def parse_control(reply: str) -> Control | None:
    envelope = _last_json_block(reply[-_SEARCHED:])
    if isinstance(envelope, dict) and "control" in envelope:
        control = str(envelope["control"]).strip().lower()
        if control not in CONTROLS:
            raise UsageError("control", control=one_line(control, 40))
        return Control(EntryKind(control))
    lines = reply.splitlines()
    bare = map(str.strip, outside_code(lines, find_code(lines)))
    words = [line.lower() for line in bare if line in _WORDS]
    return Control(EntryKind(words[-1])) if words else None


def has_envelope(reply: str) -> bool:
    try:
        return parse_control(reply) is not None
    except UsageError:
        return False  # one that names no control, which the run's end reports


def without_control(reply: str) -> str:
    """For people, who need no more of an envelope than its reason."""

    def reason_of(envelope: re.Match[str]) -> str:
        return "".join(re.findall(r'"reason"\s*+:\s*+"([^"]*+)', envelope[0])[:1])

    kept = _ENVELOPE.sub(reason_of, reply).split("\n")
    return "\n".join(line for line in kept if line.strip() not in ("", *_WORDS))


def _last_json_block(text: str) -> object:
    """A block stands on lines of its own, fenced or not. JSON inside a sentence is prose."""
    decoder = json.JSONDecoder()
    found, end = None, 0
    for start in list(re.finditer(r"^[ \t]*(?=[{\[])", text, re.MULTILINE))[-_MOST_ATTEMPTS:]:
        if start.end() < end:
            continue  # inside the block before
        block = _without_last_commas(text[start.end() :])
        try:
            value, length = decoder.raw_decode(block)
        except (ValueError, RecursionError):
            continue  # prose that begins with a bracket
        if not block[length:].partition("\n")[0].strip():
            found, end = value, start.end() + length
    return found


def _without_last_commas(block: str) -> str:
    """Models leave one before the end of an envelope."""
    opening = block[:_FORGIVEN]
    return jsonc.blanked(opening, Liberty.LAST_COMMA) + block[_FORGIVEN:] if '"control"' in opening else block
