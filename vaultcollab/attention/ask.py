"""Asking the person, in a note with a box for each option and room to type."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from vaultcollab.attention.answers import follow_up, numbered
from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.attention.kinds.question_search import MOST_OPTIONS
from vaultcollab.attention.todo import how_it_ended, with_description
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.fingerprint import reduce_body
from vaultcollab.format.notes.sketch import sketch_of
from vaultcollab.format.text import TITLE_LENGTH, one_line
from vaultcollab.mail import compose
from vaultcollab.mail.ack import ack_shown
from vaultcollab.mail.post import Mail, title_from, write_message
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import Cause, DecisionRow, Ending
from vaultcollab.store.journal.tasks import UNFINISHED
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import find_task

_LONGEST_OPTION = TITLE_LENGTH


@dataclass(frozen=True)
class QuestionInfo:
    number: int
    path: str
    answer: str | None
    state: str  # open, answered, seen, withdrawn, superseded or lapsed
    task: str | None  # that waits for it
    later: list[str]  # what the person has said of it since the answer


def ask(
    ctx: Context, text: str, agent: str, options: Sequence[str], task_name: str | None
) -> DecisionRow | str:
    """Returns the new note's path. Asking the same again, before its answer is taken, gives that question."""
    options, title = _checked(options), title_from(ctx, compose.checked_text(text))
    trace, fields = compose.current_trace(), dict[str, object]()
    if task_name:
        task = find_task(ctx, task_name)
        log.require_status(task, *UNFINISHED)
        trace, fields["task"] = task.trace, task.id
    elif (woken_for := task_named(ctx, os.environ.get("VAULTCOLLAB_TASK", ""))) and woken_for.holder == agent:
        fields["task"] = woken_for.id
    if options:
        fields["options"] = options
    boxes = "\n".join(f"- [ ] {markup.literal(option, _LONGEST_OPTION)}" for option in options)
    prompt = ctx.say("note.ask.tick_or_type" if options else "note.ask.type")
    body = "\n\n".join(filter(None, (markup.inert(text), boxes, prompt)))
    with ctx.writing():
        same = (sketch_of(reduce_body(body).lines), title, options)
        answered = (with_description(ctx, row) for row in ctx.journal.decisions.unread_answers(agent))
        for row in (*ctx.journal.decisions.open(Cause.NOTE), *answered):
            is_on_its_task = fields.get("task", row.task) == row.task
            if row.agent == agent and is_on_its_task and (row.sketch, row.title, list(row.options)) == same:
                return row
        return write_message(ctx, Mail(agent, [USER], title, body, trace, None, fields))


def question_in(ctx: Context, path: str) -> DecisionRow | None:
    """The one that a pass has just found there, with its task waiting for it on any machine."""
    rows = [row for row in ctx.journal.decisions.at(path) if row.is_a_question and row.ending is None]
    if rows:
        _catch_up_on(ctx, rows[-1])
    return rows[-1] if rows else None


def _catch_up_on(ctx: Context, question: DecisionRow) -> None:
    if ctx.writable and not question.followed_up:
        follow_up(ctx, question)


def close_question(ctx: Context, given: int | str, agent: str) -> QuestionInfo:
    """For its asker, which has learnt what it needed in another way."""
    ctx.require_state()
    with ctx.writing():
        row = next((row for row in numbered(ctx, given) if row.is_a_question and row.agent == agent), None)
        if row is None:
            raise RefusedError("not_your_question", number=one_line(str(given), 20).lstrip("#"), agent=agent)
        if row.ending:
            raise RefusedError("closed", number=row.number, how=how_it_ended(ctx, row))
        ctx.journal.decisions.put(row := row.ended(Ending.WITHDRAWN, ctx.clock()))
        follow_up(ctx, row)
    return take_answer(ctx, row)


def take_answer(ctx: Context, row: DecisionRow) -> QuestionInfo:
    """An answer that is returned leaves the asker's inbox, and so wakes nobody."""
    answer = answer_to(ctx, row)
    if answer is not None:
        _catch_up_on(ctx, row)
        if note := ctx.journal.index.get(row.answer_path):
            ack_shown(ctx, note, row.agent)
    state = row.ending.value if row.ending else "open"
    return QuestionInfo(
        row.number, row.path, answer, state, row.task or None, _later_words(ctx, row) if answer else []
    )


def _later_words(ctx: Context, row: DecisionRow) -> list[str]:
    if (question := ctx.journal.index.get(row.path)) is None:
        return []
    unread = filter(
        None, (ctx.journal.index.get(each.path) for each in ctx.journal.reading.unread(row.agent))
    )
    notes = (
        load_note(ctx, each) for each in unread if (each.facts.sender, each.trace) == (USER, question.trace)
    )
    return [note.body for note in notes if note.header.text("about") == str(row.number)]


def _checked(options: Sequence[str]) -> list[str]:
    if len(options) > MOST_OPTIONS:
        raise UsageError("too_large", what="--option", limit=MOST_OPTIONS)
    if any(len(option) > _LONGEST_OPTION for option in options):
        raise UsageError("too_large", what="--option", limit=_LONGEST_OPTION)
    return list(dict.fromkeys(compose.checked_text(one_line(option), "--option") for option in options))
