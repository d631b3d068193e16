"""The entries of a whole note. A long log is cheap, as only those that are asked for are parsed."""

import hashlib
import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property

from vaultcollab.notes.entry import MARKER, Entry, EntryData, parse_entry, payload_in
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER

_TICKED = re.compile(r"\s*[-*+] \[[xX✓✔√]\] .*<!-- vc1 (accept|reject) (\w+) -->")  # a plugin may add a date
_QUOTING = re.compile(r"^\s+> ?")


def checkbox(label: str, choice: str, verdict: Entry) -> str:
    return f"  - [ ] {label} {MARKER}{choice} {verdict.id} -->"


class Entries:
    """Each has a *digest*, which changes with its marker. A ticked box counts as the person's entry."""

    def __init__(self, lines: Sequence[str], renewals: Sequence[str]) -> None:
        self._lines = [*lines, *renewals]
        self._marked = [number for number, line in enumerate(self._lines) if MARKER in line]

    @cached_property
    def _positions(self) -> dict[str, int]:
        payloads = ((payload_in(self._lines[number]), number) for number in self._marked)
        return {_digest(payload): number for payload, number in payloads if payload}

    @cached_property
    def _ticks(self) -> dict[str, Entry]:
        choices: dict[str, set[str]] = {}
        for number in self._marked:
            if "] " in self._lines[number] and (tick := _TICKED.match(self._lines[number])):
                choices.setdefault(tick[2], set()).add(tick[1])
        verdicts = [entry for entry in self._written() if entry.id in choices] if choices else []
        ticks = (_tick(verdict, choices[verdict.id]) for verdict in verdicts)
        return {tick.id: tick for tick in ticks}

    @property
    def digests(self) -> set[str]:
        return {*self._positions, *self._ticks}

    def apart_from(self, known: Container[str]) -> dict[str, Entry]:
        """By digest and in the note's order, each with the text under it."""
        found = {}
        for digest, number in self._positions.items():
            if digest not in known and (entry := parse_entry(self._lines[number])):
                found[digest] = entry._replace(text=self._text_under(number))
        return found | {digest: tick for digest, tick in self._ticks.items() if digest not in known}

    def all(self) -> list[Entry]:
        return list(self.apart_from(()).values())

    def last(self) -> Entry | None:
        return next(
            filter(None, (parse_entry(self._lines[number]) for number in reversed(self._marked))), None
        )

    def _written(self) -> Iterator[Entry]:
        return filter(None, (parse_entry(self._lines[number]) for number in self._marked))

    def _text_under(self, number: int) -> str:
        text = []
        for following in range(number + 1, len(self._lines)):
            if MARKER not in (line := self._lines[following]):
                text.append(_QUOTING.sub("", line))
            elif parse_entry(line):
                break
        return "\n".join(text).strip()


def _digest(payload: str) -> str:
    return hashlib.blake2b(payload.encode("utf-8", "replace"), digest_size=8).hexdigest()


def _tick(verdict: Entry, choices: set[str]) -> Entry:
    kind = EntryKind.DECLINED if "reject" in choices else EntryKind.SIGNED  # both ticked is no approval
    return Entry(
        f"{verdict.id}-{kind}", kind, USER, verdict.at + 0.0005, "", EntryData(trace=verdict.data.trace)
    )


def without_markers(text: str) -> str:
    """The prose alone, for readers who pay per token."""
    lines = text.split("\n")
    return "\n".join(line.rpartition(MARKER)[0].rstrip() if MARKER in line else line for line in lines)


def without_new_entries(lines: Sequence[str], earlier: Container[str]) -> list[str]:
    """Without the entries that `earlier` lacks: a post down to the next, a log's with its indented lines."""
    kept, dropping = [], ""
    for line in lines:
        if parse_entry(line):
            dropping = "" if line in earlier else line[0]
        elif dropping != "#" and not line.startswith(" "):
            dropping = ""
        if not dropping:
            kept.append(line)
    return kept
