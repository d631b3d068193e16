"""One holder at a time: claiming a task, and what only its holder may do."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vaultcollab.errors import RefusedError, UsageError, skipping
from vaultcollab.format.entries.entry import RULES
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Claimed, Released, Renewed, Reported
from vaultcollab.format.names import match_name
from vaultcollab.format.patterns import regex
from vaultcollab.format.secrets import MASK
from vaultcollab.format.times import local_time, utc
from vaultcollab.mail.compose import checked_text
from vaultcollab.mail.post import post
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, Typed
from vaultcollab.words import status_named
from vaultcollab.work.pins.files import changed_files
from vaultcollab.work.reviews.cards import card_claimed_with, card_to_claim, read_pins
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.lookup import find_departure, look_up
from vaultcollab.work.tasks.state import Lease
from vaultcollab.work.tasks.table import blockers, current_tasks, row_of, waits_its_turn
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.timing import NO_DATE
from vaultcollab.work.tasks.views import TaskInfo, summarise

DEFAULT_TTL = 30 * 60
_TOKEN = regex("vct[0-9a-f]{32}")
_LONGEST_SLACK = 10 * 60


@dataclass(frozen=True)
class Claim(TaskInfo):
    token: str


def token_hash(token: str) -> str:
    return locations.short_hash(token.strip(), 24)


def holds(task: Task, token: str) -> bool:
    return (lease := task.state.held) is not None and lease.token_hash == token_hash(token)


def claim(ctx: Context, name: str | None, agent: str, ttl: float, run: str = "") -> Claim:
    _check_ttl(ttl)
    ctx.require_state()
    if name is not None:
        return _claim_named(ctx, name, agent, ttl, run)
    refusal = RefusedError("nothing_to_claim", agent=agent)
    for row in current_tasks(ctx).open_for(agent):
        if not blockers(ctx, row.after):
            try:
                return _claim_named(ctx, row.path, agent, ttl, run)
            except RefusedError as error:
                # Another has been quicker, which is as if it had not been there.
                refusal = refusal if error.code in ("claimed", "wrong_status") else error
    raise refusal


def _claim_named(ctx: Context, name: str, agent: str, ttl: float, run: str) -> Claim:
    if not run:  # which has seen to that
        _give_it_its_place(ctx, find_task(ctx, name), agent)
    with log.changing(ctx, name) as task:
        card = card_to_claim(ctx, task, agent)
        claimed = _claim(ctx, card if card is task else log.reload(ctx, card), agent, ttl, run)
    if not run and task.begun_in and not task.state.delivery.key and ctx.config.primary:
        from vaultcollab.work.projects.workplace import begin_its_turn

        with skipping(task.id):  # its changes are then not known, but its token must not be lost
            begin_its_turn(ctx, task)
    return claimed


def _give_it_its_place(ctx: Context, task: Task, agent: str) -> None:
    """Only on the primary machine, which is the one that lands it."""
    if task.project and not task.is_review and ctx.config.primary:
        from vaultcollab.work.projects import workplace  # it loads git

        _require_claimable(ctx, task, agent)
        with workplace.telling_of_obstacles(ctx, task):
            workplace.make_ready(ctx, workplace.begin(ctx, task), agent)


def _check_ttl(ttl: float) -> None:
    if not 0 < ttl <= 366 * 86400:
        raise UsageError("usage.duration", what="ttl")


def _require_claimable(ctx: Context, task: Task, agent: str) -> None:
    if task.meeting_id and agent not in task.card.facts.to:
        raise RefusedError(
            "not_your_card", id=task.id, reviewer=", ".join(task.card.facts.to), review=task.meeting_id
        )
    if task.state.waiting_for and (asked := task.state.questions[0]).by != agent:
        raise RefusedError("waiting", id=task.id, agent=asked.by, number=asked.number)
    if lease := task.state.held:
        raise RefusedError("claimed", id=task.id, holder=lease.holder, until=local_time(lease.expires))
    log.require_status(task, Status.OPEN)
    if task.timing.is_early:
        if task.timing.not_before == NO_DATE:
            raise RefusedError("not_yet.no_date", id=task.id)
        raise RefusedError("not_yet", id=task.id, time=local_time(task.timing.not_before))
    if waiting_for := blockers(ctx, task.fields.after):
        raise RefusedError("blocked", id=task.id, after=", ".join(waiting_for))
    # An agent that is never woken is where the person has opened it, and may work there.
    if task.project is None and (task.fields.project or agent in ctx.config.wake):
        raise RefusedError("unknown_project.card", id=task.id, known=", ".join(ctx.config.projects))
    if other := waits_its_turn(ctx, row_of(task, ctx.config.agents, ctx.clock())):
        raise RefusedError("blocked.turn", id=task.id, other=other.id, name=task.project)


def _claim(ctx: Context, task: Task, agent: str, ttl: float, run: str) -> Claim:
    _require_claimable(ctx, task, agent)
    if task.is_review:
        if task.card.facts.sender == agent:
            raise RefusedError("own_review")
        if changed := changed_files(ctx, read_pins(ctx, task)):
            log.append(ctx, task, EntryKind.STALE, agent, "\n".join(changed))
            raise RefusedError("stale", id=task.review_id, files=changed)
    token = f"vct{secrets.token_hex(16)}"
    data = Claimed(
        lease=token_hash(token),
        expires=utc(ctx.clock() + ttl),
        version=task.card.version,
        run=run,
        status=Typed.HOLD if task.fields.is_on_hold else "",
        rules=RULES,
        card="" if task.is_review else task.named_on_card,
    )
    task = log.append(ctx, task, EntryKind.CLAIMED, agent, data=data)
    return Claim(**vars(summarise(ctx, task)), token=token)


@contextmanager
def holding(ctx: Context, name: str, token: str, result: str = "") -> Iterator[tuple[Task, Lease]]:
    """Refuses any token but the holder's. A result that comes too late is kept, and marked so."""
    hashed, result = token_hash(token), without_token(result, token) if result.strip() else ""
    if result and not look_up(ctx, name[:1000]):
        _keep_without_its_task(ctx, name, hashed, result)
    with log.changing(ctx, name) as task:
        if (card := card_claimed_with(ctx, task, hashed)) is not task:
            task = log.reload(ctx, card)
        if (lease := task.state.held) and lease.token_hash == hashed:
            yield task, lease
            return
        earlier = next((lease for lease in task.state.claims if lease.token_hash == hashed), None)
        # A claim can be lost with both its log and the journal; its token still looks like one.
        if kept := bool(result and (earlier or _TOKEN.fullmatch(token.strip()))):
            log.append(ctx, task, EntryKind.LATE, earlier.holder if earlier else "?", result)
        refusal = _why_not(task, hashed) + (".kept" if kept else "")
        raise RefusedError(
            refusal, id=task.id, status=status_named(task.status), allowed=status_named(Status.CLAIMED)
        )


