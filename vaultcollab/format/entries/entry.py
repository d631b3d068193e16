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
from vaultcollab.format.entries.steps import Step, read_steps, write_steps
from vaultcollab.format.times import parse_utc, utc

MARKER = "<!-- vc1 "
APPROVED = "APPROVED"
CHANGES_REQUESTED = "CHANGES_REQUESTED"
RULES = "2"  # an entry without them keeps the effect that it had under the release that wrote it
TYPED = "typed"  # the `status` of an entry that records what its card says
_STARTS = ("- ", "* ", "## ")
_ENVELOPE = ("id", "kind", "by", "at", "machine")


class EntryData(NamedTuple):
    """What a marker says beyond who did what and when. A field left at its default is not written."""

    lease: str = ""  # the hash of the token that it was made with, or is about
    expires: str = ""
    verdict: str = ""
    pins: str = ""  # the digest of the pins that a verdict is for
    round: str = ""  # of a meeting, from 1
    cards: str = ""  # the ids of a round's cards, with spaces between
    decided: str = ""  # the ids of verdicts that the person decided on before this submission
    version: str = ""  # of the card that was claimed
    step: str = ""
    steps: tuple[Step, ...] | None = None
    next: str | None = None  # the assignees of the steps that are ready now
    retry: str | None = None  # the task that a rejection opened; "" at the last one
    holder: str = ""  # of a lease that ran out, or the agent that is reminded
    undoes: str = ""  # the id of the entry that it takes back
    task: str = ""  # that a round or a signature is for
    status: str = ""
    run: str = ""  # the watcher's run for which a claim was made
    decision: str = ""  # the id of a question
    number: str = ""
    rules: str = ""
    clock: str = ""  # what its writer's clock said, if `at` had to be later to keep the order
    trace: str = ""

    def to_json(self) -> dict[str, object]:
        defaults = self._field_defaults
        fields = {name: value for name, value in self._asdict().items() if value != defaults[name]}
        return fields if self.steps is None else {**fields, "steps": write_steps(self.steps)}

    @classmethod
    def from_json(cls, fields: Mapping[str, object]) -> "EntryData":
        """Unknown fields, and those of a wrong type, are left out."""
        texts = {name: value for name, value in fields.items() if name in _TEXTS and isinstance(value, str)}
        return cls(**texts, steps=read_steps(fields["steps"]) if "steps" in fields else None)


_TEXTS = frozenset(EntryData._fields) - {"steps"}
NO_DATA = EntryData()


class Entry(NamedTuple):
    id: str
    kind: EntryKind
    by: str
    at: float
    machine: str  # empty for a ticked box
    data: EntryData = NO_DATA
    text: str = ""  # the lines that follow it

    @property
    def written_at(self) -> float:
        """By its writer's clock. `at` orders the entries, and this measures leases."""
        return (self.data.clock and parse_utc(self.data.clock)) or self.at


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
    return Entry(new_id(), kind, by, at, machine, data, text)


def spell_marker(envelope: Envelope) -> str:
    opening = {name: getattr(envelope, name) for name in _ENVELOPE} | {"at": utc(envelope.at)}
    payload = json.dumps({**opening, **envelope.fields}, ensure_ascii=False, separators=(",", ":"))
    # Nothing inside may end the comment or the line, or open an Obsidian comment.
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
        Envelope(entry.id, entry.kind, entry.by, entry.at, entry.machine, entry.data.to_json())
    )


def parse_payload(payload: str) -> Entry | None:
    if (envelope := parse_marker(payload)) is None:
        return None
    entry_id, kind, by, at, machine, fields = envelope
    return Entry(entry_id, EntryKind(kind), by, at, machine, EntryData.from_json(fields))


def is_renewal(line: str) -> bool:
    """Only as vaultcollab writes one: the fingerprint depends on this rule."""
    if not line.startswith(_STARTS) or not (EntryKind.RENEWED in line or "\\u" in line):
        return False
    entry = parse_payload(line.rstrip().rpartition(MARKER)[2].removesuffix("-->"))
    return entry is not None and entry.kind is EntryKind.RENEWED
