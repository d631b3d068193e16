"""Telling what was typed into a note from what stood there, without keeping its text. Pure.

A *sketch* has the length and a short hash of each line. Only letters, digits and signs count, and line
breaks do not, so that a formatter's work is not taken for typing.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.patterns import regex
from vaultcollab.format.text import TITLE_LENGTH

_MOST_PIECES = 60  # a longer text is sketched in runs of lines
_BOX = regex(r"\s*+(?:[-*+]|\d{1,9}[.)])\s++\[([ xX✓✔√])\]")
_LIST_NUMBER = regex(r"\s*+\d{1,9}[.)]\s")
_PLUGINS_SUFFIX = regex(r"\s(?:\^[\w-]{1,40}|✅ \d{4}-\d\d-\d\d)$")  # a block id; the day of a tick
_RECEIPT = regex(r"\A✅[^<]{0,200}+<!-- \d+:\w+ -->")  # that the cursor was at the end of
_PIECE = regex(r"(\d{1,9}):([0-9a-f]{4})")
_TICK = regex(r"x([0-9a-f]{4})")


class Additions(NamedTuple):
    typed: list[str]
    ticked: list[str]  # the labels of the boxes, as they are written
    is_another_text: bool = False  # nothing is left of what was sketched


class _Line(NamedTuple):
    text: str  # without its box
    essence: str
    is_ticked: bool


def sketch_of(lines: Sequence[str]) -> str:
    """Never empty."""
    read = [line for line in map(_read, lines) if line.essence]
    step = -(-len(read) // _MOST_PIECES) or 1
    pieces = ("".join(line.essence for line in read[at : at + step]) for at in range(0, len(read), step))
    ticks = [f"x{_hash(line.essence)}" for line in read if line.is_ticked][:_MOST_PIECES]
    return " ".join([*(f"{len(piece)}:{_hash(piece)}" for piece in pieces), *ticks]) or "-"


def additions_to(sketch: str, lines: Sequence[str]) -> Additions:
    pieces = [(int(length), hashed) for length, hashed in _PIECE.findall(sketch)[: 2 * _MOST_PIECES]]
    sketched, ticked_before = len(pieces), set(_TICK.findall(sketch))
    read = list(map(_read, lines))
    stream = "".join(line.essence for line in read)
    typed, ticked = [], []
    start = known_until = 0
    for line in read:
        end = start + len(line.essence)
        while known_until < end and (piece := _piece_at(stream, known_until, pieces)):
            pieces.remove(piece)
            known_until += piece[0]
        known = min(known_until, end) - start
        if line.is_ticked and _hash(line.essence) not in ticked_before:
            ticked.append(line.text[:TITLE_LENGTH])
        if known_until < end and (known or not line.is_ticked):
            typed.append(_after(line, known))
        start, known_until = end, max(known_until, end)
    return Additions(typed, ticked, is_another_text=0 < sketched == len(pieces))


def essence_of(line: str) -> str:
    return _read(line).essence


def is_box(line: str) -> bool:
    return _BOX.match(line) is not None


def _read(line: str) -> _Line:
    text = _PLUGINS_SUFFIX.sub("", _PLUGINS_SUFFIX.sub("", _RECEIPT.sub("", line)))
    if box := _BOX.match(text):
        text = text[box.end() :].strip()
        return _Line(text, "☐" + "".join(filter(_counts, text)), box[1] != " ")
    number = _LIST_NUMBER.match(text)
    return _Line(text, "".join(filter(_counts, text[number.end() if number else 0 :])), False)


def _counts(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character) == "So"


def _hash(essence: str) -> str:
    return hashlib.blake2b(essence.encode("utf-8", "replace"), digest_size=2).hexdigest()


def _piece_at(stream: str, start: int, pieces: Sequence[tuple[int, str]]) -> tuple[int, str] | None:
    return next((piece for piece in pieces if _hash(stream[start : start + piece[0]]) == piece[1]), None)


def _after(line: _Line, known: int) -> str:
    """The rest of a line of which so many characters of the essence are known."""
    if not known:
        return line.text
    places = [place for place, character in enumerate(line.text) if _counts(character)]
    start = places[known - len(line.essence)]
    return line.text[start - (line.text[start - 1] in "(（#") :]
