"""Reviews: the request, the verdict, the person's sign-off, and the gate that checks all three."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from vaultcollab.config.model import Target
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.tasks import Status
from vaultcollab.mail import compose
from vaultcollab.mail.ack import ack_shown
from vaultcollab.notes import markup
from vaultcollab.notes.entry import APPROVED, ONE_TICK, EntryData
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER
from vaultcollab.notes.text import one_line
from vaultcollab.tasks import log
from vaultcollab.tasks.card_edits import has_unread_edit
from vaultcollab.tasks.cards import create_card, new_id
from vaultcollab.tasks.catalog import Task, find_task
from vaultcollab.tasks.leases import holding, without_token
from vaultcollab.tasks.pins import changes_since_request, pin, read_pins
from vaultcollab.tasks.views import TaskInfo, summarise
from vaultcollab.writer.templates import fill

_VERDICTS = {
    APPROVED: APPROVED,
    "CHANGES_REQUESTED": "CHANGES_REQUESTED",
    "REVISE_REQUIRED": "CHANGES_REQUESTED",
}
_MOST_CHECKS = 100


@dataclass(frozen=True)
class Answer:
    check: str  # a checkpoint's number or its text
    passed: bool
    evidence: str


@dataclass(frozen=True)
class ReviewRequest(TaskInfo):
    files: int
    left_out: list[str]  # secret files inside a pinned folder


@dataclass(frozen=True)
class SignOff(TaskInfo):
    changed: list[str]  # since the request; `verify` fails while there are any


def request(
    ctx: Context,
    files: Sequence[str | os.PathLike[str]],
    agent: str,
    to: str,
    title: str,
    checks: Sequence[str],
    body: str,
    task: str | None,
) -> ReviewRequest:
    reviewer, title, name = ctx.agent(to, allow_user=False), compose.checked_title(title), new_id(ctx, "R")
    if reviewer == agent:
        raise RefusedError("own_review")
    if len(checks) > _MOST_CHECKS:
        raise UsageError("too_large", what="--check", limit=_MOST_CHECKS)
    about = find_task(ctx, task) if task else None
    named = [one_line(compose.checked_text(check, "--check"), 1000) for check in checks]
    pins, left_out = pin(ctx, files, list(dict.fromkeys(named)), name)
    numbered = [f"{n}. {markup.literal(check, 1000)}" for n, check in enumerate(pins.checks, 1)]
    parts = (
        markup.inert(compose.checked_text(body, required=False)),
        "\n".join([f"## {ctx.say('note.checkpoints')}\n", *numbered]) if numbered else "",
    )
    opening = "".join(f"{part}\n\n" for part in parts if part)
    text = fill(ctx, "review.md", title=markup.literal(title), body=opening, pins=pins.block())
    fields: dict[str, object] = {"title": title, "from": agent, "to": reviewer}
    fields |= {"task": about.id, "trace": about.trace} if about else {"trace": compose.current_trace()}
    review = create_card(ctx, ctx.layout.path(Target.REVIEWS, reviewer), name, agent, fields, text)
    return ReviewRequest(
        **vars(summarise(ctx, review)), files=len(pins.files) - len(left_out), left_out=left_out
    )


def _require_review(task: Task) -> None:
    if not task.is_review:
        raise RefusedError("not_a_review", id=task.id)


def _match_answers(checks: list[str], answers: Sequence[Answer]) -> dict[str, Answer]:
    spellings = {key: check for n, check in enumerate(checks, 1) for key in (check.casefold(), str(n))}
    matched: dict[str, Answer] = {}
    for answer in answers:
        check = spellings.get(one_line(answer.check, 1000).casefold())
        if check is None or check in matched:
            raise UsageError("usage.checkpoint", check=one_line(answer.check), count=len(checks))
        compose.checked_text(answer.evidence, "EVIDENCE")
        matched[check] = answer
    return matched


def give_verdict(
    ctx: Context, name: str, token: str, given: str, text: str, answers: Sequence[Answer]
) -> TaskInfo:
    verdict = _VERDICTS.get(given.strip().upper().replace("-", "_").replace(" ", "_"))
    if verdict is None:
        raise UsageError("verdict", verdict=one_line(given, 40))
    everything = "\n".join([verdict, text, *(f"{answer.check}: {answer.evidence}" for answer in answers)])
    with holding(ctx, name, token, compose.checked_text(everything)) as (task, lease):
        _require_review(task)
        pins = read_pins(ctx, task)
        matched = _match_answers(pins.checks, answers)
        unmet = [check for check in pins.checks if check not in matched or not matched[check].passed]
        if verdict == APPROVED and unmet:
            raise RefusedError(
                "checkpoints", checks=[f"{pins.checks.index(check) + 1}. {check}" for check in unmet]
            )
        lines = [_answer_line(ctx, n, check, matched.get(check)) for n, check in enumerate(pins.checks, 1)]
        report = without_token("\n".join([text, *lines]), token)
        if changed := changes_since_request(ctx, task, pins):
            if not task.state.mismatches:
                log.append(
                    ctx,
                    task,
                    EntryKind.MISMATCH,
                    lease.holder,
                    "\n".join(changed),
                    EntryData(lease=lease.token_hash),
                )
                raise RefusedError("changed.files", id=task.id, files=changed)
            log.append(ctx, task, EntryKind.STALE, lease.holder, "\n".join([*changed, "", verdict, report]))
            raise RefusedError("stale", id=task.id, files=changed)

        if not has_unread_edit(ctx, task):
            ack_shown(ctx, task.card, lease.holder)
        data = EntryData(lease=lease.token_hash, verdict=verdict, pins=pins.digest(), status=ONE_TICK)
        return summarise(ctx, log.append(ctx, task, EntryKind.VERDICT, lease.holder, report, data))


def _answer_line(ctx: Context, number: int, check: str, answer: Answer | None) -> str:
    outcome = "missing" if answer is None else "pass" if answer.passed else "fail"
    return ctx.say(
        f"note.check.{outcome}", number=number, check=check, evidence=answer.evidence if answer else ""
    )


def sign_off(ctx: Context, name: str, agent: str, reject: bool, text: str) -> SignOff:
    if agent != USER:
        raise RefusedError("person_only")
    with log.changing(ctx, name) as task:
        _require_review(task)
        if task.status in (Status.OPEN, Status.CLAIMED):
            raise RefusedError("wrong_status.verdict", id=task.id)
        log.require_status(task, Status.SUBMITTED)
        changed = [] if reject else changes_since_request(ctx, task, read_pins(ctx, task))
        kind = EntryKind.DECLINED if reject else EntryKind.SIGNED
        task = log.append(ctx, task, kind, USER, compose.checked_text(text, required=False))
    return SignOff(**vars(summarise(ctx, task)), changed=changed)


def verify(ctx: Context, name: str) -> TaskInfo:
    task = find_task(ctx, name)
    _require_review(task)
    verdict = task.state.verdict
    if (
        verdict is None
        or verdict.data.verdict != APPROVED
        or task.status not in (Status.SUBMITTED, Status.DONE)
    ):
        given = verdict.data.verdict if verdict else "–"
        raise RefusedError("not_approved", id=task.id, status=task.status, verdict=given)
    if not task.state.signed:
        raise RefusedError("not_signed", id=task.id)
    pins = read_pins(ctx, task)
    if pins.digest() != verdict.data.pins:
        raise RefusedError("no_pins", id=task.id)
    if changed := changes_since_request(ctx, task, pins):
        raise RefusedError("stale", id=task.id, files=changed)
    return summarise(ctx, task)
