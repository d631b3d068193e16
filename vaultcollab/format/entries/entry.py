"""An entry: a line of prose that ends in a machine-readable comment, its *marker*.

Task logs and posts to letters and the board are made of them. Text written for someone
is passed through `markup.inert`, so it cannot be one.
"""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import (
    NO_DATA,
    Claimed,
    EntryData,
    Judged,
    Stopped,
    Submitted,
    read_data,
    record_of,
    write_data,
)
from vaultcollab.format.times import parse_utc, utc

MARKER = "<!-- vc1 "
APPROVED = "APPROVED"
CHANGES_REQUESTED = "CHANGES_REQUESTED"
RULES = "2"  # an entry without them keeps the effect that it had under the release that wrote it
TYPED = "typed"  # the `status` of an entry that records what its card says
_STARTS = ("- ", "* ", "## ")
_ENVELOPE = ("id", "kind", "by", "at", "machine")


class Entry(NamedTuple):
    id: str
    kind: EntryKind
    by: str
    at: float
    machine: str  # empty for a ticked box
    data: EntryData = NO_DATA  # the record of its kind
    clock: str = ""  # what its writer's clock said, if `at` had to be later to keep the order
    trace: str = ""
    text: str = ""  # the lines that follow it

    @property
    def written_at(self) -> float:
        """By its writer's clock. `at` orders the entries, and this measures leases."""
        return (self.clock and parse_utc(self.clock)) or self.at

    @property
    def has_rules(self) -> bool:
        return isinstance(self.data, Claimed | Submitted | Stopped | Judged) and bool(self.data.rules)

    @property
    def is_typed(self) -> bool:
        """It records what was typed on its card."""
        return isinstance(self.data, Submitted | Stopped) and self.data.status == TYPED


class Envelope(NamedTuple):
    """What every marker says, in a ledger too."""

    id: str
    kind: str
    by: str
    at: float
    machine: str
    fields: Mapping[str, object]  # those of its kind


def new_id() -> str:
    return os.urandom(6).hex()


def new_entry(kind: EntryKind, by: str, at: float, machine: str, data: EntryData, text: str = "") -> Entry:
    """Fields in another kind's record would be written, and never read."""
    if data is not NO_DATA and not isinstance(data, record_of(kind)):
        raise TypeError(f"{data} is not the record of {kind}")
    return Entry(new_id(), kind, by, at, machine, data, text=text)


def read_fields(kind: EntryKind, fields: Mapping[str, object]) -> tuple[EntryData, str, str]:
    """An entry's `data`, `clock` and `trace`. Unknown fields, and those of a wrong type, are left out."""
    return read_data(kind, fields), _text(fields.get("clock")), _text(fields.get("trace"))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def write_fields(entry: Entry) -> dict[str, object]:
    of_any_kind = {"clock": entry.clock, "trace": entry.trace}
    return write_data(entry.data) | {name: text for name, text in of_any_kind.items() if text}


def spell_marker(envelope: Envelope) -> str:
    opening = {name: getattr(envelope, name) for name in _ENVELOPE} | {"at": utc(envelope.at)}
    return as_marker(json.dumps({**opening, **envelope.fields}, ensure_ascii=False, separators=(",", ":")))


def as_marker(payload: str) -> str:
    """Nothing in its JSON may end the comment or the line, or open an Obsidian comment."""
    escaped = re.sub("[<>%`\x85\u2028\u2029\ufeff]", lambda match: f"\\u{ord(match[0]):04x}", payload)
    return f"{MARKER}{escaped} -->"


def parse_marker(payload: str) -> Envelope | None:
    try:
        fields = json.loads(payload)
        if "\\u" in payload:
            json.dumps(fields, ensure_ascii=False).encode()  # refuses lone surrogates
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict) or not all(isinstance(fields.get(key), str) for key in _ENVELOPE):
        return None
    if (at := parse_utc(fields["at"])) is None:
        return None
    return Envelope(fields["id"], fields["kind"], fields["by"], at, fields["machine"], fields)


def marker_of(entry: Entry) -> str:
    return spell_marker(
        Envelope(entry.id, entry.kind, entry.by, entry.at, entry.machine, write_fields(entry))
    )


def parse_payload(payload: str) -> Entry | None:
    if (envelope := parse_marker(payload)) is None:
        return None
    kind = EntryKind(envelope.kind)
    said = read_fields(kind, envelope.fields)
    return Entry(envelope.id, kind, envelope.by, envelope.at, envelope.machine, *said)


def is_renewal(line: str) -> bool:
    """Only as vaultcollab writes one: the fingerprint depends on this rule."""
    if not line.startswith(_STARTS) or not (EntryKind.RENEWED in line or "\\u" in line):
        return False
    entry = parse_payload(line.rstrip().rpartition(MARKER)[2].removesuffix("-->"))
    return entry is not None and entry.kind is EntryKind.RENEWED
