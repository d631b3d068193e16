"""The decisions that follow from how tasks stand. They open and lapse with it."""

import math
from collections.abc import Iterator

from vaultcollab.attention.gestures import gesture_in
from vaultcollab.attention.opening import id_for, open_decision
from vaultcollab.context import Context
from vaultcollab.journal.decisions import OF_TASKS, Cause, DecisionRow, Ending
from vaultcollab.journal.tasks import UNFINISHED, Need, Status, TaskRow
from vaultcollab.mail.read import load_note
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER
from vaultcollab.notes.sketch import sketch_of
from vaultcollab.notes.text import one_line
from vaultcollab.reviews.minutes import findings_in_brief, summary_of
from vaultcollab.reviews.signoff import outdated_verdicts
from vaultcollab.scan.excerpts import LENGTH, excerpt_of
from vaultcollab.tasks import log
from vaultcollab.tasks.catalog import Task, find_task
from vaultcollab.tasks.dependencies import DeadEnd, dead_end_of
from vaultcollab.tasks.in_review import failed_reviews, is_pending, standing_reviews
from vaultcollab.tasks.meetings import pins_if_sound
from vaultcollab.tasks.table import current_tasks, task_named

_CAUSES = {
    Need.ACCEPT: Cause.SUBMISSION,
    Need.SIGN: Cause.APPROVAL,
    Need.DECIDE: Cause.REJECTIONS,
    Need.ARBITRATE: Cause.ROUNDS,
}
_TIME_FOR_ANOTHER_ROUND = 2 * 3600


def follow_tasks(ctx: Context) -> None:
    """Call in a transaction."""
    table, standing = ctx.journal.decisions, set()
    for draft, task in _drafts(ctx):
        standing.add(draft.id)
        if (known := table.get(draft.id)) is None:
            open_decision(ctx, _described(ctx, draft, task))
        elif not known.is_final and (known.ending or (known.path, known.title) != (draft.path, draft.title)):
            again = known._replace(
                ending=None, closed_at=0, path=draft.path, task=draft.task, title=draft.title
            )
            table.put(_described(ctx, again, task))
    for row in table.open(OF_TASKS):
        if row.id not in standing:
            table.put(row.ended(Ending.LAPSED, ctx.clock() if row.title else row.opened_at))


def why_it_cannot_finish(ctx: Context, dead_end: DeadEnd) -> str:
    if (task := dead_end.task) is None:
        return ctx.say("push.dead_end.missing", name=dead_end.name)
    if task.status in UNFINISHED:
        return ctx.say("push.dead_end.circle", name=task.title)
    if task.is_review:
        return ctx.say("push.dead_end.review", name=task.title)
    return ctx.say(
        "push.dead_end.ended", name=task.title, status=ctx.say(f"note.state.{task.status}").lower()
    )


def _drafts(ctx: Context) -> Iterator[tuple[DecisionRow, TaskRow]]:
    tasks = current_tasks(ctx)
    for task in tasks.needing_person():
        if task.need:
            cause, agent = _CAUSES[task.need], task.sender if task.is_review else task.holder
            draft = DecisionRow(cause, task.log, task.ended_by, agent, task.last_at, task.id)
            if _is_to_be_asked(ctx, task, draft):
                yield draft._replace(id=id_for(cause, task.ended_by), title=task.title), task
    for task in tasks.open_with_dependencies():
        if dead_end := dead_end_of(ctx, task):
            other = dead_end.task
            since = max(task.queued_at, other.last_at if other else 0)
            part = id_for(task.id, dead_end.name, other.ended_by if other else "")
            draft = DecisionRow(Cause.DEPENDENCY, task.path, part, next(iter(task.to), ""), since, task.id)
            yield draft._replace(id=part, title=task.title), task


def next_acceptance(ctx: Context) -> float | None:
    """When one that is held back for a failed review will be asked after all."""
    waiting = (task for task in current_tasks(ctx).needing_person() if task.need is Need.ACCEPT)
    moments = (_held_until(ctx, task) for task in waiting)
    return min((moment for moment in moments if ctx.clock() < moment < math.inf), default=None)


