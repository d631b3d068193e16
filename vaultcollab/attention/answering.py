"""Carrying out what the person has decided, by whichever way it came."""

import re
import unicodedata
from dataclasses import dataclass, field

from vaultcollab.attention import of_waking, permissions
from vaultcollab.attention.follow_up import follow_up
from vaultcollab.attention.meaning import Meaning, Reply, meaning_of_words
from vaultcollab.attention.of_tasks import is_held_back
from vaultcollab.attention.views import Decision, describe, how_it_ended, options_of, with_description
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError, VaultcollabError
from vaultcollab.journal.decisions import OF_PERMISSIONS, OF_WAKING, QUESTIONS, Cause, DecisionRow, Ending
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import Answered
from vaultcollab.journal.tasks import UNFINISHED
from vaultcollab.mail import compose
from vaultcollab.mail.post import Message, write_message
from vaultcollab.notes.names import USER
from vaultcollab.notes.text import one_line
from vaultcollab.notes.traces import new_trace
from vaultcollab.reviews.request import resume
from vaultcollab.reviews.signoff import settle_task, sign_off
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.scan.ledger import LedgerReceipt
from vaultcollab.tasks import cards
from vaultcollab.tasks.dependencies import dead_end_of
from vaultcollab.tasks.table import task_named
from vaultcollab.writer.core import write_in_ledger

DECISIVE = (Meaning.ANSWER, Meaning.SEEN, Meaning.YES, Meaning.NO)


@dataclass(frozen=True)
class Outcome(Decision):
    # answered, seen, accepted, rejected, signed, declined, retried, cancelled, granted, refused or remark
    outcome: str
    answer: str  # or the reason, or the remark
    changed: list[str] = field(default_factory=list)  # the files, since a review that was signed
    task_status: str | None = None  # `done` or `failed`, if a sign-off has decided its task too
    failed_reviews: list[str] = field(default_factory=list)  # of a task that was accepted


def answer(ctx: Context, given: int | str, text: str) -> Outcome:
    """Words that decide nothing still go to the agents as a note."""
    compose.checked_text(text)
    ctx.require_state()
    with ctx.writing():
        return answer_row(ctx, _find(ctx, given, text), text)


def answer_row(ctx: Context, row: DecisionRow, text: str, chat: str = "") -> Outcome:
    """Call while writing. `chat` is the key of the paired chat that it came from, if any."""
    reply = meaning_of_words(row.cause.kind, row.options, text)
    if row.ending and not is_held_back(ctx, row):
        words = reply.text if reply.meaning is Meaning.ANSWER else text
        note = "" if reply.meaning is Meaning.SEEN else write_remark(ctx, row, words)
        key = "closed.kept" if note else "closed"
        raise RefusedError(key, number=row.number, how=how_it_ended(ctx, row), note=note)
    if reply.meaning is Meaning.NO_SUCH_OPTION:
        listed = [f"{n} {option}" for n, option in enumerate(options_of(ctx, row), 1)]
        raise UsageError("no_such_option", number=row.number, given=one_line(text, 20), options=listed)
    if reply.meaning is Meaning.REMARK:
        write_remark(ctx, row, reply.text)
        return Outcome(**vars(describe(ctx, row)), outcome="remark", answer=reply.text)
    try:
        return carry_out(ctx, row, reply, chat=chat)
    except RefusedError:
        if reply.text:
            write_remark(ctx, row, text)
        raise


def carry_out(ctx: Context, row: DecisionRow, reply: Reply, source: str = "", chat: str = "") -> Outcome:
    """For a decisive reply. `source` is the note that holds it, if the person has written one."""
    is_yes, failed_reviews = reply.meaning is Meaning.YES, []
    if row.cause in QUESTIONS:
        outcome = _close_question(ctx, row, reply, source).value
    elif row.cause in OF_PERMISSIONS:
        permissions.rule(ctx, row, reply.text, is_granted=is_yes, chat=chat)
        outcome = "granted" if is_yes else "refused"
    elif row.cause is Cause.APPROVAL:
        return _sign(ctx, row, reply)
    elif row.cause is Cause.SUBMISSION and is_yes:
        failed_reviews = cards.accept(ctx, row.task, USER, reply.text).failed_reviews
        outcome = "accepted"
    elif row.cause is Cause.SUBMISSION:
        cards.reject(ctx, row.task, USER, reply.text or ctx.say("note.no_reason"))
        outcome = "rejected"
    else:
        (_try_again if is_yes else _give_up)(ctx, row, reply.text)
        outcome = "retried" if is_yes else "cancelled"
    return Outcome(
        **vars(describe(ctx, row)), outcome=outcome, answer=reply.text, failed_reviews=failed_reviews
    )


