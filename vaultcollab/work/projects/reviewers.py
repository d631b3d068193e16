"""Having a submission reviewed. Whoever has been asked about a task once is one of its reviewers."""

from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.format.entries.records import Work
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.pins import difference
from vaultcollab.work.pins.record import Pins
from vaultcollab.work.pins.scope import Taken
from vaultcollab.work.projects.changes import diff_of, pins_for
from vaultcollab.work.projects.workplace import project_of, workplace_of
from vaultcollab.work.reviews import card_text
from vaultcollab.work.reviews.cards import pins_if_sound
from vaultcollab.work.reviews.minutes import findings_of
from vaultcollab.work.reviews.request import Draft, new_ids, open_review
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.table import current_tasks, tries_up_to
from vaultcollab.work.tasks.task import Task, find_task

_UNDER_WAY = (Status.OPEN, Status.CLAIMED)


class Standing(NamedTuple):
    approved_by: Sequence[str] = ()  # exactly these changes
    to_ask: Sequence[str] = ()
    objection: Task | None = None  # a review that has come to nothing since the submission


def reviews_of_every_try(ctx: Context, task: Task) -> list[Task]:
    """The oldest first. One that the person signs by itself, as of files elsewhere, is none of ours."""
    rows = (row for name in tries_up_to(ctx, task.id) for row in current_tasks(ctx).reviews_of(name))
    return [find_task(ctx, row.path) for row in rows if row.project]


def under_way(ctx: Context, task: Task) -> list[TaskRow]:
    return [row for row in current_tasks(ctx).reviews_of(task.id) if row.project and row.status in _UNDER_WAY]


def wanted_reviewers(ctx: Context, task: Task, reviews: Sequence[Task]) -> list[str]:
    """Less its author, and those whose review of this submission the person has called off."""
    asked = (agent for each in reviews if each.status is not Status.CANCELLED for agent in each.card.facts.to)
    spared = {agent for each in reviews if _is_waived(each, task) for agent in each.card.facts.to}
    everyone = dict.fromkeys([*project_of(ctx, task).reviewers, *asked])
    return [agent for agent in everyone if agent in ctx.config.agents and agent not in (task.author, *spared)]


def standing_of(ctx: Context, task: Task, work: Work) -> Standing:
    """Call once no review of it is under way."""
    reviews = reviews_of_every_try(ctx, task)
    has_changed_nothing = task.state.delivery.key and not work.commit
    if has_changed_nothing or not (wanted := wanted_reviewers(ctx, task, reviews)):
        return Standing()
    now = _substance(pins_for(ctx, task, work, ()))
    if not now:
        return Standing()
    approvals = (each for each in reviews if each.status is Status.DONE and each.state.is_approved)
    approved = {
        agent
        for review in approvals
        if (pins := pins_if_sound(ctx, review)) and _substance(pins).items() >= now.items()
        for agent in review.card.facts.to
    }
    failed = (each for each in reviews if each.status in (Status.SUBMITTED, Status.STALE))
    return Standing(
        approved_by=[agent for agent in wanted if agent in approved],
        to_ask=[agent for agent in wanted if agent not in approved],
        objection=next((each for each in failed if _has_ended_since(each, task)), None),
    )


def ask(ctx: Context, task: Task, work: Work, reviewers: Sequence[str]) -> None:
    """With the checkpoints and the findings of the review before."""
    reviews = [each for each in reviews_of_every_try(ctx, task) if each.status is not Status.CANCELLED]
    before = pins_if_sound(ctx, reviews[-1]) if reviews else None
    pins, earlier = pins_for(ctx, task, work, before.checks if before else ()), None
    if before and reviews[-1].state.verdict:
        earlier = card_text.Earlier(len(reviews), before, findings_of(ctx, reviews[-1]), "")
    brief = card_text.brief_of(ctx, _briefing(ctx, task, work), pins.checks)
    draft = Draft(task.card.title, brief, task, earlier, work.submission)
    open_review(ctx, task.author, new_ids(ctx, reviewers), draft, Taken(pins, []))


def _briefing(ctx: Context, task: Task, work: Work) -> str:
    result = log.words_of(ctx, task, task.state.ended_by) if task.state.ended_by else ""
    card = markup.wikilink(f"{ctx.config.space}/{task.card.path}", task.id)
    parts = (
        ctx.say("project.review", task=card, folder=markup.literal(str(workplace_of(ctx, task).folder), 400)),
        ctx.say("project.check_passed") if work.check else "",
        markup.without_calls(markup.quoted(result)).rstrip(),
        "" if work.commit else difference.fenced(diff_of(ctx, task, work, difference.FOR_A_REVIEWER)),
    )
    return "\n\n".join(filter(None, parts))


def _substance(pins: Pins) -> dict[str, object]:
    """By file: git's account of its change where it has a worktree, and else its hash."""
    changes = {path: change[:3] for each in pins.checkouts for path, change in each.changes.items()}
    return {**dict.fromkeys(pins.roots, ""), **pins.files, **changes} if pins.roots else {**changes}


def _has_ended_since(review: Task, task: Task) -> bool:
    ending, submission = review.state.ended_by, task.state.ended_by
    if ending is None or submission is None:
        return False
    return review.fields.submission == submission.id or (
        not review.fields.submission and ending.at > submission.at
    )


def _is_waived(review: Task, task: Task) -> bool:
    ending = review.state.ended_by
    is_the_persons = ending is not None and (ending.by == USER or ending.is_typed)
    return review.status is Status.CANCELLED and is_the_persons and _has_ended_since(review, task)
