"""An agent has asked the person something. Its task waits, and the answer wakes it."""

from collections.abc import Iterator

from vaultcollab.attention import edits
from vaultcollab.attention.kinds import question_search
from vaultcollab.attention.kinds.base import Answer, Effect, Finding, Kind, Outstanding, Over
from vaultcollab.attention.meaning import DecisionKind, Meaning, read_named
from vaultcollab.attention.remarks import write_answer
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import QuestionRef
from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.notes.note import Note, reply_lines
from vaultcollab.format.text import one_line
from vaultcollab.mail.read import load_note
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import QUESTIONS, RECENT, Cause, DecisionRow, Ending, Route
from vaultcollab.store.journal.event_details import Answered, Asked
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.tasks import UNFINISHED, Status, TaskRow
from vaultcollab.store.journal.waking import WakeReason
from vaultcollab.store.ledger import LedgerReceipt
from vaultcollab.store.vault.layout import LOG_FILE, log_of
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task
from vaultcollab.writer.writes import write_in_ledger

_LONGEST_LOGGED = 4000
_HEAD_START = 1  # second, for an agent that is waiting in `ask` to take the answer itself
_SLOWEST_SYNC = 86400  # within which a note may still follow the ledger that speaks of it


class Question(Kind):
    causes, asks = QUESTIONS, DecisionKind.QUESTION

    def find(self, ctx: Context, outstanding: Outstanding) -> Iterator[Finding]:
        yield from question_search.newly_asked(ctx)
        if outstanding.open:
            yield from (row for row in outstanding.open if not row.title and ctx.journal.index.has(row.path))
            yield from _moot(ctx, outstanding)

    def describe(self, ctx: Context, row: DecisionRow) -> DecisionRow:
        note = ctx.journal.index.get(row.path)
        return question_search.described(ctx, row, note, load_note(ctx, note)) if note else row

    def parties(self, ctx: Context, row: DecisionRow) -> set[str]:
        return {row.agent} - {""}

    def way_to_answer(self, asked: Asked, path: str) -> str:
        if asked.cause == Cause.LINE or path.endswith(LOG_FILE):
            return "command"
        return "options" if asked.options else "type"

    def edits_in(self, ctx: Context, note: Note, row: DecisionRow) -> list[edits.Line]:
        if row.cause != Cause.ENTRY or row.path.endswith(LOG_FILE):
            return super().edits_in(ctx, note, row)
        # Under a post, a heading begins something else. In a note of its own, a linter may have added one.
        post = question_search.lines_of(note, row)
        return edits.added_to_a_text(post, row, ctx.config.agents, ends_at_a_heading=True)

    def record(self, ctx: Context, answered: DecisionRow, answer: Answer) -> None:
        """A note holds the answer: the one in which it was typed, or else a new one."""
        journal, now, text = ctx.journal, ctx.clock(), answer.reading.text
        typed_in = answer.source if answer.route is Route.NOTE else ""
        ending = Ending.SEEN if answer.reading.meaning is Meaning.SEEN else Ending.ANSWERED
        holder = "" if ending is Ending.SEEN else typed_in or write_answer(ctx, answered, text)
        question = journal.index.get(answered.path)
        event = EventRow(
            at=now,
            what=Answered(answered.number, ending, was_typed=bool(typed_in)),
            path=holder or typed_in or answered.path,
            target=question.target if question else None,
            title=answered.title,
            actor=USER,
            trace=question.trace if question else new_trace(),
            excerpt=excerpt_of(text, ctx.credentials.reload()),
            settled_at=now,
        )
        with journal.transaction():
            journal.decisions.put(answered._replace(ending=ending, answer_path=holder))
            journal.events.put(event)
        if question and answered.cause == Cause.NOTE:
            receipts = [LedgerReceipt(question.path, USER, question.version)]
            if ending is Ending.SEEN and answered.agent and (note := journal.index.get(typed_in)):
                receipts.append(LedgerReceipt(note.path, answered.agent, note.version))  # it wakes nobody
            write_in_ledger(ctx, receipts)

    def apply(self, ctx: Context, row: DecisionRow) -> Effect:
        """When it opens, too."""
        if row.agent:
            task = task_named(ctx, row.task)
            is_recent = row.ending is None or row.closed_at > ctx.clock() - RECENT
            is_at_work = task is not None and task.status in (Status.OPEN, Status.CLAIMED)
            if task and is_at_work and task.path != row.path and (is_recent or row.number in task.questions):
                with log.changing(ctx, task.path) as current:
                    (_stop_waiting if row.ending else _start_waiting)(ctx, current, row)
            if row.ending and is_recent and row.agent in ctx.config.active_wake:
                _wake(ctx, row, task.path if task and is_at_work else "")
        return Effect()

    def how_it_ended(self, ctx: Context, row: DecisionRow) -> str:
        if answer := answer_to(ctx, row):
            return ctx.say("note.ended.with", answer=one_line(ctx.credentials.reload().mask(answer)))
        return super().how_it_ended(ctx, row)