def _sign(ctx: Context, row: DecisionRow, reply: Reply) -> Outcome:
    """One answer decides the review and its task."""
    is_yes = reply.meaning is Meaning.YES
    review = sign_off(ctx, row.task, USER, reply.text, reject=not is_yes, for_its_task=True)
    task = task_named(ctx, review.task or "")
    became = settle_task(ctx, task) if task else None
    return Outcome(
        **vars(describe(ctx, row)),
        outcome="signed" if is_yes else "declined",
        answer=reply.text,
        changed=review.changed,
        task_status=became.value if became else None,
    )


def _find(ctx: Context, given: int | str, text: str) -> DecisionRow:
    spelt = re.fullmatch(r"#?(\d{1,9})", unicodedata.normalize("NFKC", str(given)).strip())
    rows = ctx.journal.decisions.numbered(int(spelt[1])) if spelt else []
    still_open = [row for row in rows if row.ending is None]
    if rows and len(still_open) < 2 and (row := with_description(ctx, rows[0])).ending:
        return row
    if len(still_open) == 1 and still_open[0].title:
        return still_open[0]
    number = one_line(str(given), 20).removeprefix("#")
    raise _not_found(number, keep_unplaced(ctx, number, text), is_shared=len(still_open) > 1)


def keep_unplaced(ctx: Context, number: str, text: str) -> str:
    """Words for a number that names no decision."""
    title = ctx.say("note.title.unplaced", number=number)
    return write_message(ctx, Message(USER, [], title, text, new_trace()))


def _not_found(number: str, note: str, *, is_shared: bool) -> VaultcollabError:
    if is_shared:
        return UsageError("ambiguous.decision", number=number, note=note)
    return UsageError("not_found.decision", number=number, note=note)


def _close_question(ctx: Context, row: DecisionRow, reply: Reply, source: str) -> Ending:
    journal, now = ctx.journal, ctx.clock()
    ending = Ending.SEEN if reply.meaning is Meaning.SEEN else Ending.ANSWERED
    holder = source or ("" if ending is Ending.SEEN else _write_note(ctx, row, "answers", reply.text))
    question = journal.index.get(row.path)
    event = EventRow(
        at=now,
        what=Answered(row.number, ending, was_typed=bool(source)),
        path=holder or row.path,
        target=question.target if question else None,
        title=row.title,
        actor=USER,
        trace=question.trace if question else new_trace(),
        excerpt=excerpt_of(reply.text, ctx.credentials.reload()),
        settled_at=now,
    )
    closed = (journal.decisions.get(row.id) or row).ended(
        ending, now, holder if ending is Ending.ANSWERED else ""
    )
    with journal.transaction():
        journal.decisions.put(closed)
        journal.events.put(event)
    receipts = (
        [LedgerReceipt(row.path, USER, question.version)] if question and row.cause is Cause.NOTE else []
    )
    if (
        ending is Ending.SEEN
        and row.agent
        and row.cause is Cause.NOTE
        and (note := journal.index.get(source))
    ):
        receipts.append(LedgerReceipt(note.path, row.agent, note.version))  # so that it wakes nobody
    write_in_ledger(ctx, receipts)
    if not source:
        follow_up(ctx, closed)
    return ending


def _try_again(ctx: Context, row: DecisionRow, remark: str) -> None:
    if row.cause is Cause.REJECTIONS:
        cards.reopen(ctx, row.task, USER, remark)
    elif row.cause is Cause.ROUNDS:
        resume(ctx, row.task, remark)
    elif row.cause is Cause.DEPENDENCY:
        waiting = task_named(ctx, row.task)
        other = dead_end.task if waiting and (dead_end := dead_end_of(ctx, waiting)) else None
        if other is None or other.status in UNFINISHED:
            raise RefusedError("no_way_on", reason=row.excerpt, note=row.path, number=row.number)
        cards.reopen(ctx, other.path, USER, remark)
    else:
        if remark:
            write_remark(ctx, row, remark)
        _lift(ctx, row, try_again=True)


def _give_up(ctx: Context, row: DecisionRow, remark: str) -> None:
    if row.task:
        cards.cancel(ctx, row.task, USER, remark)
    elif remark:
        write_remark(ctx, row, remark)
    if row.cause in OF_WAKING:
        _lift(ctx, row, try_again=False)


def _lift(ctx: Context, row: DecisionRow, *, try_again: bool) -> None:
    with ctx.journal.transaction():
        of_waking.lift(ctx, row, try_again=try_again)
        ctx.journal.decisions.put(row.ended(Ending.ANSWERED, ctx.clock()))


def write_remark(ctx: Context, row: DecisionRow, text: str) -> str:
    return _write_note(ctx, row, "about", text)


def _write_note(ctx: Context, row: DecisionRow, relation: str, text: str) -> str:
    """`relation` is the property that holds the number: `answers`, or `about` if it decides nothing."""
    parent = ctx.journal.index.get(row.path)
    title = one_line(ctx.say(f"note.title.{relation}", number=row.number, title=row.title))
    to = [row.agent] if row.agent in ctx.config.agents else []
    trace = parent.trace if parent else new_trace()
    return write_message(ctx, Message(USER, to, title, text, trace, parent, {relation: row.number}))