def _why_not(task: Task, hashed: str) -> str:
    for code, leases in (("lease_expired", task.state.lapsed), ("lease_lost", task.state.rivals)):
        if any(lease.token_hash == hashed for lease in leases):
            return code
    if hashed in task.state.revoked and task.state.handover.assignees:
        return "handed_over"
    return "wrong_token" if task.status is Status.CLAIMED else "wrong_status"


def _keep_without_its_task(ctx: Context, name: str, hashed: str, result: str) -> None:
    """If the token is known, its task was deleted or archived while it was held."""
    claim = ctx.journal.entries.claim_of(hashed)
    if claim and find_departure(ctx, name[:1000]) and (holder := match_name(claim.by, ctx.config.agents)):
        posted = post(ctx, result, holder, (), ctx.say("note.late_result", id=name[:100]), None, None)
        raise UsageError("not_found.kept", id=name[:200], note=posted.path)


def without_tokens(text: str) -> str:
    return _TOKEN.sub(MASK, text)


def without_token(text: str, token: str) -> str:
    return text.replace(token.strip(), MASK) if token.strip() else text


def as_holder(ctx: Context, name: str, token: str, kind: EntryKind, text: str, result: str = "") -> TaskInfo:
    """`logged` or `released`. `result` is how a run has ended, if the watcher does so for the holder."""
    checked_text(text, required=kind is not EntryKind.RELEASED)
    with holding(ctx, name, token, text) as (task, lease):
        number = str(next(iter(task.state.waiting_for), ""))
        data = (
            Released(lease.token_hash, number, result)
            if kind is EntryKind.RELEASED
            else Reported(lease.token_hash)
        )
        return summarise(ctx, log.append(ctx, task, kind, lease.holder, without_token(text, token), data))


def renew(ctx: Context, name: str, token: str, ttl: float | None) -> TaskInfo:
    """A logged renewal reaches further than was asked, so that the next few need no entry."""
    if ttl is not None:
        _check_ttl(ttl)
    with holding(ctx, name, token) as (task, lease):
        ttl = ttl or lease.ttl
        if (wanted := ctx.clock() + ttl) > lease.expires:
            data = Renewed(lease=lease.token_hash, expires=utc(wanted + min(ttl / 2, _LONGEST_SLACK)))
            task = log.append(ctx, task, EntryKind.RENEWED, lease.holder, data=data)
        return summarise(ctx, task)
