"""Writing cards, and the decisions that end a task: accept, reject, cancel, reopen."""

import itertools
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from vaultcollab.errors import RefusedError
from vaultcollab.format.cards.body import as_mere_text
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import RULES, TYPED, new_entry
from vaultcollab.format.entries.kinds import RULINGS, EntryKind
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.entries.records import Planned, Rejected, Reopened, Stopped, Submitted
from vaultcollab.format.names import NO_PROJECT, USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.header import STYLE, STYLE_KEY, with_header
from vaultcollab.format.times import utc, with_offset
from vaultcollab.mail import compose
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import LIVE, UNFINISHED, Status, Typed
from vaultcollab.store.vault.layout import CARD_FILE, LOG_FILE, log_of
from vaultcollab.words import Phrase
from vaultcollab.work.reviews.cards import find_whole
from vaultcollab.work.reviews.conclusion import close_needless_cards
from vaultcollab.work.tasks import log, plan
from vaultcollab.work.tasks.lookup import card_path, look_up
from vaultcollab.work.tasks.task import Task, find_task, load_task, next_retry, who_marked_it_done
from vaultcollab.work.tasks.views import TaskInfo, summarise
from vaultcollab.writer.edits import NewNote, blank_log, fill
from vaultcollab.writer.writes import write


@dataclass(frozen=True)
class Rejection(TaskInfo):
    retry: str | None  # None at the third rejection, which goes to the person


def new_id(ctx: Context, prefix: str) -> str:
    return f"{prefix}-{time.strftime('%y%m%d', time.localtime(ctx.clock()))}-{os.urandom(3).hex()}"


def create_card(
    ctx: Context,
    folder: str,
    name: str,
    author: str,
    fields: Mapping[str, object],
    body: str,
    not_before: float = 0,
    log_text: str = "",
) -> Task:
    """The card and its log appear together, so that nothing is announced before both exist."""
    card, created = f"{folder}/{name}/{CARD_FILE}", utc(max(ctx.clock(), not_before))
    for_obsidian = {"aliases": [fields["title"]], STYLE_KEY: [STYLE]}  # every card's file has the same name
    header = {"id": name, **fields, "created": created, **for_obsidian}
    text = with_header(header, body)
    companions = {LOG_FILE: log_text or blank_log(ctx, str(fields["title"]))}
    return find_task(ctx, write(ctx, NewNote(card, text, author, companions)) or card)


def require_a_say(task: Task, agent: str) -> None:
    if task.is_the_persons and agent != USER:
        raise RefusedError("person_only.task", id=task.id)


def _require_submitted_task(task: Task) -> None:
    if task.is_review:
        raise RefusedError("is_review", id=task.id)
    log.require_status(task, Status.SUBMITTED)


def _require_nothing_to_land(task: Task, agent: str) -> None:
    delivery = task.state.delivery
    if delivery.offered and delivery.offered.commit:
        raise RefusedError("signed_already" if delivery.is_signed else "person_only.land", id=task.id)
    if delivery.begun and not delivery.offered and (delivery.key or agent != USER):
        raise RefusedError("not_checked", id=task.id)


def accept(ctx: Context, name: str, agent: str, text: str) -> TaskInfo:
    with log.changing(ctx, name) as task:
        _require_submitted_task(task)
        if task.state.lease and task.state.lease.holder == agent:
            raise RefusedError("own_work", id=task.id)
        require_a_say(task, agent)
        _require_nothing_to_land(task, agent)
        return summarise(
            ctx, log.append(ctx, task, EntryKind.ACCEPTED, agent, compose.checked_text(text, required=False))
        )


def cancel(ctx: Context, name: str, agent: str, text: str) -> TaskInfo:
    """With a card of a meeting it is the whole review, or a round could pass without its strictest."""
    with log.changing(ctx, find_whole(ctx, name).card.path) as task:
        require_a_say(task, agent)
        if not (task.is_rejected_for_good or (task.status is Status.STALE and agent == USER)):
            log.require_status(task, *LIVE)
        data = Stopped(undoes=task.state.ending_id, rules=RULES)
        reason = compose.checked_text(text, required=False)
        task = log.append(ctx, task, EntryKind.CANCELLED, agent, reason, data)
        if task.is_review:
            close_needless_cards(ctx)
        return summarise(ctx, task)


def reject(ctx: Context, name: str, agent: str, reason: str, *, overrules: bool = False) -> Rejection:
    """If it `overrules`, the task may have been accepted already."""
    compose.checked_text(reason, "REASON")
    with log.changing(ctx, name) as task:
        if not (overrules and task.status is Status.DONE):
            _require_submitted_task(task)
        require_a_say(task, agent)
        if task.state.delivery.is_signed and agent != USER:
            raise RefusedError("signed_already", id=task.id)
        # The card first: should we crash after it, its existence is what marks the task as failed.
        if retry := _free_retry_id(ctx, task):
            _open_retry(ctx, task, retry, agent, reason)
        data = Rejected(retry=retry or "", undoes=task.state.ending_id)
        return as_rejection(ctx, log.append(ctx, task, EntryKind.REJECTED, agent, reason, data))


def as_rejection(ctx: Context, task: Task) -> Rejection:
    return Rejection(**vars(summarise(ctx, task)), retry=task.state.retry or None)


def reopen(ctx: Context, name: str, agent: str, text: str) -> TaskInfo:
    compose.checked_text(text, required=False)
    with log.changing(ctx, name) as task:
        require_reopenable(ctx, task, agent)
        data = Reopened(undoes=task.state.ending_id)
        return summarise(ctx, log.append(ctx, task, EntryKind.REOPENED, agent, text, data))


