"""Entries: lines of prose that end in a machine-readable comment.

Task logs, the ledger and posts to letters and the board are made of them. An entry begins in the
first column, and text written for someone is passed through `markup.inert`, so it cannot be one.
"""

import json
import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from vaultcollab.notes.names import USER

MARKER = "<!-- vc1 "
RENEWED = "renewed"
_STARTS = ("- ", "* ", "## ")
_TICKED = re.compile(r"\s*[-*+] \[[xX✓✔√]\] .*<!-- vc1 (accept|reject) (\w+) -->")  # a plugin may add a date
_ENVELOPE = ("id", "kind", "by", "at", "machine")


@dataclass(frozen=True)
class Entry:
    id: str
    kind: str
    by: str
    at: float
    machine: str
    data: dict[str, Any] = field(default_factory=dict)
    text: str = ""  # the lines that follow it

    def string(self, key: str) -> str:
        value = self.data.get(key)
        return value if isinstance(value, str) else ""


def new_entry(kind: str, by: str, at: float, machine: str, text: str = "", /, **data: Any) -> Entry:
    return Entry(os.urandom(6).hex(), kind, by, at, machine, data, text)


def utc(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_utc(text: object) -> float | None:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo and 1971 <= moment.year < 3000 else None


def comment(entry: Entry) -> str:
    fields = {"id": entry.id, "kind": entry.kind, "by": entry.by, "at": utc(entry.at)}
    payload = json.dumps(
        {**fields, "machine": entry.machine, **entry.data}, ensure_ascii=False, separators=(",", ":")
    )
    # Nothing inside may end the comment or the line, or open an Obsidian comment.
    escaped = re.sub("[<>%`\x85\u2028\u2029\ufeff]", lambda match: f"\\u{ord(match[0]):04x}", payload)
    return f"{MARKER}{escaped} -->"


def checkbox(label: str, choice: str, verdict: Entry) -> str:
    return f"  - [ ] {label} {MARKER}{choice} {verdict.id} -->"


def parse_entry(line: str) -> Entry | None:
    if MARKER not in line or not line.startswith(_STARTS):
        return None
    try:
        fields = json.loads(line.rstrip().rpartition(MARKER)[2].removesuffix("-->"))
        json.dumps(fields, ensure_ascii=False).encode()  # refuses lone surrogates
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not all(isinstance(fields.get(key), str) for key in _ENVELOPE):
        return None
    entry_id, kind, by, written, machine = (fields.pop(key) for key in _ENVELOPE)
    at = parse_utc(written)
    return None if at is None else Entry(entry_id, kind, by, at, machine, fields)


def parse_entries(lines: list[str]) -> list[Entry]:
    """Every entry with the text under it. A ticked sign-off box counts as the person's entry."""
    found: list[tuple[Entry, list[str]]] = []
    ticks: dict[str, set[str]] = {}
    for line in lines:
        if entry := parse_entry(line):
            found.append((entry, []))
        elif MARKER in line:
            if tick := _TICKED.match(line):
                ticks.setdefault(tick[2], set()).add(tick[1])
        elif found:
            found[-1][1].append(re.sub(r"^\s+> ?", "", line))
    entries = [
        Entry(entry.id, entry.kind, entry.by, entry.at, entry.machine, entry.data, "\n".join(text).strip())
        for entry, text in found
    ]
    for verdict in [entry for entry in entries if entry.id in ticks]:
        kind = "declined" if "reject" in ticks[verdict.id] else "signed"  # both ticked is no approval
        data = {"trace": verdict.string("trace")}
        entries.append(Entry(f"{verdict.id}-{kind}", kind, USER, verdict.at + 0.0005, "", data))
    return entries


def without_comments(text: str) -> str:
    """The prose alone, for readers who pay per token."""
    lines = text.split("\n")
    return "\n".join(line.rpartition(MARKER)[0].rstrip() if MARKER in line else line for line in lines)


def without_new_entries(text: str, earlier: str) -> str:
    """Without the entries that `earlier` lacks: a post down to the next, a log's with its indented lines."""
    known = set(earlier.split("\n")) if MARKER in text else set()
    kept, dropping = [], ""
    for line in text.split("\n"):
        if parse_entry(line):
            dropping = "" if line in known else line[0]
        elif dropping != "#" and not line.startswith(" "):
            dropping = ""
        if not dropping:
            kept.append(line)
    return "\n".join(kept)
