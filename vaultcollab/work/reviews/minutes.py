"""What the reviewers of a round have said, as the minutes, the next cards and the phone have it."""

from collections.abc import Sequence

from vaultcollab.errors import UsageError, explain
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.notes import markup
from vaultcollab.scan.excerpts import excerpt_of, whole_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.pins.files import changed_files
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.pins.summary import bullets, file_lines, short_names
from vaultcollab.work.reviews.cards import cards_of, pins_if_sound
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task

_MOST_IN_MINUTES = 50
_MOST_ON_A_PHONE = 6
_LONGEST_FINDING = 20_000  # characters that are copied; its card has the rest


def approval_text(ctx: Context, cards: Sequence[Task], pins: Pins) -> str:
    """A log quotes its entries' texts, which makes this one and the next a callout."""
    title = _checkpoints(ctx, pins) or ctx.say("note.minutes.findings")
    return f"[!success] {title}\n{_opinions(ctx, cards)}\n\n{files_text(ctx, pins)}"


def failure_text(ctx: Context, review: Task, cards: Sequence[Task]) -> str:
    """Folded, since a later round will follow it."""
    heard = {reviewer for card in cards for reviewer in card.card.facts.to}
    unheard = (markup.literal(name) for name in review.card.facts.to if name not in heard)
    said = (_opinions(ctx, cards), *(ctx.say("note.minutes.absent", who=name) for name in unheard))
    return f"[!failure]- {ctx.say('note.minutes.findings')}\n" + "\n\n".join(filter(None, said))


def files_text(ctx: Context, pins: Pins) -> str:
    return f"{ctx.say('note.minutes.files')}\n{bullets(file_lines(ctx, pins, _MOST_IN_MINUTES))}"


def findings_of(ctx: Context, review: Task) -> str:
    """Of its latest round, with the person's reason if they declined it."""
    ruling = review.state.ruling
    said = [_opinions(ctx, cards_of(ctx, review))]
    if ruling and ruling.kind is EntryKind.DECLINED:
        said.append(_spoken(ctx.say("note.minutes.declined"), log.words_of(ctx, review, ruling)))
    return "\n\n".join(filter(None, said))


def summary_of(ctx: Context, review: Task) -> str:
    """Of an approval, for a phone: the round, the checkpoints and the files."""
    if (pins := pins_if_sound(ctx, review)) is None:
        return ctx.say("push.review.no_pins")
    outcome = (
        ctx.say("push.review.round", round=review.round) if review.round > 1 else "",
        _checkpoints(ctx, pins),
    )
    lines = (
        changes_warning(ctx, pins),
        " · ".join(filter(None, outcome)),
        *file_lines(ctx, pins, _MOST_ON_A_PHONE),
    )
    return "\n".join(filter(None, lines))


def changes_warning(ctx: Context, pins: Pins) -> str:
    try:
        changed = changed_files(ctx, pins)
    except (OSError, UsageError) as error:
        return ctx.say("push.review.unreadable", why=explain(error, ctx.config.language).message)
    return ctx.say("push.review.changed", files=short_names(ctx, changed)) if changed else ""


def findings_in_brief(ctx: Context, review: Task, length: int) -> str:
    """As plain text. Each reviewer has an equal share of the length."""
    cards = _in_order(cards_of(ctx, review))
    credentials = ctx.credentials.reload()
    return "\n".join(excerpt_of(_opinion(ctx, card), credentials, "", length // len(cards)) for card in cards)


def findings_in_full(ctx: Context, review: Task) -> str:
    """As plain text."""
    return whole_text(_opinions(ctx, cards_of(ctx, review)), ctx.credentials.reload())


def _checkpoints(ctx: Context, pins: Pins) -> str:
    """An approval needs all of them."""
    return ctx.say("push.review.checkpoints", count=len(pins.checks)) if pins.checks else ""


def _opinions(ctx: Context, cards: Sequence[Task]) -> str:
    return "\n\n".join(_opinion(ctx, card) for card in _in_order(cards))


def _in_order(cards: Sequence[Task]) -> list[Task]:
    """Those against come first, as a push shows only the beginning."""
    return sorted(cards, key=lambda card: (card.state.verdict is None, card.state.is_approved))


def _opinion(ctx: Context, card: Task) -> str:
    state = card.state
    if state.verdict:
        key, entry = "approves" if state.is_approved else "objects", state.verdict.entry
    elif card.status is Status.STALE and state.ended_by:
        key, entry = "stale", state.ended_by
    else:
        key = "waiting" if card.status in (Status.OPEN, Status.CLAIMED) else "absent"
        return ctx.say(f"note.minutes.{key}", who=markup.literal(", ".join(card.card.facts.to)))
    words = log.words_of(ctx, card, entry)
    if entry.kind is EntryKind.VERDICT:  # under which the files are listed for the person
        words = words.rsplit(ctx.say("note.minutes.files"), 1)[0]
    return _spoken(ctx.say(f"note.minutes.{key}", who=markup.literal(entry.by)), words)


def _spoken(heading: str, words: str) -> str:
    """Quoted, so that nobody's words can pass for another's."""
    kept = words.strip() if len(words) <= _LONGEST_FINDING else f"{words[:_LONGEST_FINDING]}…"
    lines = markup.without_calls(markup.inert(kept)).splitlines()
    return "\n".join([heading, *(f"> {line}".rstrip() for line in lines)])