def answer_to(ctx: Context, question: DecisionRow) -> str | None:
    """From the note that holds it, with whatever the person has added since."""
    if question.ending is not Ending.ANSWERED or (row := ctx.journal.index.get(question.answer_path)) is None:
        return None
    kind, note = Question(), load_note(ctx, row)
    question = question if question.title else kind.describe(ctx, question)
    if row.path == question.path:
        added = kind.edits_in(ctx, note, question)
    elif note.header.text("answers"):
        return note.body
    else:
        added = edits.typed_lines(reply_lines(note), question, ctx.config.agents, row.path)
    lines = edits.the_persons(added, question)
    ticked, typed = edits.ticks_of(lines), edits.words_of(lines, question)
    if typed and not ticked:
        typed = read_named(DecisionKind.QUESTION, question.options, typed).text or typed
    return "\n".join([*ticked, typed]).strip()


def _moot(ctx: Context, outstanding: Outstanding) -> Iterator[Over]:
    journal, now, still_after = ctx.journal, ctx.clock(), ctx.config.still_after
    yield from (Over(row, Ending.SEEN) for row in journal.decisions.questions_read_by_the_person())
    for row in outstanding.open:
        task = task_named(ctx, row.task)
        if task and task.meeting:  # a reviewer's question outlasts their card
            task = task_named(ctx, task.meeting)
        if task and (task.status not in UNFINISHED or _was_taken_from_its_asker(ctx, task, row)):
            yield Over(row, Ending.SUPERSEDED)
        elif note := question_search.note_that_lost_its_line(ctx, row):
            yield Over(row, Ending.SUPERSEDED, still_at(note.seen_at, now, still_after))
    for row in journal.decisions.questions_without_a_note():
        if tombstone := journal.index.get_even_if_gone(row.path):  # it may be in the middle of being saved
            yield Over(row, Ending.LAPSED, still_at(tombstone.gone_at or 0, now, still_after))
        else:
            yield Over(row, Ending.LAPSED, 0 if row.title else row.opened_at + _SLOWEST_SYNC)


def _was_taken_from_its_asker(ctx: Context, task: TaskRow, question: DecisionRow) -> bool:
    if question.number in task.questions or question.agent in task.to:
        return False
    handover = find_task(ctx, task.path).state.handover
    return question.agent in handover.formers and question.opened_at < handover.at


def _start_waiting(ctx: Context, task: Task, row: DecisionRow) -> None:
    state = task.state
    is_known = row.id in state.answered or any(asked.decision == row.id for asked in state.questions)
    if not is_known and (state.held is None or state.held.holder == row.agent):
        log.append(ctx, task, EntryKind.ASKED, row.agent, row.title, _reference(row))


def _stop_waiting(ctx: Context, task: Task, row: DecisionRow) -> None:
    answer = (answer_to(ctx, row) or "")[:_LONGEST_LOGGED]
    is_waiting = any(asked.decision == row.id for asked in task.state.questions)
    if row.id in task.state.answered or not (is_waiting or answer):
        return
    path = log_of(task.card.path)
    had_read = not ctx.journal.reading.is_unread(path, row.agent)
    log.append(ctx, task, EntryKind.ANSWERED, USER, answer, _reference(row))
    if had_read and (written := ctx.journal.index.get(path)):  # the answer's own note is its mail
        write_in_ledger(ctx, [LedgerReceipt(path, row.agent, written.version)])


def _reference(row: DecisionRow) -> QuestionRef:
    return QuestionRef(decision=row.id, number=str(row.number))


def _wake(ctx: Context, row: DecisionRow, card: str) -> None:
    """The waker drops a reason that is no longer one, such as an answer that has been read."""
    journal = ctx.journal
    note = journal.index.get(card or row.path)
    thread = (journal.waking.thread_of(note.trace) or note.trace) if note else row.id
    for path in filter(None, (card, row.answer_path)):
        reason = WakeReason(
            row.agent, path, thread, 0, ctx.clock() + _HEAD_START, journal.events.latest_seq()
        )
        journal.waking.put_reason(reason)
