"""What a card's start, due date and rule come to. Pure.

The grammar is loaded only for a card that has one.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultcollab.errors import UsageError
from vaultcollab.format.cards.meanings import Field, StatedTime, Times, Unclear
from vaultcollab.format.cards.values import is_nothing
from vaultcollab.format.cards.vocabulary import Vocabulary, plain

if TYPE_CHECKING:
    from vaultcollab.format.timing.reading import Moment
    from vaultcollab.format.timing.recurrence import Rule

_NO_TIME = ("false", "never", "once", "asap", "anytime", "否", "不重复", "一次", "尽快", "随时", "不限")


def stated_among(values: Sequence[str], vocabulary: Vocabulary, written_at: float) -> StatedTime:
    """Of `start` and `scheduled`, it is the one that holds the card back for longer."""
    words = (each for each in values if not (is_nothing(each, vocabulary) or plain(each) in _NO_TIME))
    stated = [StatedTime(each, written_at) for each in words]
    if stated[1:]:
        return max(stated, key=lambda each: moment.at if (moment := moment_of(each)) else math.inf)
    return stated[0] if stated else StatedTime(said_at=written_at)


def as_first_seen(times: Times, before: Times) -> Times:
    """So that "tomorrow" does not move on with each edit or footer."""
    return Times._make(old if old.words == new.words else new for new, old in zip(times, before, strict=True))


def moment_of(stated: StatedTime) -> Moment | None:
    if not stated.words:
        return None
    from vaultcollab.format.timing.reading import moment_in

    try:
        return moment_in(stated.words, stated.said_at)
    except UsageError:  # which `refusals_of` tells
        return None


def rule_of(times: Times) -> Rule:
    from vaultcollab.format.timing.reading import rule_in

    return rule_in(times.repeat.words, times.repeat.said_at, moment_of(times.start))


def refusals_of(times: Times) -> dict[Unclear, UsageError]:
    """For each that is not understood, what a command would say to the same words."""
    refusals = {}
    for field, stated in times.by_field():
        if stated.words:
            from vaultcollab.format.timing.reading import moment_in

            try:
                rule_of(times) if field is Field.REPEAT else moment_in(stated.words, stated.said_at)
            except UsageError as refusal:
                refusals[Unclear(field, stated.words)] = refusal
    return refusals
