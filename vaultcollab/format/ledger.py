"""The facts in a ledger: a record for each kind, whose fields are those of its marker. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.entries.entry import Envelope, new_id, parse_marker, spell_marker
from vaultcollab.format.entries.markers import find_markers
from vaultcollab.format.fences import find_code
from vaultcollab.format.notes.markup import literal
from vaultcollab.format.records import from_plain, to_plain
from vaultcollab.format.times import local_time, parse_utc

PAUSED, RESUMED = "paused", "resumed"
LARGEST_FIGURE = 10**12


class Read(NamedTuple):
    """A receipt that no footer holds."""

    path: str = ""
    version: str = ""


class Typed(NamedTuple):
    """The version that a receipt typed by hand covers."""

    path: str = ""
    version: str = ""
    mark: str = ""


class Renamed(NamedTuple):
    path: str = ""  # that the card had
    task: str = ""  # its path now


class Departed(NamedTuple):
    """A task has left the queue."""

    path: str = ""
    task: str = ""  # its id
    status: str = ""
    retry: str = ""
    version: str = ""


class Secret(NamedTuple):
    """The credentials are now at that path in the vault."""

    path: str = ""


class Pause(NamedTuple):
    holder: str = ""  # the agent
    status: str = ""
    clock: str = ""  # when it was given; the entry's own time only orders it


class Occurred(NamedTuple):
    """A schedule has opened its task for that time, or has skipped it."""

    path: str = ""
    schedule: str = ""  # the id of its `scheduled` entry
    time: str = ""


class Decision(NamedTuple):
    """Its number, and how it has ended."""

    decision: str = ""  # its id
    number: str = ""
    cause: str = ""
    path: str = ""
    mark: str = ""  # the part of that note
    holder: str = ""  # the agent that hears of the answer
    task: str = ""
    sketch: str = ""
    since: str = ""
    status: str = ""  # its ending, if that is final
    answer: str = ""  # the path of the note that holds it
    verdict: str = ""
    via: str = ""
    aside: str = ""  # the marks of the lines that an agent may have written


class Ran(NamedTuple):
    """What a run has cost. None for what is not known."""

    run: str = ""  # its id
    project: str = ""
    task: str = ""
    seconds: float = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None

    @property
    def is_sound(self) -> bool:
        """A line may have been edited, and a sum must not overflow."""
        figures = (self.seconds, self.input_tokens, self.output_tokens, self.cost_usd)
        return bool(self.run) and all(0 <= (figure or 0) < LARGEST_FIGURE for figure in figures)


FactData = Read | Typed | Renamed | Departed | Secret | Pause | Occurred | Decision | Ran
_KINDS: dict[str, type[FactData]] = {
    "read": Read,
    "typed": Typed,
    "renamed": Renamed,
    "departed": Departed,
    "secret": Secret,
    "pause": Pause,
    "occurred": Occurred,
    "decision": Decision,
    "ran": Ran,
}


class Fact(NamedTuple):
    data: FactData
    at: float = 0  # 0 for when it is written
    by: str = "vaultcollab"  # or the agent that has read the note, or had the run

    @property
    def kind(self) -> str:
        return next(kind for kind, record in _KINDS.items() if isinstance(self.data, record))

    @property
    def subject(self) -> str:
        """A later fact on the same subject replaces an earlier one."""
        match self.data:
            case Decision(decision=name) | Pause(holder=name) | Ran(run=name) | Occurred(schedule=name):
                about = name
            case Typed(path=path, mark=mark):
                about = f"{path}\n{mark}"
            case other:
                about = other.path
        return f"{self.kind}\n{self.by}\n{about}"


class Parsed(NamedTuple):
    facts: list[tuple[Fact, range]]  # each with its lines
    is_damaged: bool  # it has a marker that cannot be read


def fact_of(kind: str, fields: object, at: float, by: str) -> Fact | None:
    """None for a kind of a later release."""
    return Fact(from_plain(_KINDS[kind], fields), at, by) if kind in _KINDS else None


def parse(lines: Sequence[str]) -> Parsed:
    facts, is_damaged = [], False
    for payload, first, last in find_markers(lines, find_code(lines)):
        if (envelope := parse_marker(payload)) is None:
            is_damaged = True
        elif fact := fact_of(envelope.kind, envelope.fields, envelope.at, envelope.by):
            facts.append((fact, range(first, last + 1)))
    return Parsed(facts, is_damaged)


def line_of(fact: Fact, machine: str) -> str:
    data, at = fact.data, fact.at
    about = data.holder if isinstance(data, Pause) else data.task if isinstance(data, Ran) else data.path
    given_at = parse_utc(data.clock) if isinstance(data, Pause) else at
    marker = spell_marker(Envelope(new_id(), fact.kind, fact.by, at, machine, to_plain(data)))
    return f"- {local_time(given_at or at)} {fact.by}: {literal(about)} {marker}\n"
