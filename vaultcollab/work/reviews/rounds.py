"""The rounds of a meeting, as its minutes have them. Pure."""

from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry

FAILURES_TO_DEADLOCK = 3


class Round(NamedTuple):
    number: int
    opening: Entry

    @property
    def cards(self) -> list[str]:
        """Their ids, one for each reviewer."""
        return self.opening.data.cards.split()

    def is_for(self, digest: str) -> bool:
        """Whether those are the pins that it was opened with."""
        return bool(self.opening.data.pins) and digest.startswith(self.opening.data.pins)


class Meeting(NamedTuple):
    round: Round | None = None  # the latest; None for a task, or a review of one reviewer and one round
    failures: int = 0  # rounds that asked for changes, since the person last let it go on
    is_deadlocked: bool = False  # no further round begins until the person says so

    @property
    def number(self) -> int:
        return self.round.number if self.round else 0


def round_number(text: str) -> int:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 7 else 0
