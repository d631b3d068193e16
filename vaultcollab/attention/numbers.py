"""Opening a decision: its id, its number, and whether the person has still to hear of it."""

import itertools
from collections.abc import Iterator

from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow

_LATELY = 180 * 86400  # for so long, an old push cannot answer a new question
_TRIES_FOR_EACH_LENGTH = {3: 8, 4: 200}


def id_for(*particulars: object) -> str:
    return locations.short_hash("\n".join(map(str, particulars)), 12)


def numbers_for(decision_id: str) -> Iterator[int]:
    """Short ones first. They follow from the id, so that two machines choose alike. Pure."""
    for length in itertools.count(3):
        least = 10 ** (length - 1)
        for attempt in range(_TRIES_FOR_EACH_LENGTH.get(length, 10)):
            yield least + int(id_for(decision_id, length, attempt), 16) % (9 * least)


def open_decision(ctx: Context, draft: DecisionRow) -> DecisionRow:
    """Call in a transaction. A draft without an id gets one that is free."""
    table, standing, now = ctx.journal.decisions, ctx.journal.scan_state.get(), ctx.clock()
    ids = (id_for(draft.path, draft.part, count) for count in itertools.count())
    decision_id = draft.id or next(each for each in ids if table.get(each) is None)
    number = next(each for each in numbers_for(decision_id) if not table.is_in_use(each, now - _LATELY))
    table.put(row := draft._replace(id=decision_id, number=number, followed_up=not draft.is_a_question))
    is_old_news = standing.upgraded and draft.opened_at < standing.began_at
    if is_old_news and not ctx.journal.events.undispatched_at(draft.path):
        ctx.journal.events.first_time(told_key(row.id), now)
    return row


def told_key(decision_id: str, *, again: bool = False) -> str:
    return f"asked{'_again' * again}:{decision_id}"
