"""Asking for a review, and for another round of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import new_entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import RoundOpened
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.text import one_line
from vaultcollab.mail import compose
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED, Status
from vaultcollab.words import status_named
from vaultcollab.work.pins.files import file_of
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.pins.scope import Scope, Taken, TaskWork, pin, scope_of, scope_of_request
from vaultcollab.work.projects.workplace import worktree_of
from vaultcollab.work.reviews import card_text
from vaultcollab.work.reviews.card_text import Earlier
from vaultcollab.work.reviews.cards import find_whole, read_pins, require_review, reviewers_cards
from vaultcollab.work.reviews.minutes import findings_of
from vaultcollab.work.reviews.rounds import DIGEST_IN_MINUTES
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.cards import create_card, new_id
from vaultcollab.work.tasks.table import latest_try, task_named
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.work.tasks.views import TaskInfo, summarise
from vaultcollab.writer.edits import fill

_MOST_CHECKS = 100


@dataclass(frozen=True)
class ReviewRequest(TaskInfo):
    files: int
    left_out: list[str]  # secret files inside a pinned folder, or among those that changed
    cards: list[TaskInfo]  # of a meeting's reviewers


class Request(NamedTuple):
    """A request as it was given."""

    files: Sequence[str | os.PathLike[str]]
    changed_in: Path | None  # a folder in the repository whose changes are meant
    to: Sequence[str]
    title: str
    checks: Sequence[str]
    body: str
    task: str | None


class Draft(NamedTuple):
    """What a review's cards say."""

    title: str
    brief: str
    about: Task | None
    earlier: Earlier | None = None
    submission: str = ""  # that vaultcollab asks about


class Ids(NamedTuple):
    review: str
    reviewers: Sequence[str]
    cards: Mapping[str, str]  # each reviewer by the id of their card, if there are several


def new_ids(ctx: Context, reviewers: Sequence[str]) -> Ids:
    cards = {new_id(ctx, "R"): reviewer for reviewer in reviewers} if len(reviewers) > 1 else {}
    return Ids(new_id(ctx, "R"), reviewers, cards)


def request(ctx: Context, agent: str, asked: Request) -> ReviewRequest:
    reviewers, title = _reviewers(ctx, asked.to, agent), compose.checked_title(asked.title)
    if len(asked.checks) > _MOST_CHECKS:
        raise UsageError("too_large", what="--check", limit=_MOST_CHECKS)
    checks = list(
        dict.fromkeys(one_line(compose.checked_text(each, "--check"), 1000) for each in asked.checks)
    )
    brief = card_text.brief_of(ctx, compose.checked_text(asked.body, required=False), checks)
    about = find_task(ctx, asked.task) if asked.task else _task_of_this_run(ctx)
    ids, scope = new_ids(ctx, reviewers), scope_of_request(ctx, asked.files, asked.changed_in)
    taken = pin(ctx, _in_its_worktree(ctx, scope, about), checks, [ids.review, *ids.cards])
    return open_review(ctx, agent, ids, Draft(title, brief, about), taken)


def _in_its_worktree(ctx: Context, scope: Scope, about: Task | None) -> Scope:
    """An agent at the desk may ask from the project's own folder, where the task has changed nothing."""
    if about is None or not _is_to_land(about) or not (worktree := worktree_of(ctx, about)).exists:
        return scope
    is_meant = scope.whole and scope.whole.root == worktree.repository.git.root
    whole = Worktree(worktree.root) if is_meant else scope.whole
    return Scope(scope.roots, whole, TaskWork(worktree.root, worktree.start().base, worktree.is_work()))


def _is_to_land(task: Task) -> bool:
    return bool(task.state.delivery.key) and task.status in UNFINISHED


def open_review(ctx: Context, agent: str, ids: Ids, draft: Draft, taken: Taken) -> ReviewRequest:
    (review_id, reviewers, cards), (title, brief, about, earlier, submission) = ids, draft
    text = card_text.reviewer_card(ctx, title, brief, taken.pins, earlier)
    fields: dict[str, object] = {"title": title, "from": agent, **compose.to_field(list(reviewers))}
    fields |= {"task": about.id, "trace": about.trace} if about else {"trace": compose.current_trace()}
    if about and (submission or _is_of_its_worktree(ctx, about, taken.pins)):
        fields |= _as_part_of_a_task(about.project or "", submission)
    if not cards:
        return _result(
            ctx, create_card(ctx, _folder(ctx, reviewers[0]), review_id, agent, fields, text), taken
        )

    entry = new_entry(EntryKind.ROUND, agent, ctx.clock(), ctx.machine, _round_data(1, cards, taken.pins))
    opening = log.spelt_out(ctx, entry._replace(trace=str(fields["trace"])))
    heading = fill(ctx, "minutes.md", title=markup.literal(title))
    folder = _folder(ctx, reviewers[0] if agent == USER else agent)
    with ctx.writing():
        own_text, fields = card_text.meeting_card(title, brief), {**fields, "meeting": review_id}
        review = create_card(
            ctx, folder, review_id, agent, fields, own_text, log_text=f"{heading}\n{opening}"
        )
        _mark_minutes_read(ctx, review, agent)
        _deal(ctx, review, cards, text)
    return _result(ctx, review, taken)


