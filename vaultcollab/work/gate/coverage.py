"""Whether the person's rulings cover a change of one file. Pure."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.work.pins.record import Change


class Ruling(NamedTuple):
    """The person's yes or no to one change of one file."""

    review: str
    at: float
    is_signed: bool
    change: Change


def covering(rulings: Sequence[Ruling], change: Change, *, is_past: bool = False) -> list[Ruling]:
    """The signatures that lead from the version before to the one after, in turn. None may be overruled.

    Empty if the change is not covered. There are several where signed changes were put into one commit.
    A change `is_past` if a later commit follows it, which may well have taken it back.
    """
    signed = [
        each
        for each in sorted(rulings, key=lambda ruling: -ruling.at)
        if each.is_signed
        and not _is_declined(each, rulings)
        and (is_past or not _is_taken_back(each, rulings))
    ]
    ways: deque[tuple[str, list[Ruling]]] = deque([(change.was, [])])
    reached = {change.was}
    while ways:
        version, way = ways.popleft()
        for ruling in (each for each in signed if each.change.was == version):
            if end_alike(ruling.change, change):
                return [*way, ruling]
            if ruling.change.now not in reached:
                reached.add(ruling.change.now)
                ways.append((ruling.change.now, [*way, ruling]))
    return []


def end_alike(one: Change, other: Change) -> bool:
    return (one.mode, one.now) == (other.mode, other.now)


def _is_declined(signature: Ruling, rulings: Sequence[Ruling]) -> bool:
    """Since then, the person has said no to its result."""
    refusals = (other for other in rulings if not other.is_signed and other.at >= signature.at)
    return any(end_alike(other.change, signature.change) for other in refusals)


def _is_taken_back(signature: Ruling, rulings: Sequence[Ruling]) -> bool:
    """Since then, the person has signed its reversal."""
    later = (other.change for other in rulings if other.is_signed and other.at > signature.at)
    return any((other.now, other.was) == (signature.change.was, signature.change.now) for other in later)
