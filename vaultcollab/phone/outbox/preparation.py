"""Preparing events to leave the machine: brought up to date, and with their secrets masked."""

import logging
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cache
from typing import cast

from vaultcollab.phone.wording.headline import headline, subject_of
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import UNTELLABLE, Alert, Asked
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.vault.layout import name_of, original_of
from vaultcollab.words import say

logger = logging.getLogger(__name__)


def as_they_stand(ctx: Context, events: Sequence[EventRow]) -> list[EventRow]:
    """A decision that closed while its push waited does not ring, and asks for nothing."""

    def now(event: EventRow) -> EventRow:
        if isinstance(what := event.what, Asked):
            decision = ctx.journal.decisions.get(what.decision)
            if decision is None or decision.ending:
                return event._replace(what=what._replace(is_over=True), urgent=False, excerpt="")
        return event

    return list(map(now, events))


def masked_for_a_phone(ctx: Context, events: Sequence[EventRow]) -> list[EventRow]:
    """All that goes to a phone is masked here, before it is cut to size or escaped."""
    mask = cache(ctx.credentials.reload().mask)
    masked = (_masked(_with_title(ctx, event), mask) for event in events)
    return [_or_its_stand_in(event, ctx.config.language) for event in masked]


def _with_title(ctx: Context, event: EventRow) -> EventRow:
    """An alert has only the path of its note."""
    if not (isinstance(event.what, Alert) and event.path):
        return event
    original = event._replace(path=original_of(event.path))
    note = ctx.journal.index.get(subject_of(original))
    return event._replace(title=note.title if note else name_of(original.path))


def _masked(event: EventRow, mask: Callable[[str], str]) -> EventRow:
    """Every text in it, whatever its field, so that a new kind of event cannot forget one."""

    def hidden(value: object) -> object:
        match value:
            case Enum():
                return value
            case str():
                return mask(value)
            case dict():
                return {name: hidden(each) for name, each in value.items()}
            case list() | tuple():
                return getattr(value, "_make", list)(map(hidden, value))
        return value

    return cast(EventRow, hidden(event))


def _or_its_stand_in(event: EventRow, language: str) -> EventRow:
    """One event that cannot be put into words must not block the channel."""
    try:
        headline(event, language)
    except Exception:
        logger.exception("%s", say(language, "cli.not_told", number=event.seq))
        return event._replace(what=UNTELLABLE)
    return event
