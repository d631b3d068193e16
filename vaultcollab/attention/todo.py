"""What callers are told of decisions."""

from dataclasses import dataclass

from vaultcollab.attention.headlines import decision_headline, decision_text
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.meaning import DecisionKind
from vaultcollab.format.names import new_trace
from vaultcollab.format.times import utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.store.journal.event_details import Asked
from vaultcollab.store.journal.events import EventRow
from vaultcollab.work.tasks.table import task_named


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
    project: str | None
    opened: str


@dataclass(frozen=True)
class Todo:
    decisions: list[Decision]


def options_of(ctx: Context, row: DecisionRow) -> list[str]:
    if kind_of(row).asks is DecisionKind.QUESTION:
        return list(row.options)
    return ctx.say(f"note.options.{kind_of(row).asks}").split("|")


def as_event(ctx: Context, row: DecisionRow, *, again: bool = False) -> EventRow:
    now, note, mask = ctx.clock(), ctx.journal.index.get(row.path), ctx.credentials.reload().mask
    options = [mask(option) for option in options_of(ctx, row)]
    kind = kind_of(row)
    return EventRow(
        at=now,
        what=Asked(row.id, row.number, row.cause, row.part, options, again, project=_project_of(ctx, row)),
        path=row.path,
        target=note.target if note and kind.keeps_to_targets else None,
        title=row.title,
        actor=kind.actor(ctx, row),
        trace=note.trace if note else new_trace(),
        urgent=kind.rings,
        excerpt=row.excerpt,
        settled_at=now,
    )


def _project_of(ctx: Context, row: DecisionRow) -> str:
    return task.project if ctx.config.projects and (task := task_named(ctx, row.task)) else ""


def describe(ctx: Context, row: DecisionRow) -> Decision:
    asked = Asked(row.id, row.number, row.cause, row.part, project=_project_of(ctx, row))
    sentence, reason = decision_headline(as_event(ctx, row), asked, ctx.config.language)
    return Decision(
        number=row.number,
        kind=kind_of(row).asks.value,
        title=row.title,
        headline=sentence,
        path=row.path,
        options=options_of(ctx, row),
        text="\n".join(filter(None, (reason, decision_text(asked, row.excerpt)))),
        agent=row.agent or None,
        task=row.task or None,
        project=asked.project or None,
        opened=utc(row.opened_at),
    )


def open_decisions(ctx: Context, limit: int = -1) -> list[Decision]:
    """The latest first."""
    return [describe(ctx, row) for row in ctx.journal.decisions.latest_open(limit)]


def todo(ctx: Context) -> Todo:
    """Unlike the overview, it looks again at what each is about, such as the files of a sign-off."""
    rows = ctx.journal.decisions.latest_open()
    return Todo(
        [describe(ctx, row if row.is_a_question else kind_of(row).describe(ctx, row)) for row in rows]
    )


def with_description(ctx: Context, row: DecisionRow) -> DecisionRow:
    """One that was closed when the ledger brought it has none."""
    return row if row.title else kind_of(row).describe(ctx, row)


def how_it_ended(ctx: Context, row: DecisionRow) -> str:
    return kind_of(row).how_it_ended(ctx, row)