def is_held_back(ctx: Context, row: DecisionRow) -> bool:
    """An acceptance that lapsed only because its task went into review."""
    task = task_named(ctx, row.task) if row.cause is Cause.SUBMISSION and not row.is_final else None
    return task is not None and task.need is Need.ACCEPT and task.ended_by == row.part


def _is_to_be_asked(ctx: Context, task: TaskRow, draft: DecisionRow) -> bool:
    if task.is_review:
        return not _is_moot(ctx, task)
    if task.need is not Need.ACCEPT or _held_until(ctx, task) <= ctx.clock():
        return True
    log = ctx.journal.index.get(task.log)  # whose boxes the person may have used already
    return log is not None and bool(gesture_in(load_note(ctx, log), draft))


def _held_until(ctx: Context, task: TaskRow) -> float:
    """The answer to a sign-off accepts the task too, and a failed round is first of all its requester's."""
    reviews = standing_reviews(ctx, task.id)
    if any(map(is_pending, reviews)):
        return math.inf
    set_back = (review for review in reviews if review.status in (Status.SUBMITTED, Status.STALE))
    since = (review.last_at for review in set_back if review.last_at > task.ended_at)
    return max((moment + _TIME_FOR_ANOTHER_ROUND for moment in since), default=0)


def _is_moot(ctx: Context, review: TaskRow) -> bool:
    about = task_named(ctx, review.about)
    is_given_up = about is not None and about.status in (Status.CANCELLED, Status.FAILED)
    return is_given_up or ctx.journal.tasks.is_superseded(review)


def _described(ctx: Context, draft: DecisionRow, task: TaskRow) -> DecisionRow:
    if (row := ctx.journal.index.get(draft.path)) is None:
        return draft
    note = load_note(ctx, row)
    if draft.cause is Cause.DEPENDENCY:
        dead_end = dead_end_of(ctx, task)
        excerpt = why_it_cannot_finish(ctx, dead_end) if dead_end else ""
        return draft._replace(excerpt=excerpt, sketch=draft.sketch or sketch_of(note.lines))
    if task.is_review:
        return draft._replace(excerpt=_about_a_review(ctx, task))
    written = [found.entry for found in note.entries.each_written()]
    if draft.cause is Cause.REJECTIONS:
        texts = [entry.text for entry in written if entry.kind is EntryKind.REJECTED]
    else:
        texts = [entry.text for entry in written if entry.id == draft.part]
    said = excerpt_of("".join(texts[-1:]), ctx.credentials.reload())
    warning = _against_accepting(ctx, task) if draft.cause is Cause.SUBMISSION else ""
    return draft._replace(excerpt=f"{warning}\n{said}".strip())


def _against_accepting(ctx: Context, task: TaskRow) -> str:
    if failed_reviews(ctx, task.id):
        return ctx.say("push.review.against")
    return ctx.say("push.review.changed_since") if outdated_verdicts(ctx, task) else ""


def as_it_stands(ctx: Context, row: DecisionRow) -> DecisionRow:
    """Since a sign-off was opened, its files may have changed, and its task may have been handed in."""
    review = task_named(ctx, row.task) if row.cause is Cause.APPROVAL else None
    return _described(ctx, row, review) if review else row


def _about_a_review(ctx: Context, row: TaskRow) -> str:
    review, about = find_task(ctx, row.path), task_named(ctx, row.about)
    if row.need is Need.ARBITRATE:
        return findings_in_brief(ctx, review, LENGTH)
    return "\n".join(filter(None, (summary_of(ctx, review), _about_its_task(ctx, review, about))))


def _about_its_task(ctx: Context, review: Task, about: TaskRow | None) -> str:
    if about is None or about.sender not in ("", USER) or about.status not in UNFINISHED:
        return ""
    task = find_task(ctx, about.path)
    if about.need is not Need.ACCEPT or task.state.ended_by is None:
        pins = pins_if_sound(ctx, review)
        is_whole = pins and any(checkout.is_whole for checkout in pins.checkouts)
        return ctx.say("push.review.also.later" if is_whole else "push.review.also.if_in")
    words = log.words_of(ctx, task, task.state.ended_by)
    said = one_line(excerpt_of(words, ctx.credentials.reload()), LENGTH // 2)
    return "\n".join(
        filter(None, (said and ctx.say("push.review.result", text=said), ctx.say("push.review.also")))
    )
