"""A reviewer's verdict, and the end of a round once its cards say how it went."""

from collections.abc import Sequence
from dataclasses import dataclass

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.entries.entry import APPROVED, CHANGES_REQUESTED, RULES
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Judged, Reported
from vaultcollab.format.text import one_line
from vaultcollab.mail import compose
from vaultcollab.mail.ack import ack_shown
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Status
from vaultcollab.work.pins.files import changed_files
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.reviews.cards import card_with_id, cards_of, pins_if_sound, read_pins, require_review
from vaultcollab.work.reviews.minutes import approval_text, failure_text, files_text
from vaultcollab.work.reviews.rounds import FAILURES_TO_DEADLOCK, Round
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.cards import close_needless_cards
from vaultcollab.work.tasks.catalog import Task
from vaultcollab.work.tasks.leases import holding, without_token
from vaultcollab.work.tasks.lookup import find_departure
from vaultcollab.work.tasks.state import Lease
from vaultcollab.work.tasks.views import TaskInfo, summarise

_VERDICTS = {APPROVED: APPROVED, CHANGES_REQUESTED: CHANGES_REQUESTED, "REVISE_REQUIRED": CHANGES_REQUESTED}


@dataclass(frozen=True)
class CheckpointResult:
    check: str  # a checkpoint's number or its text
    passed: bool
    evidence: str


def _match_answers(checks: Sequence[str], answers: Sequence[CheckpointResult]) -> dict[str, CheckpointResult]:
    spellings = {key: check for n, check in enumerate(checks, 1) for key in (check.casefold(), str(n))}
    matched: dict[str, CheckpointResult] = {}
    for answer in answers:
        check = spellings.get(one_line(answer.check, 1000).casefold())
        if check is None or check in matched:
            raise UsageError("usage.checkpoint", check=one_line(answer.check), count=len(checks))
        compose.checked_text(answer.evidence, "EVIDENCE")
        matched[check] = answer
    return matched


def give_verdict(
    ctx: Context, name: str, token: str, given: str, text: str, answers: Sequence[CheckpointResult]
) -> TaskInfo:
    verdict = _VERDICTS.get(given.strip().upper().replace("-", "_").replace(" ", "_"))
    if verdict is None:
        raise UsageError("verdict", verdict=one_line(given, 40))
    everything = "\n".join([verdict, text, *(f"{answer.check}: {answer.evidence}" for answer in answers)])
    with holding(ctx, name, token, compose.checked_text(everything)) as (task, lease):
        require_review(task)
        pins = read_pins(ctx, task)
        matched = _match_answers(pins.checks, answers)
        unmet = [check for check in pins.checks if check not in matched or not matched[check].passed]
        if verdict == APPROVED and unmet:
            raise RefusedError(
                "checkpoints", checks=[f"{pins.checks.index(check) + 1}. {check}" for check in unmet]
            )
        lines = [_answer_line(ctx, n, check, matched.get(check)) for n, check in enumerate(pins.checks, 1)]
        report = without_token("\n".join([text, *lines]), token)
        _require_unchanged(ctx, task, lease, pins, f"{verdict}\n{report}")
        if not has_unread_edit(ctx, task):
            ack_shown(ctx, task.card, lease.holder)
        data = Judged(lease=lease.token_hash, verdict=verdict, pins=pins.digest())
        if task.meeting_id:
            return summarise(ctx, _vote(ctx, task, lease, report, data))
        if verdict == APPROVED:
            report = f"{report.strip()}\n\n{files_text(ctx, pins)}"
        data = data._replace(rules=RULES, task=task.about)
        return summarise(ctx, log.append(ctx, task, EntryKind.VERDICT, lease.holder, report, data))


def _require_unchanged(ctx: Context, card: Task, lease: Lease, pins: Pins, words: str) -> None:
    if not (changed := changed_files(ctx, pins)):
        return
    if not card.state.mismatches:
        log.append(
            ctx, card, EntryKind.MISMATCH, lease.holder, "\n".join(changed), Reported(lease.token_hash)
        )
        raise RefusedError("changed.files", id=card.id, files=changed)
    log.append(ctx, card, EntryKind.STALE, lease.holder, "\n".join([*changed, "", words]))
    raise RefusedError("stale", id=card.review_id, files=changed)


def _vote(ctx: Context, card: Task, lease: Lease, report: str, data: Judged) -> Task:
    card = log.append(ctx, card, EntryKind.VOTED, lease.holder, report, data)
    if meeting := card_with_id(ctx, card.meeting_id):
        conclude(ctx, meeting.card.path)
    return card


def _answer_line(ctx: Context, number: int, check: str, answer: CheckpointResult | None) -> str:
    outcome = "missing" if answer is None else "pass" if answer.passed else "fail"
    return ctx.say(
        f"note.check.{outcome}", number=number, check=check, evidence=answer.evidence if answer else ""
    )


def conclude(ctx: Context, name: str) -> None:
    """Nothing happens while the round goes on."""
    with log.changing(ctx, name) as review:
        if not is_over(ctx, review):
            return
        latest, cards, pins = review.current_round, cards_of(ctx, review), pins_if_sound(ctx, review)
        data, kind = Judged(round=str(latest.number)), EntryKind.CONCLUDED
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
