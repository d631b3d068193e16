"""A review is rounds: each has cards, pins and at last a verdict. Pure."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry

FAILURES_TO_DEADLOCK = 3
DIGEST_IN_MINUTES = 24  # hex digits


class Round(NamedTuple):
    number: int
    cards: Sequence[str]  # their ids, one for each reviewer
    pins: str | None  # their digest, or its beginning. None until an entry has recorded it
    task: str = ""  # that it is for, if its opening names one
    opening: Entry | None = None  # None if its one card is all there is to it

    def is_for(self, digest: str) -> bool:
        """Whether those are its pins."""
        return self.pins in (None, digest, digest[:DIGEST_IN_MINUTES])


class Verdict(NamedTuple):
    """Of one reviewer, or of a whole round."""

    entry: Entry
    word: str  # `APPROVED` or `CHANGES_REQUESTED`
    pins: str  # the digest of those that the reviewer saw


class Rounds(NamedTuple):
    """As a review's log has them. `Task.current_round` is what callers ask for."""

    opened: Round | None = None  # the latest that an entry has opened
    failures: int = 0  # rounds that asked for changes, since the person last let it go on
    is_deadlocked: bool = False  # no further round begins until the person says so


def round_number(text: str) -> int:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 7 else 0
