"""Keeping the list of decisions true to the markdown. The watcher does it, and so do commands."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vaultcollab.attention import in_notes, questions
from vaultcollab.attention.follow_up import RECENT, follow_up
from vaultcollab.attention.of_tasks import follow_tasks
from vaultcollab.attention.of_waking import follow_brakes
from vaultcollab.attention.permissions import close_abandoned
from vaultcollab.attention.telling import tell
from vaultcollab.attention.views import with_description
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.decisions import QUESTIONS, Ending
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.tasks import UNFINISHED
from vaultcollab.reviews.concluding import conclude_rounds
from vaultcollab.reviews.signoff import settle_tasks
from vaultcollab.scan.ledger import write_pending
from vaultcollab.scan.refresh import refresh
from vaultcollab.scan.stillness import is_still, still_at
from vaultcollab.tasks.table import task_named

logger = logging.getLogger(__name__)

_SLOWEST_SYNC = 86400  # within which a note may still follow the ledger that speaks of it
_MOST_WAITS = 3


def keep_current(ctx: Context) -> float | None:
    """Returns when to call again, if a note that matters is still being written."""
    standing = ctx.journal.standing.get()
    if standing.missing or not standing.scanned:
        return None
    if ctx.writable and ctx.config.primary:
        _follow_reviews(ctx)
    at_rest = [row for row in _leads(ctx) if is_still(ctx, row)]
    take_stock(ctx)
    if not ctx.writable:
        _write_ledger(ctx)
        return None
    moments = []
    for row in ctx.journal.decisions.unexamined(closed_since=ctx.clock() - RECENT):
        with _stopping_nothing_else(row.path):
            moments.append(in_notes.take_gesture(ctx, row))
    _take_replies(ctx, at_rest)
    moments.append(_close_moot_questions(ctx))
    if ctx.config.primary:
        close_abandoned(ctx)
        for row in ctx.journal.decisions.to_follow_up():
            with _stopping_nothing_else(row.path):
                follow_up(ctx, row)
    take_stock(ctx)
    if ctx.config.primary:
        tell(ctx)
    _write_ledger(ctx)
    moments += [still_at(row.seen_at, ctx.clock(), ctx.config.still_after) for row in _leads(ctx)]
    return min(filter(None, moments), default=None)


def await_current(ctx: Context) -> None:
    """For a command: what the person has just typed counts, after a short wait for them to finish."""
    for _ in range(_MOST_WAITS):
        if (due := keep_current(ctx)) is None:
            return
        time.sleep(max(due - ctx.clock(), 0) + 0.02)
        refresh(ctx)
    keep_current(ctx)


def take_stock(ctx: Context) -> None:
    """Open and lapse decisions in the journal alone. It takes no lock, and writes no note."""
    journal = ctx.journal
    with journal.transaction():
        follow_tasks(ctx)  # first, as a submission that mentions the person is no question too
        for row in _leads(ctx):
            with _stopping_nothing_else(row.path):
                questions.open_questions_in(ctx, row)
        for question in journal.decisions.undescribed():
            if question.cause in QUESTIONS and journal.index.has(question.path):
                with _stopping_nothing_else(question.path):
                    journal.decisions.put(with_description(ctx, question))
        if ctx.config.primary:
            follow_brakes(ctx)


def _follow_reviews(ctx: Context) -> None:
    """First, so that the person is not asked what they have just answered."""
    for step in (conclude_rounds, settle_tasks):
        with _stopping_nothing_else(step.__name__):
            step(ctx)


def _leads(ctx: Context) -> list[NoteRow]:
    rows = {path: ctx.journal.index.get(path) for path in ctx.journal.decisions.leads()}
    for path in (path for path, row in rows.items() if row is None):
        ctx.journal.decisions.drop_lead(path)
    return list(filter(None, rows.values()))


def _take_replies(ctx: Context, rows: list[NoteRow]) -> None:
    journal = ctx.journal
    for row in sorted(rows, key=lambda row: row.seen_at):
        with _stopping_nothing_else(row.path):
            in_notes.take_reply(ctx, row)
        with journal.transaction():
            if (current := journal.index.get(row.path)) is None or current.version == row.version:
                journal.decisions.drop_lead(row.path)


def _close_moot_questions(ctx: Context) -> float | None:
    """Returns when to call again, for a note that may only be in the middle of being saved."""
    journal, now, moments = ctx.journal, ctx.clock(), []
    table = journal.decisions
    with journal.transaction():
        for row in table.questions_read_by_the_person():
            if (
                note := journal.index.get(row.path)
            ) and note.version == row.examined:  # else it may hold more
                table.put(row.ended(Ending.SEEN, now))
        for row in table.open_about_tasks():
            task = task_named(ctx, row.task)
            if task and task.meeting:  # a reviewer's question outlasts their card
                task = task_named(ctx, task.meeting)
            if task and task.status not in UNFINISHED:
                table.put(row.ended(Ending.SUPERSEDED, now))
        for row in table.questions_without_a_note():
            tombstone = journal.index.get_even_if_gone(row.path)
            if tombstone is None and not row.title and row.opened_at > now - _SLOWEST_SYNC:
                continue
            due = still_at(tombstone.gone_at or 0, now, ctx.config.still_after) if tombstone else now
            if due <= now:
                table.put(row.ended(Ending.LAPSED, now if row.title else row.opened_at))
            else:
                moments.append(due)
    return min(moments, default=None)


def _write_ledger(ctx: Context) -> None:
    if ctx.journal.decisions.for_ledger():
        with _stopping_nothing_else(ctx.layout.ledger_folder):
            write_pending(ctx)


@contextmanager
def _stopping_nothing_else(path: str) -> Iterator[None]:
    """One note that cannot be read or written must not hold up the other decisions, or a command."""
    try:
        yield
    except (OSError, RefusedError, UsageError) as error:
        logger.warning("%s: %s", path, error)
