"""What callers are told of decisions."""

from dataclasses import dataclass

from vaultcollab.attention.gestures import gesture_in, own_words
from vaultcollab.attention.meaning import meaning_of_words
from vaultcollab.attention.of_tasks import as_it_stands, is_held_back
from vaultcollab.attention.questions import described
from vaultcollab.context import Context
from vaultcollab.journal.decisions import (
    OF_PERMISSIONS,
    OF_TASKS,
    OF_WAKING,
    QUESTIONS,
    Cause,
    DecisionKind,
    DecisionRow,
    Ending,
)
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import Asked
from vaultcollab.journal.tasks import Status
from vaultcollab.mail.read import load_note
from vaultcollab.notes.replies import reply_lines
from vaultcollab.notes.text import one_line
from vaultcollab.notes.times import utc
from vaultcollab.notes.traces import new_trace
from vaultcollab.push.headline import gist, headline
from vaultcollab.tasks.table import task_named


@dataclass(frozen=True)
class Decision:
    number: int
    kind: str
    title: str
    headline: str  # as its push has it
    path: str
    options: list[str]
    text: str  # its beginning, with secrets masked
    agent: str | None  # who waits for it
    task: str | None
    opened: str


@dataclass(frozen=True)
class Todo:
    decisions: list[Decision]


def options_of(ctx: Context, row: DecisionRow) -> list[str]:
    if row.cause.kind is DecisionKind.QUESTION:
        return list(row.options)
    return ctx.say(f"note.options.{row.cause.kind}").split("|")


def as_event(ctx: Context, row: DecisionRow, *, again: bool = False) -> EventRow:
    now, note, mask = ctx.clock(), ctx.journal.index.get(row.path), ctx.credentials.reload().mask
    options = [mask(option) for option in options_of(ctx, row)]
    review = task_named(ctx, row.task) if row.cause is Cause.APPROVAL else None
    reviewers = review.holder or ctx.say("push.comma").join(review.to) if review else ""
    return EventRow(
        at=now,
        what=Asked(row.id, row.number, row.cause, row.part, options, again),
        path=row.path,
        target=note.target if note and row.cause not in OF_WAKING else None,
        title=row.title,
        actor=reviewers or row.agent,
        trace=note.trace if note else new_trace(),
        urgent=True,
        excerpt=row.excerpt,
        settled_at=now,
    )


def describe(ctx: Context, row: DecisionRow) -> Decision:
    sentence, reason = headline(event := as_event(ctx, row), ctx.config.language)
    return Decision(
        number=row.number,
        kind=row.cause.kind.value,
        title=row.title,
        headline=sentence,
        path=row.path,
        options=options_of(ctx, row),
        text="\n".join(filter(None, (reason, gist(event)))),
        agent=row.agent or None,
        task=row.task or None,
        opened=utc(row.opened_at),
    )


def open_decisions(ctx: Context, limit: int = -1) -> list[Decision]:
    """The latest first."""
    return [describe(ctx, row) for row in ctx.journal.decisions.latest_open(limit)]


def todo(ctx: Context) -> Todo:
    """Unlike the overview, it looks at the files of each sign-off."""
    return Todo([describe(ctx, as_it_stands(ctx, row)) for row in ctx.journal.decisions.latest_open(-1)])


def with_description(ctx: Context, row: DecisionRow) -> DecisionRow:
    """One that was closed when the ledger brought it has none."""
    if row.title or (note := ctx.journal.index.get(row.path)) is None:
        return row
    if row.cause in QUESTIONS:
        return described(ctx, row, note, load_note(ctx, note))
    task = task_named(ctx, row.task)
    return row._replace(title=task.title if task else note.title)


def answer_to(ctx: Context, question: DecisionRow) -> str | None:
    """From the note that holds it, with whatever the person has added since."""
    if question.ending is not Ending.ANSWERED or (row := ctx.journal.index.get(question.answer_path)) is None:
        return None
    question, note = with_description(ctx, question), load_note(ctx, row)
    if row.path == question.path:
        ticked, typed = gesture_in(note, question)
    elif note.header.text("answers"):
        return note.body
    else:
        ticked, typed = (), own_words(reply_lines(note), question)
    if typed and not ticked:
        typed = meaning_of_words(DecisionKind.QUESTION, question.options, typed).text or typed
    return "\n".join([*ticked, typed]).strip()


def how_it_ended(ctx: Context, row: DecisionRow) -> str:
    if row.cause in QUESTIONS and (answer := answer_to(ctx, row)):
        return ctx.say("note.ended.with", answer=one_line(ctx.credentials.reload().mask(answer)))
    if row.cause in OF_PERMISSIONS:
        request = ctx.journal.permissions.get(row.id)
        ruling = {True: ".granted", False: ".refused", None: ""}[request.is_granted if request else None]
        return ctx.say(f"note.ended.permission{ruling}")
    task = task_named(ctx, row.task) if row.cause in OF_TASKS else None
    if task and task.is_review and task.status in (Status.DONE, Status.FAILED):
        return ctx.say("note.ended.signed" if task.status is Status.DONE else "note.ended.declined")
    if task and task.is_a_meeting and task.ended_by != row.part:
        return ctx.say("note.ended.round", round=task.round)
    if is_held_back(ctx, row):
        return ctx.say("note.ended.in_review")
    if task and not (task.need and task.ended_by == row.part):
        return ctx.say("note.ended.task", status=ctx.say(f"note.state.{task.status}").lower())
    return ctx.say(f"note.ended.{row.ending}")
