"""The decisions that follow from how tasks stand. They open and lapse with it."""

from collections.abc import Iterator

from vaultcollab.context import Context
from vaultcollab.decisions.opening import id_for, open_decision
from vaultcollab.journal.decisions import OF_TASKS, Cause, DecisionRow, Ending
from vaultcollab.journal.tasks import UNFINISHED, Need, Status, TaskRow
from vaultcollab.mail.read import load_note
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.sketch import sketch_of
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.tasks.catalog import look_up
from vaultcollab.tasks.dependencies import DeadEnd, dead_end_of
from vaultcollab.tasks.table import current_tasks

_CAUSES = {Need.ACCEPT: Cause.SUBMISSION, Need.SIGN: Cause.APPROVAL, Need.DECIDE: Cause.REJECTIONS}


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


def task_named(ctx: Context, name: str) -> TaskRow | None:
    cards = look_up(ctx, name) if name else []
    return current_tasks(ctx).get(cards[0].path) if len(cards) == 1 else None


def why_it_cannot_finish(ctx: Context, dead_end: DeadEnd) -> str:
    if (task := dead_end.task) is None:
        return ctx.say("push.dead_end.missing", name=dead_end.name)
    if task.status in UNFINISHED:
        return ctx.say("push.dead_end.circle", name=task.title)
    return ctx.say(
        "push.dead_end.ended", name=task.title, status=ctx.say(f"note.state.{task.status}").lower()
    )


def _drafts(ctx: Context) -> Iterator[tuple[DecisionRow, TaskRow]]:
    tasks = current_tasks(ctx)
    for task in tasks.needing_person():
        if task.need and not (task.need is Need.SIGN and _is_moot(ctx, task)):
            cause, agent = _CAUSES[task.need], task.sender if task.is_review else task.holder
            draft = DecisionRow(cause, task.log, task.ended_by, agent, task.last_at, task.id)
            yield draft._replace(id=id_for(cause, task.ended_by), title=task.title), task
    for task in tasks.open_with_dependencies():
        if dead_end := dead_end_of(ctx, task):
            other = dead_end.task
            since = max(task.queued_at, other.last_at if other else 0)
            part = id_for(task.id, dead_end.name, other.ended_by if other else "")
            draft = DecisionRow(Cause.DEPENDENCY, task.path, part, next(iter(task.to), ""), since, task.id)
            yield draft._replace(id=part, title=task.title), task


def _is_moot(ctx: Context, review: TaskRow) -> bool:
    card = ctx.journal.index.get(review.path)
    about = task_named(ctx, card.facts.card.task) if card else None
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
    written = [found.entry for found in note.entries.each_written()]
    if draft.cause is Cause.REJECTIONS:
        texts = [entry.text for entry in written if entry.kind is EntryKind.REJECTED]
    else:
        texts = [entry.text for entry in written if entry.id == draft.part]
    return draft._replace(excerpt=excerpt_of("".join(texts[-1:]), ctx.credentials.reload()))
