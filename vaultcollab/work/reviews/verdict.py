"""A reviewer's verdict."""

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
from vaultcollab.work.pins.files import changed_files
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.reviews.cards import card_with_id, read_pins, require_review
from vaultcollab.work.reviews.conclusion import conclude
from vaultcollab.work.reviews.minutes import files_text
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.leases import holding, without_token
from vaultcollab.work.tasks.state import Lease
from vaultcollab.work.tasks.task import Task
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
        data = Judged(lease=lease.token_hash, verdict=verdict, pins=pins.digest(), project=task.project or "")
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
