"""Concluding a round once its cards say how it went, closing those that are left, and ending a deadlock."""

from collections.abc import Iterator, Sequence

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.entry import APPROVED, CHANGES_REQUESTED, RULES, Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Judged
from vaultcollab.format.names import USER
from vaultcollab.mail import compose
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Status, TaskRow
from vaultcollab.words import status_named
from vaultcollab.work.reviews.cards import card_with_id, cards_of, pins_if_sound
from vaultcollab.work.reviews.minutes import approval_text, failure_text
from vaultcollab.work.reviews.rounds import FAILURES_TO_DEADLOCK, Round
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.lookup import find_departure
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task


def conclude(ctx: Context, name: str) -> None:
    """Nothing happens while the round goes on."""
    with log.changing(ctx, name) as review:
        if not is_over(ctx, review):
            return
        latest, cards, pins = review.current_round, cards_of(ctx, review), pins_if_sound(ctx, review)
        data, kind = Judged(round=str(latest.number), project=review.project or ""), EntryKind.CONCLUDED
        if pins and _is_unanimous(latest, cards):
            data = data._replace(verdict=APPROVED, rules=RULES, task=review.about)
            text = approval_text(ctx, cards, pins)
        else:
            text = failure_text(ctx, review, cards)
            if not any(card.status is Status.STALE for card in cards):
                data = data._replace(verdict=CHANGES_REQUESTED)
                if review.state.rounds.failures + 1 >= FAILURES_TO_DEADLOCK:
                    kind = EntryKind.DEADLOCKED
        log.append(ctx, review, kind, "vaultcollab", text, data, follows=latest.opening)
        close_needless_cards(ctx)


def is_over(ctx: Context, review: Task) -> bool:
    """Whether its cards have decided a round that its log has still to conclude."""
    latest = review.current_round
    if latest.opening is None or review.status is not Status.OPEN:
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
    return sum(latest.is_for(verdict.pins) for verdict in filter(None, verdicts)) == len(latest.cards)


def needless_cards(ctx: Context) -> Iterator[tuple[TaskRow, Entry]]:
    """Those whose round is over, with the latest round. One whose round has not been synced is left alone."""
    for row in (row for row in current_tasks(ctx).in_open_rounds() if row.meeting):
        if (review := card_with_id(ctx, row.meeting)) is None:
            continue
        latest = review.current_round
        is_needed = review.status is Status.OPEN and row.id in latest.cards
        if latest.opening and row.round <= latest.number and not is_needed:
            yield row, latest.opening


def close_needless_cards(ctx: Context) -> None:
    for row, opening in needless_cards(ctx):
        with log.changing(ctx, row.path) as card:
            if card.status in UNFINISHED:
                log.append(ctx, card, EntryKind.CLOSED, "vaultcollab", follows=opening)


def resume(ctx: Context, name: str, remark: str) -> None:
    """The person lets a meeting go on whose rounds kept failing."""
    with log.changing(ctx, name) as review:
        if not review.state.rounds.is_deadlocked:
            raise RefusedError(
                "wrong_status",
                id=review.id,
                status=status_named(review.status),
                allowed=status_named(Status.SUBMITTED),
            )
        log.append(ctx, review, EntryKind.RESUMED, USER, compose.checked_text(remark, required=False))