def _is_of_its_worktree(ctx: Context, task: Task, pins: Pins) -> bool:
    roots = (file_of(ctx, checkout.root) for checkout in pins.checkouts)
    return _is_to_land(task) and worktree_of(ctx, task).root in roots


def _as_part_of_a_task(project: str, submission: str) -> dict[str, object]:
    return {"project": project, "signed_with": "task", **({"submission": submission} if submission else {})}


def again(ctx: Context, name: str, agent: str, reply: str) -> ReviewRequest:
    compose.checked_text(reply, required=False)
    seen = find_whole(ctx, name)
    _require_room_for_a_round(seen, agent)
    card = load_note(ctx, seen.card)
    reviewers = _reviewers(ctx, card.header.items("to"), seen.card.facts.sender)
    earlier = Earlier(seen.round, read_pins(ctx, seen), findings_of(ctx, seen), reply)
    cards = {new_id(ctx, "R"): reviewer for reviewer in reviewers}
    about = latest_try(ctx, seen.about)
    scope = _in_its_worktree(ctx, scope_of(ctx, earlier.pins), find_task(ctx, about.path) if about else None)
    taken = pin(ctx, scope, earlier.pins.checks, [*earlier.pins.own, *cards])
    brief = card_text.brief_in(card.body, has_pins=not seen.fields.heads_a_meeting)
    text = card_text.reviewer_card(ctx, seen.card.title, brief, taken.pins, earlier)
    data = _round_data(earlier.number + 1, cards, taken.pins)._replace(task=about.id if about else "")
    with log.changing(ctx, seen.card.path) as review:
        _require_room_for_a_round(review, agent)
        if review.state.rounds.is_deadlocked:
            review = log.append(ctx, review, EntryKind.RESUMED, USER)
        _mark_minutes_read(ctx, review, agent)
        review = log.append(ctx, review, EntryKind.ROUND, agent, reply, data)
        _deal(ctx, review, cards, text)
    return _result(ctx, review, taken)


def _reviewers(ctx: Context, given: Sequence[str], requester: str) -> list[str]:
    names = [name for text in given for name in text.replace("，", ",").split(",") if name.strip()]
    reviewers = list(dict.fromkeys(ctx.agent(name, allow_user=False) for name in names or [""]))
    if requester in reviewers:
        raise RefusedError("own_review")
    return reviewers


def _task_of_this_run(ctx: Context) -> Task | None:
    row = task_named(ctx, os.environ.get("VAULTCOLLAB_TASK", ""))
    return find_task(ctx, row.path) if row and not row.is_review else None


def _require_room_for_a_round(review: Task, agent: str) -> None:
    require_review(review)
    state, requester = review.state, review.card.facts.sender
    if review.fields.submission:
        raise RefusedError("review_ended.submit", id=review.id, task=review.about)
    if agent not in (requester, USER):
        raise RefusedError("not_the_requester", id=review.id, requester=requester or USER)
    if review.status in (Status.OPEN, Status.CLAIMED):
        raise RefusedError("round_open", id=review.id, round=review.round)
    if not state.may_have_another_round:
        raise RefusedError("review_ended", id=review.id, status=status_named(review.status))
    if state.rounds.is_deadlocked and agent != USER:
        raise RefusedError("deadlocked", id=review.id)


def _round_data(number: int, cards: Mapping[str, str], pins: Pins) -> RoundOpened:
    return RoundOpened(round=str(number), cards=" ".join(cards), pins=pins.digest()[:DIGEST_IN_MINUTES])


def _deal(ctx: Context, review: Task, cards: Mapping[str, str], text: str) -> None:
    """A card for each reviewer, by its id."""
    requester = review.card.facts.sender or USER
    shared: dict[str, object] = {"meeting": review.id, "round": review.round, "trace": review.trace}
    if review.fields.lands_with_its_task:
        shared |= _as_part_of_a_task(review.fields.project, review.fields.submission)
    for card_id, reviewer in cards.items():
        fields = {"title": review.card.title, "from": requester, "to": reviewer, **shared}
        fields |= {"task": review.about} if review.about else {}
        create_card(ctx, _folder(ctx, reviewer), card_id, requester, fields, text)


def _mark_minutes_read(ctx: Context, review: Task, agent: str) -> None:
    """Whoever opens a round has acted on them, and is not to be woken for them."""
    if agent != USER:
        for minutes in review.logs:
            ack_shown(ctx, minutes, agent)


def _folder(ctx: Context, agent: str) -> str:
    return ctx.layout.path(Target.REVIEWS, agent)


def _result(ctx: Context, review: Task, taken: Taken) -> ReviewRequest:
    cards = [summarise(ctx, card) for card in reviewers_cards(ctx, review)]
    return ReviewRequest(
        **vars(summarise(ctx, review)), files=taken.file_count, left_out=taken.left_out, cards=cards
    )
