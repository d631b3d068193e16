"""Ending a round, once its cards say how it went."""

from collections.abc import Sequence

from vaultcollab.format.entries.entry import APPROVED, CHANGES_REQUESTED, RULES, EntryData
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.reviews.minutes import approval_text, failure_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Status
from vaultcollab.tasks import log
from vaultcollab.tasks.cards import close_needless_cards
from vaultcollab.tasks.catalog import Task, find_departure
from vaultcollab.tasks.meetings import cards_of, pins_if_sound
from vaultcollab.tasks.rounds import FAILURES_TO_DEADLOCK, Round


def conclude(ctx: Context, name: str) -> None:
    """Nothing happens while the round goes on."""
    with log.changing(ctx, name) as review:
        if (latest := review.state.meeting.round) is None or not is_over(ctx, review):
            return
        cards, pins = cards_of(ctx, review), pins_if_sound(ctx, review)
        data, kind = EntryData(round=str(latest.number)), EntryKind.CONCLUDED
        if pins and _is_unanimous(latest, cards):
            data = data._replace(verdict=APPROVED, rules=RULES, task=review.about)
            text = approval_text(ctx, cards, pins)
        else:
            text = failure_text(ctx, review, cards)
            if not any(card.status is Status.STALE for card in cards):
                data = data._replace(verdict=CHANGES_REQUESTED)
                if review.state.meeting.failures + 1 >= FAILURES_TO_DEADLOCK:
                    kind = EntryKind.DEADLOCKED
        log.append(ctx, review, kind, "vaultcollab", text, data, follows=latest.opening)
        close_needless_cards(ctx)


def is_over(ctx: Context, review: Task) -> bool:
    latest = review.state.meeting.round
    if latest is None or review.status is not Status.OPEN:
        return False
    cards = cards_of(ctx, review)
    if any(card.status is Status.STALE for card in cards):
        return True  # the others would only find the same
    if any(card.status in UNFINISHED for card in cards):
        return False
    # A card that another machine wrote may still be on its way.
    missing = set(latest.cards) - {card.id for card in cards}
    return latest.opening.machine == ctx.machine or all(find_departure(ctx, name) for name in missing)


def _is_unanimous(latest: Round, cards: Sequence[Task]) -> bool:
    verdicts = [card.state.verdict for card in cards if card.state.is_approved]
    return sum(latest.is_for(verdict.data.pins) for verdict in filter(None, verdicts)) == len(latest.cards)
