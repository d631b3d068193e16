"""A review and its cards: finding one from the other, and the pins that they hold."""

from vaultcollab.errors import RefusedError
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.work.pins.record import Pins, pins_in
from vaultcollab.work.tasks.lookup import look_up
from vaultcollab.work.tasks.task import Task, find_task, load_task


def card_with_id(ctx: Context, card_id: str) -> Task | None:
    """None if it has left, or has not been synced yet."""
    rows = look_up(ctx, card_id) if ctx.journal.index.cards_with_id(card_id) else []
    return load_task(ctx, rows[0]) if len(rows) == 1 else None


def cards_of(ctx: Context, review: Task) -> list[Task]:
    """Those of its current round that are there."""
    cards = (review if name == review.id else card_with_id(ctx, name) for name in review.current_round.cards)
    return [card for card in cards if card]


def reviewers_cards(ctx: Context, review: Task) -> list[Task]:
    """Those that are not the review's own."""
    return [card for card in cards_of(ctx, review) if card is not review]


def find_whole(ctx: Context, name: str) -> Task:
    """For a card of a meeting, its review."""
    task = find_task(ctx, name)
    return (card_with_id(ctx, task.meeting_id) if task.meeting_id else None) or task


def card_to_claim(ctx: Context, task: Task, agent: str) -> Task:
    """The task itself, or the agent's own card in its round."""
    for card in cards_of(ctx, task) if task.is_review else [task]:
        if card is task or agent in card.card.facts.to:
            return card
    if task.card.facts.sender == agent:
        raise RefusedError("own_review")
    raise RefusedError("not_your_card.none", id=task.id, agent=agent)


def card_claimed_with(ctx: Context, task: Task, token_hash: str) -> Task:
    """The card in its round that the token was for, or else the task itself."""
    cards = cards_of(ctx, task) if task.is_review else []
    return next(
        (card for card in cards for lease in card.state.claims if lease.token_hash == token_hash), task
    )


def require_review(task: Task) -> None:
    if not task.is_review:
        raise RefusedError("not_a_review", id=task.id)


def read_pins(ctx: Context, review: Task) -> Pins:
    if (pins := pins_if_sound(ctx, review)) is None:
        raise RefusedError("no_pins", id=review.id)
    return pins


def pins_if_sound(ctx: Context, review: Task) -> Pins | None:
    """Of its current round. None if they are gone, or are not those that the round was for."""
    found = (pins_in(load_note(ctx, card.card).body, card.id) for card in cards_of(ctx, review))
    return next((pins for pins in found if pins and review.current_round.is_for(pins.digest())), None)
