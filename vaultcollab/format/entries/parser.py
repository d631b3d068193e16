"""The entries of a whole note. A long log is cheap, as only those that are asked for are parsed."""

import hashlib
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vaultcollab.format.entries.entry import MARKER, Entry, parse_payload
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.markers import Marker, find_markers
from vaultcollab.format.entries.records import Judged, Ruled
from vaultcollab.format.entries.revisions import REVISED, revised
from vaultcollab.format.fences import Code, find_code
from vaultcollab.format.names import USER
from vaultcollab.format.patterns import regex

_BOX = regex(r"(accept|reject) (\w+)")
_TICKED = regex(r"\s*+(?:[-*+]|\d{1,9}[.)])\s++\[[xX✓✔√]\]")
_VERDICTS = (EntryKind.VERDICT, EntryKind.CONCLUDED)
_ONE_TICK = "one_tick"  # the `status` of a verdict under which two ticks are no entry
_QUOTING = regex(r"^\s++> ?")


def checkbox(label: str, choice: str, entry: Entry) -> str:
    return f"  - [ ] {label} {MARKER}{choice} {entry.id} -->"


def takes_tick_as_entry(entry: Entry, choices: Collection[str]) -> bool:
    """Under a verdict from before `rules`, a ticked box is all that records the signature."""
    data = entry.data
    if entry.kind not in _VERDICTS or not isinstance(data, Judged) or data.rules:
        return False
    return len(choices) == 1 if data.status == _ONE_TICK else bool(choices)


class Box(NamedTuple):
    """Under an entry that the person decides on."""

    choice: str  # `accept` or `reject`
    entry: str  # its id
    is_ticked: bool
    span: range


class WrittenEntry(NamedTuple):
    entry: Entry  # with the text under it
    block: str  # the lines that are the entry, by which it can be written again; none for a ticked box
    span: range


class Entries:
    """Each has a *digest*, which changes with its marker."""

    def __init__(self, lines: Sequence[str], code: Code | None = None) -> None:
        self._lines = lines
        markers = find_markers(lines, code or find_code(lines))
        self._boxes = [(marker, box) for marker in markers if (box := _BOX.fullmatch(marker.payload))]
        self._revisions = [marker for marker in markers if marker.payload.startswith(REVISED)]
        others = {*self._revisions, *(marker for marker, _ in self._boxes)}
        self._markers = [marker for marker in markers if marker not in others] if others else markers

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {_digest(marker.payload): position for position, marker in enumerate(self._markers)}

    @cached_property
    def _ticks(self) -> dict[str, Entry]:
        choices: dict[str, set[str]] = {}
        for box in self.boxes():
            if box.is_ticked:
                choices.setdefault(box.entry, set()).add(box.choice)
        written = filter(None, (parse_payload(marker.payload) for marker in self._markers)) if choices else ()
        ticked = (entry for entry in written if takes_tick_as_entry(entry, choices.get(entry.id, ())))
        ticks = (_tick(verdict, choices[verdict.id]) for verdict in ticked)
        return {tick.id: tick for tick in ticks}

    def boxes(self) -> list[Box]:
        return [
            Box(box[1], box[2], bool(_TICKED.match(self._lines[marker.first])), _span_of(marker))
            for marker, box in self._boxes
        ]

    def as_revised(self, field: str, first: str) -> str:
        return revised(field, first, (marker.payload for marker in self._revisions))

    def find(self, entry_id: str) -> WrittenEntry | None:
        mentioning = (place for place, marker in enumerate(self._markers) if entry_id in marker.payload)
        return next((f for f in map(self._read, mentioning) if f and f.entry.id == entry_id), None)

    def lines_with_markers(self) -> set[int]:
        """With all of a wrapped entry's sentence, and without the boxes."""
        return {number for marker in self._markers for number in _span_of(marker)}

    @property
    def digests(self) -> set[str]:
        """Of the markers that cannot be read too."""
        return {*self._positions, *self._ticks}

    def apart_from(self, known: Container[str]) -> dict[str, WrittenEntry]:
        """By digest, and in the note's order."""
        unknown = ((digest, position) for digest, position in self._positions.items() if digest not in known)
        written = {digest: found for digest, position in unknown if (found := self._read(position))}
        ticks = {
            digest: WrittenEntry(tick, "", range(0))
            for digest, tick in self._ticks.items()
            if digest not in known
        }
        return written | ticks

    def all(self) -> list[Entry]:
        return [found.entry for found in self.apart_from(()).values()]

    def each_written(self) -> Iterator[WrittenEntry]:
        """Repeated ones too."""
        return filter(None, map(self._read, range(len(self._markers))))

    def last(self) -> Entry | None:
        return next(filter(None, (parse_payload(marker.payload) for marker in reversed(self._markers))), None)

    def _read(self, position: int) -> WrittenEntry | None:
        marker, lines = self._markers[position], self._lines
        if (entry := parse_payload(marker.payload)) is None:
            return None
        end = self._markers[position + 1].first if position + 1 < len(self._markers) else len(lines)
        below = lines[marker.last + 1 : end]
        text = "\n".join(_QUOTING.sub("", line) for line in below if MARKER not in line).strip()
        # A post reaches down to the next one; an entry in a list has only what is indented under it.
        own = len(below) if lines[marker.first].lstrip().startswith("#") else _indented(below)
        span = range(marker.first, marker.last + 1 + own)
        return WrittenEntry(entry._replace(text=text), "\n".join(lines[span.start : span.stop]).strip(), span)


def _span_of(marker: Marker) -> range:
    return range(marker.first, marker.last + 1)


def _indented(lines: Sequence[str]) -> int:
    """How many of the first lines are."""
    return next((count for count, line in enumerate(lines) if line[:1] not in ("", " ", "\t")), len(lines))


def _digest(payload: str) -> str:
    return hashlib.blake2b(payload.encode("utf-8", "replace"), digest_size=8).hexdigest()


def _tick(verdict: Entry, choices: set[str]) -> Entry:
    kind = EntryKind.DECLINED if "reject" in choices else EntryKind.SIGNED  # both ticked is no approval
    data = Ruled(task=verdict.data.task if isinstance(verdict.data, Judged) else "")
    return Entry(f"{verdict.id}-{kind}", kind, USER, verdict.at + 0.0005, "", data, trace=verdict.trace)


def as_last_seen(first: str, last: str) -> str:
    """An entry's block with the edits that it has had since, less ticks and what was typed below it."""
    last = "\n".join(_without_tick(line) if MARKER in line else line for line in last.split("\n"))
    closing = first.rpartition("\n")[2]
    if last.startswith(first):
        return first
    kept, found, _ = f"{last}\n".rpartition(f"\n{closing}\n")
    return f"{kept}\n{closing}" if found else last


def _without_tick(line: str) -> str:
    ticked = _TICKED.match(line)
    return f"{line[: ticked.end() - 2]} ]{line[ticked.end() :]}" if ticked else line


def without_new_entries(lines: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """Without the entries that the earlier lines lack."""
    written = list(Entries(lines).each_written())
    known = {entry.id for entry in Entries(earlier).all()} if written else set()
    dropped = {number for found in written if found.entry.id not in known for number in found.span}
    return [line for number, line in enumerate(lines) if number not in dropped]
