"""Changing a JSON file only where its values change, which keeps its comments and its layout. Pure."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from vaultcollab.format import jsonc
from vaultcollab.format.jsonc import Liberty
from vaultcollab.format.patterns import regex

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = regex(r"[\s,:]*+")


class _Member(NamedTuple):
    """Of an object, or of a list."""

    key: str | None
    value: object
    start: int
    value_start: int
    end: int


def rewritten(text: str, wanted: object) -> str:
    while (edited := _Source(text).closer_to(wanted)) is not None:
        text = edited
    return text


class _Source:
    def __init__(self, text: str) -> None:
        self._text = text
        self._bare = jsonc.blanked(text, Liberty.COMMENT)  # with everything in the same position
        self._strict = jsonc.blanked(text, *Liberty)
        indent = re.search(r'(?m)^[ \t]+(?=")', self._bare)
        self._step = indent[0] if indent else "  "

    def closer_to(self, wanted: object, start: int | None = None) -> str | None:
        """The text after one edit of the value that begins there. None if that is as it is wanted."""
        start = self._next(0) if start is None else start
        value, end = _DECODER.raw_decode(self._strict, start)
        if json.dumps(value, sort_keys=True) == json.dumps(wanted, sort_keys=True):
            return None
        if isinstance(value, dict) and isinstance(wanted, dict):
            return self._edit_object(start, end, wanted)
        if isinstance(value, list) and isinstance(wanted, list):
            return self._edit_list(start, end, wanted)
        written = self._comments_in(start, end) + self._written(wanted, self._indent_at(start))
        return self._text[:start] + written + self._text[end:]

    def _edit_object(self, start: int, end: int, wanted: dict[str, object]) -> str | None:
        members = {member.key or "": member for member in self._members(start)}  # of twins, the last counts
        for key, member in members.items():
            if key not in wanted:
                return self._without(member, start)
            if (edited := self.closer_to(wanted[key], member.value_start)) is not None:
                return edited
        key = next(key for key in wanted if key not in members)
        return self._with_last(start, end, f"{self._written(key, '')}: ", wanted[key])

    def _edit_list(self, start: int, end: int, wanted: list[object]) -> str | None:
        members = list(self._members(start))
        for position, member in enumerate(members):
            if position == len(wanted):
                return self._without(member, start)
            is_in_the_way = len(members) > len(wanted) or wanted[position] in [
                m.value for m in members[position:]
            ]
            if member.value != wanted[position] and is_in_the_way:
                return self._without(member, start)
            if (edited := self.closer_to(wanted[position], member.value_start)) is not None:
                return edited
        return self._with_last(start, end, "", wanted[len(members)])

    def _next(self, position: int) -> int:
        between = _BETWEEN.match(self._strict, position)
        return between.end() if between else position

    def _members(self, opening: int) -> Iterator[_Member]:
        end = opening + 1
        while self._strict[start := self._next(end)] not in "]}":
            key, key_end = (
                _DECODER.raw_decode(self._strict, start) if self._strict[opening] == "{" else (None, start)
            )
            value, end = _DECODER.raw_decode(self._strict, value_start := self._next(key_end))
            yield _Member(key, value, start, value_start, end)

    def _without(self, member: _Member, opening: int) -> str:
        """Comments within it stay. It takes the comma after it along, or else the one before it."""
        text, before = self._text, self._bare[: member.start].rstrip()
        after = self._bare[member.end :].lstrip()
        head, tail = text[: member.start], text[member.end :]
        if after.startswith(","):
            tail = text[member.end : -len(after)] + text[len(text) - len(after) + 1 :]
        elif len(before) > opening + 1:
            head = head[: len(before) - 1] + head[len(before) :]
        head += self._comments_in(member.start, member.end)
        if re.match(r"[ \t]*\n", tail):  # its line would be left empty
            head = re.sub(r"\n?[ \t]*\Z", "", head)
        return head + tail

    def _with_last(self, start: int, end: int, label: str, value: object) -> str:
        text, closing = self._text, end - 1
        outer = self._indent_at(start)
        last = len(self._bare[:closing].rstrip())  # comments that follow the last member stay with it
        place = len(text[:closing].rstrip())
        comma = "," * (self._bare[last - 1] not in ",[{")
        line = f"\n{outer}{self._step}{label}{self._written(value, outer + self._step)}"
        line += "," * (self._bare[last - 1] == ",")
        rest = text[place:] if "\n" in text[place:closing] else f"\n{outer}{text[closing:]}"
        return text[:last] + comma + text[last:place] + line + rest

    def _comments_in(self, start: int, end: int) -> str:
        places = (place for place in jsonc.places(self._text, Liberty.COMMENT) if start < place[0] < end)
        return "".join(f"{self._text[first:last]}\n{self._indent_at(start)}" for first, last in places)

    def _indent_at(self, position: int) -> str:
        line = self._text[:position].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _written(self, value: object, indent: str) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self._step).replace("\n", f"\n{indent}")
