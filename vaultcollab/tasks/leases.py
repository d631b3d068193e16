"""One holder at a time: claiming a task, and what only its holder may do."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.mail.compose import checked_text
from vaultcollab.notes.entry import RENEWED, utc
from vaultcollab.notes.receipt import local_time
from vaultcollab.notes.secrets import MASK
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import Task, all_tasks, blockers
from vaultcollab.tasks.pins import changes_since_request, read_pins
from vaultcollab.tasks.plan import ready_steps
from vaultcollab.tasks.state import Lease
from vaultcollab.tasks.views import TaskInfo, summarise

DEFAULT_TTL = 30 * 60
_UNTITLED = re.compile(r"(Untitled|未命名)( \d+)?")
_LONGEST_SLACK = 10 * 60


@dataclass(frozen=True)
class Claim(TaskInfo):
    token: str


def token_hash(token: str) -> str:
    return locations.short_hash(token.strip(), 24)


def holds(task: Task, token: str) -> bool:
    return (lease := task.state.held) is not None and lease.token_hash == token_hash(token)


def is_for(task: Task, agent: str) -> bool:
    """Whether `claim` without an id would give this task to the agent."""
    facts = task.card.facts
    if task.is_review and facts.sender == agent:
        return False
    if _UNTITLED.fullmatch(task.id) and task.card.stamp.startswith("0:"):
        return False  # Obsidian has just made it, and the person is about to type
    assignees = {step.assignee for step in ready_steps(task.state.steps)}
    addressed = facts.for_everyone or agent in facts.to
    return agent in assignees or (addressed and (not assignees or None in assignees))


def claim(ctx: Context, name: str | None, agent: str, ttl: float) -> Claim:
    _check_ttl(ttl)
    if name is not None:
        with log.changing(ctx, name) as task:
            return _claim(ctx, task, agent, ttl)
    ctx.require_state()
    refusal = RefusedError("nothing_to_claim", agent=agent)
    with ctx.writing():
        for task in all_tasks(ctx):
            if task.status == "open" and is_for(task, agent) and not blockers(ctx, task):
                try:
                    return _claim(ctx, log.reload(ctx, task), agent, ttl)
                except RefusedError as error:
                    refusal = error
    raise refusal


def _check_ttl(ttl: float) -> None:
    if not 0 < ttl <= 366 * 86400:
        raise UsageError("usage.duration", what="ttl")


def _claim(ctx: Context, task: Task, agent: str, ttl: float) -> Claim:
    if lease := task.state.held:
        raise RefusedError("claimed", id=task.id, holder=lease.holder, until=local_time(lease.expires))
    log.require_status(task, "open")
    if waiting_for := blockers(ctx, task):
        raise RefusedError("blocked", id=task.id, after=", ".join(waiting_for))
    if task.is_review:
        if task.card.facts.sender == agent:
            raise RefusedError("own_review")
        if changed := changes_since_request(ctx, task, read_pins(ctx, task)):
            log.append(ctx, task, "stale", agent, "\n".join(changed))
            raise RefusedError("stale", id=task.id, files=changed)
    token = f"vct{secrets.token_hex(16)}"
    expires = utc(max(ctx.clock(), task.state.last_at) + ttl)
    task = log.append(ctx, task, "claimed", agent, lease=token_hash(token), expires=expires)
    return Claim(**vars(summarise(ctx, task)), token=token)


@contextmanager
def holding(ctx: Context, name: str, token: str, result: str = "") -> Iterator[tuple[Task, Lease]]:
    """Refuses any token but the holder's. A result that comes too late is kept, and marked so."""
    hashed = token_hash(token)
    with log.changing(ctx, name) as task:
        state = task.state
        if state.lease and state.lease.token_hash == hashed:
            log.require_status(task, "claimed")
            yield task, state.lease
            return
        for code, leases in (("lease_expired", state.lapsed), ("lease_lost", state.rivals)):
            if lease := next((lease for lease in leases if lease.token_hash == hashed), None):
                if result.strip():
                    log.append(ctx, task, "late", lease.holder, without_token(result, token))
                raise RefusedError(f"{code}.kept" if result.strip() else code, id=task.id)
        log.require_status(task, "claimed")
        raise RefusedError("wrong_token", id=task.id)


def without_token(text: str, token: str) -> str:
    return text.replace(token.strip(), MASK) if token.strip() else text


def as_holder(ctx: Context, name: str, token: str, kind: str, text: str) -> TaskInfo:
    """`logged`, `released` or `submitted`."""
    checked_text(text, required=kind != "released")
    with holding(ctx, name, token, text) as (task, lease):
        if kind == "submitted" and task.is_review:
            raise RefusedError("is_review", id=task.id)
        return summarise(
            ctx, log.append(ctx, task, kind, lease.holder, without_token(text, token), lease=lease.token_hash)
        )


def renew(ctx: Context, name: str, token: str, ttl: float | None) -> TaskInfo:
    """A logged renewal reaches further than was asked, so that the next few need no entry."""
    if ttl is not None:
        _check_ttl(ttl)
    with holding(ctx, name, token) as (task, lease):
        ttl = ttl or lease.ttl
        if (wanted := ctx.clock() + ttl) > lease.expires:
            expires = utc(wanted + min(ttl / 2, _LONGEST_SLACK))
            task = log.append(ctx, task, RENEWED, lease.holder, lease=lease.token_hash, expires=expires)
        return summarise(ctx, task)
