"""The rounds of a meeting, as its minutes have them. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry

FAILURES_TO_DEADLOCK = 3


class Round(NamedTuple):
    number: int
    cards: Sequence[str]  # their ids, one for each reviewer
    pins: str  # how their digest begins
    task: str
    opening: Entry

    def is_for(self, digest: str) -> bool:
        """Whether those are the pins that it was opened with."""
        return bool(self.pins) and digest.startswith(self.pins)


class Verdict(NamedTuple):
    """Of one reviewer, or of a whole round."""

    entry: Entry
    word: str  # `APPROVED` or `CHANGES_REQUESTED`
    pins: str  # the digest of those that the reviewer saw


class Meeting(NamedTuple):
    round: Round | None = None  # the latest; None for a task, or a review of one reviewer and one round
    failures: int = 0  # rounds that asked for changes, since the person last let it go on
    is_deadlocked: bool = False  # no further round begins until the person says so

    @property
    def number(self) -> int:
        return self.round.number if self.round else 0


def round_number(text: str) -> int:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 7 else 0