def require_reopenable(ctx: Context, task: Task, agent: str) -> None:
    if task.meeting_id:
        raise RefusedError("card_of_a_meeting", id=task.id, review=task.meeting_id)
    log.require_status(task, *(status for status in Status if status not in LIVE))
    if task.fields.progress and task.fields.progress.closes and not task.is_only_archived:
        where = Phrase(f"cli.source.{task.fields.status_from}", word=task.fields.status)
        raise RefusedError("closed_in_card", id=task.id, note=task.card.path, where=where)
    require_a_say(task, agent)
    if agent != USER and _was_ended_by_the_person(ctx, task):
        raise RefusedError("person_only.reopen", id=task.id)
    retry = look_up(ctx, task.state.retry) if task.state.retry else []
    if retry and load_task(ctx, retry[0]).status in UNFINISHED:
        raise RefusedError("retry_open", id=task.id, retry=task.state.retry)


def _was_ended_by_the_person(ctx: Context, task: Task) -> bool:
    rulings = [entry for entry in ctx.journal.entries.of(log_of(task.card.path)) if entry.kind in RULINGS]
    is_theirs = bool(rulings) and (rulings[-1].by == USER or rulings[-1].is_typed)
    return is_theirs and task.status is not Status.STALE


def _free_retry_id(ctx: Context, task: Task) -> str | None:
    """The usual one may be taken: by the retry of a namesake, or from before the task was reopened."""
    if (retry := next_retry(task)) is None:
        return None
    stem, number = retry
    names = (f"{stem}{f'-{count}' if count > 1 else ''}-retry{number}" for count in itertools.count(1))
    return next(name for name in names if not is_taken(ctx, name))


def is_taken(ctx: Context, name: str) -> bool:
    return bool(
        os.path.lexists(ctx.file(card_path(ctx, name)).parent) or ctx.journal.index.cards_with_id(name)
    )


def fields_to_carry_on(ctx: Context, task: Task) -> dict[str, object]:
    """To a card that does its work again."""
    facts, priority = task.card.facts, "" if task.fields.priority is None else f"P{task.priority}"
    project = task.project or (NO_PROJECT if ctx.config.projects else "")
    kept = {"priority": priority, "after": list(task.fields.after), "project": project}
    to = compose.to_field([] if facts.for_everyone else list(facts.to))
    return {**to, **{key: value for key, value in kept.items() if value}}


def text_to_carry_on(ctx: Context, task: Task) -> str:
    text = without_markers(load_note(ctx, task.card).body)
    return markup.inert(text.removeprefix(f"# {markup.literal(task.card.title)}"))


def _open_retry(ctx: Context, task: Task, retry: str, agent: str, reason: str) -> None:
    due = with_offset(task.timing.due) if task.timing.due else ""
    timed = {"due": due, "from_schedule": task.fields.from_schedule}
    fields = {
        "title": task.card.title,
        "from": task.card.facts.sender or USER,
        **fields_to_carry_on(ctx, task),
        **{key: value for key, value in timed.items() if value},
        "retry_of": task.id,
        "trace": task.trace,
    }
    body = fill(
        ctx,
        "retry.md",
        title=markup.literal(task.card.title),
        earlier=markup.wikilink(f"{ctx.config.space}/{task.card.path}", ctx.say("note.earlier_try")),
        who=ctx.say("note.the_person") if agent == USER else agent,
        reason=markup.quoted(reason),
        body=text_to_carry_on(ctx, task),
    )
    queue, not_before = ctx.layout.path(Target.QUEUE), task.state.last_at + 0.002
    log_text = blank_log(ctx, task.card.title) + _same_plan(ctx, task, agent) + _same_worktree(ctx, task)
    create_card(ctx, queue, retry, agent, fields, as_mere_text(body, ctx.vocabulary), not_before, log_text)


def _same_plan(ctx: Context, task: Task, agent: str) -> str:
    """The entry that gives a retry its steps, all of them open again."""
    if not (steps := tuple(replace(step, status="open") for step in task.state.steps)):
        return ""
    data = Planned(steps=steps, next=", ".join(plan.next_agents(steps)))
    return log.spelt_out(
        ctx, new_entry(EntryKind.PLANNED, agent, ctx.clock(), ctx.machine, data, plan.in_prose(steps))
    )


def _same_worktree(ctx: Context, task: Task) -> str:
    begun = task.state.delivery.begun
    if begun is None or not begun.key:
        return ""
    return log.spelt_out(ctx, new_entry(EntryKind.BEGUN, "vaultcollab", ctx.clock(), ctx.machine, begun))


def record_typed_status(ctx: Context, task: Task, decided: str) -> None:
    """Call inside `changing`. `decided` is as for any submission. Nothing says who has typed it."""
    text = ctx.say("note.typed_status", word=task.fields.status)
    match task.typed:
        case Typed.DONE:
            submitted = Submitted(decided=decided, status=TYPED, rules=RULES, project=task.begun_in)
            log.append(ctx, task, EntryKind.SUBMITTED, who_marked_it_done(ctx, task), text, submitted)
        case Typed.HOLD:
            log.append(ctx, task, EntryKind.HELD, "vaultcollab", text, Stopped(status=TYPED, rules=RULES))
        case Typed.CANCELLED:
            stopped = Stopped(undoes=task.state.ending_id, status=TYPED, rules=RULES)
            log.append(ctx, task, EntryKind.CANCELLED, "vaultcollab", text, stopped)
            close_needless_cards(ctx)
