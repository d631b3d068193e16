"""An entry: a line of prose that ends in a machine-readable comment, its *marker*.

Task logs, the ledger and posts to letters and the board are made of them. Text written for someone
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
    step: str = ""
    steps: tuple[Step, ...] | None = None
    next: str | None = None  # the assignees of the steps that are ready now
    retry: str | None = None  # the task that a rejection opened; "" at the last one
    holder: str = ""  # of a lease that ran out, or the agent that is reminded
    path: str = ""  # these three make a receipt in the ledger
    version: str = ""
    mark: str = ""
    undoes: str = ""  # the id of the entry that it takes back
    task: str = ""  # that a round or a signature is for; in the ledger, the id of a card that went
    status: str = ""
    run: str = ""  # the watcher's run for which a claim was made
    decision: str = ""  # its id; these eight are its row in the ledger
    number: str = ""
    cause: str = ""
    sketch: str = ""
    answer: str = ""
    since: str = ""
    via: str = ""
    aside: str = ""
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


def new_entry(kind: EntryKind, by: str, at: float, machine: str, data: EntryData, text: str = "") -> Entry:
    return Entry(os.urandom(6).hex(), kind, by, at, machine, data, text)


def marker_of(entry: Entry) -> str:
    envelope = zip(_ENVELOPE, (entry.id, entry.kind, entry.by, utc(entry.at), entry.machine), strict=True)
    payload = json.dumps(dict(envelope) | entry.data.to_json(), ensure_ascii=False, separators=(",", ":"))
    # Nothing inside may end the comment or the line, or open an Obsidian comment.
    escaped = re.sub("[<>%`\x85\u2028\u2029\ufeff]", lambda match: f"\\u{ord(match[0]):04x}", payload)
    return f"{MARKER}{escaped} -->"


def parse_payload(payload: str) -> Entry | None:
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
    kind, data = EntryKind(fields["kind"]), EntryData.from_json(fields)
    return Entry(fields["id"], kind, fields["by"], at, fields["machine"], data)


def is_renewal(line: str) -> bool:
    """Only as vaultcollab writes one: the fingerprint depends on this rule."""
    if not line.startswith(_STARTS) or not (EntryKind.RENEWED in line or "\\u" in line):
        return False
    entry = parse_payload(line.rstrip().rpartition(MARKER)[2].removesuffix("-->"))
    return entry is not None and entry.kind is EntryKind.RENEWED
