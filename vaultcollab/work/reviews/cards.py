"""A review and its cards: finding one from the other, and the pins that they hold."""

from vaultcollab.errors import RefusedError
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.work.pins.record import Pins, pins_in
from vaultcollab.work.tasks.catalog import Task, find_task, load_task, look_up


def card_with_id(ctx: Context, card_id: str) -> Task | None:
    """None if it has left, or has not been synced yet."""
    rows = look_up(ctx, card_id) if ctx.journal.index.cards_with_id(card_id) else []
    return load_task(ctx, rows[0]) if len(rows) == 1 else None


def cards_of(ctx: Context, review: Task) -> list[Task]:
    """Those of its latest round that are there. With one reviewer and one round, its own."""
    if (latest := review.state.meeting.round) is None:
        return [] if review.is_a_meeting else [review]
    return [card for card_id in latest.cards if (card := card_with_id(ctx, card_id))]


def find_whole(ctx: Context, name: str) -> Task:
    """For a card of a meeting, its review."""
    task = find_task(ctx, name)
    return (card_with_id(ctx, task.meeting_id) if task.meeting_id else None) or task


def own_card(ctx: Context, meeting: Task, agent: str) -> Task:
    cards = cards_of(ctx, meeting)
    if (card := next((card for card in cards if agent in card.card.facts.to), None)) is None:
        if meeting.card.facts.sender == agent:
            raise RefusedError("own_review")
        raise RefusedError("not_your_card.none", id=meeting.id, agent=agent)
    return card


def card_claimed_with(ctx: Context, meeting: Task, token_hash: str) -> Task | None:
    claimed = (
        card
        for card in cards_of(ctx, meeting)
        for lease in card.state.claims
        if lease.token_hash == token_hash
    )
    return next(claimed, None)


def require_review(task: Task) -> None:
    if not task.is_review:
        raise RefusedError("not_a_review", id=task.id)


def read_pins(ctx: Context, review: Task) -> Pins:
    if (pins := pins_if_sound(ctx, review)) is None:
        raise RefusedError("no_pins", id=review.id)
    return pins


def pins_if_sound(ctx: Context, review: Task) -> Pins | None:
    """Of its latest round. None if they are gone, or are not those that the round or the verdict was for."""
    latest, verdict = review.state.meeting.round, review.state.verdict
    for card in cards_of(ctx, review):
        if (pins := pins_in(load_note(ctx, card.card).body, card.id)) is None:
            continue
        if latest.is_for(pins.digest()) if latest else verdict is None or verdict.pins == pins.digest():
            return pins
    return None
