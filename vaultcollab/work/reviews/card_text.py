"""What a reviewer reads: the request, earlier findings, the difference and the pins."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.notes import markup
from vaultcollab.store.context import Context
from vaultcollab.work.pins import difference
from vaultcollab.work.pins.files import differences
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.pins.summary import bullets, file_lines
from vaultcollab.writer.edits import fill

_MOST_LISTED = 50


class Earlier(NamedTuple):
    """The round before this one."""

    number: int
    pins: Pins
    findings: str
    reply: str  # the requester's


def brief_of(ctx: Context, body: str, checks: Sequence[str]) -> str:
    """The part that every round has."""
    numbered = [f"{number}. {markup.literal(check, 1000)}" for number, check in enumerate(checks, 1)]
    return _paragraphs(markup.inert(body), _section(ctx.say("note.checkpoints"), "\n".join(numbered)))


def brief_in(card_body: str, *, has_pins: bool) -> str:
    """Between its title and its pins, which are the last section."""
    text = card_body.rpartition("\n## ")[0] if has_pins else card_body
    return text.partition("\n")[2].strip("\n")


def meeting_card(title: str, brief: str) -> str:
    return _paragraphs(f"# {markup.literal(title)}", brief)


def reviewer_card(ctx: Context, title: str, brief: str, pins: Pins, earlier: Earlier | None) -> str:
    opening = _paragraphs(brief, *(_about_the_earlier_round(ctx, earlier) if earlier else ()))
    changes = _paragraphs(_since(ctx, earlier, pins) if earlier else "", _against_head(ctx, pins))
    return fill(
        ctx,
        "review.md",
        title=markup.literal(title),
        body=f"{opening}\n\n" if opening else "",
        changes=f"{changes}\n\n" if changes else "",
        pins=pins.block(),
    )


def _about_the_earlier_round(ctx: Context, earlier: Earlier) -> list[str]:
    return [
        _section(ctx.say("note.review.findings", round=earlier.number), markup.inert(earlier.findings)),
        _section(ctx.say("note.review.reply"), markup.without_calls(markup.inert(earlier.reply))),
    ]


def _since(ctx: Context, earlier: Earlier, pins: Pins) -> str:
    listed = bullets(differences(ctx, earlier.pins.files, pins.files))
    text = _paragraphs(listed, difference.since(ctx, earlier.pins, pins)) or ctx.say("note.review.same")
    return _section(ctx.say("note.review.since", round=earlier.number), text, level=3)


def _against_head(ctx: Context, pins: Pins) -> str:
    if not any(checkout.changes for checkout in pins.checkouts):
        return ""
    patch = difference.against_head(ctx, pins)
    listed = bullets(file_lines(ctx, pins, _MOST_LISTED))
    return _section(ctx.say("note.review.against_head"), _paragraphs(listed, patch), level=3)


def _section(heading: str, text: str, level: int = 2) -> str:
    return f"{'#' * level} {heading}\n\n{text}" if text else ""


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
