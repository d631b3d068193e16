"""Answers in Obsidian: finding the edits that bear on a decision, and responding to the person's own."""

from collections.abc import Iterator, Sequence

from vaultcollab.attention.answers import decide
from vaultcollab.attention.edits import TICK, Edit, EditPlace, Line, typed_lines
from vaultcollab.attention.kinds import kind_of
from vaultcollab.attention.kinds.base import Answer
from vaultcollab.attention.meaning import Meaning, Reading
from vaultcollab.attention.remarks import write_remark
from vaultcollab.attention.todo import how_it_ended, with_description
from vaultcollab.errors import RefusedError, UsageError, explain, skipping
from vaultcollab.format.names import USER
from vaultcollab.format.notes.note import reply_lines, reply_to_of
from vaultcollab.format.text import one_line
from vaultcollab.mail.read import load_note
from vaultcollab.scan.authorship import Activity, activity_around, on_our_clock
from vaultcollab.scan.lookup import find_paths
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import RECENT, Cause, DecisionRow, Route, Verdict
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import Role, log_of
from vaultcollab.work.pins.summary import short_names

_CLOCKS_DIFFER = 120
_PLACES = {Role.LOG: EditPlace.LOG, Role.CARD: EditPlace.CARD}


def find_edits(ctx: Context, leads: Sequence[NoteRow]) -> Iterator[Edit]:
    for row in ctx.journal.decisions.unexamined(closed_since=ctx.clock() - RECENT):
        with skipping(row.path):
            yield from _in_its_own_note(ctx, with_description(ctx, row))
    for note in sorted(leads, key=lambda note: note.seen_at):
        with skipping(note.path):
            yield from _in_a_reply(ctx, note)


def _in_its_own_note(ctx: Context, row: DecisionRow) -> Iterator[Edit]:
    """A sync tool may have put a tick into a conflict copy of a log."""
    notes = ctx.journal.index.with_copies(row.path)
    if not (read := [note for note in notes if note.path == row.path or note.role is Role.LOG]):
        return
    place = _PLACES.get(read[0].role, EditPlace.NOTE)
    place = EditPlace.NOTE if place is EditPlace.CARD and row.is_a_question else place
    lines = [line for note in read for line in kind_of(row).edits_in(ctx, load_note(ctx, note), row)]
    if place is EditPlace.LOG and ctx.journal.decisions.at(row.path)[-1].id != row.id:
        lines = [line for line in lines if line.is_a_tick]  # words are for the log's latest decision
    edit = _edit(ctx, row, max(read, key=_saved_at), place, list(dict.fromkeys(lines)))
    yield edit._replace(versions=" ".join(note.version for note in notes))


def _in_a_reply(ctx: Context, reply: NoteRow) -> Iterator[Edit]:
    table, facts, place = ctx.journal.decisions, reply.facts, ctx.layout.place(reply.path)
    is_an_agents = facts.sender != USER and (facts.sender or (place and place.owner))
    if is_an_agents or reply.role is not Role.NOTE or facts.secret:
        return
    if not table.open_count() or table.is_an_answer(reply.path):
        return
    note = load_note(ctx, reply)
    parents = find_paths(ctx, reply_to) if (reply_to := reply_to_of(note)) else []
    if len(parents) != 1 or note.header.text("about") or note.header.text("via"):
        return
    rows = [*table.at(parents[0]), *table.at(log_of(parents[0]))]
    meant = [row for row in rows if _may_answer(reply, note.header.text("answers"), row)]
    if len(meant) == 1:
        lines = typed_lines(reply_lines(note), meant[0], ctx.config.agents, reply.path)
        yield _edit(ctx, meant[0], reply, EditPlace.REPLY, lines)


def _may_answer(reply: NoteRow, number: str, row: DecisionRow) -> bool:
    """A note to another agent forwards a question, and one from before it is about something else. Pure."""
    addressed = {*reply.facts.to, *reply.facts.mentions} - {USER}
    if (
        row.ending
        or number not in ("", str(row.number))
        or (row.agent and addressed and row.agent not in addressed)
    ):
        return False
    return bool(number) or row.cause == Cause.NOTE or _saved_at(reply) > row.opened_at - _CLOCKS_DIFFER


def _saved_at(note: NoteRow) -> float:
    return parse_stamp(note.stamp).modified_ns / 1e9


def _edit(ctx: Context, row: DecisionRow, note: NoteRow, place: EditPlace, lines: Sequence[Line]) -> Edit:
    saved_at, activity = on_our_clock(ctx, _saved_at(note)), Activity()
    if lines:
        since = min([saved_at, *row.noticed.values()])
        activity = activity_around(ctx, note.path, kind_of(row).parties(ctx, row), since)
    return Edit(row, kind_of(row).asks, note, place, lines, saved_at, activity)


def _update(ctx: Context, decision_id: str, **fields: object) -> None:
    with ctx.journal.transaction():
        if stored := ctx.journal.decisions.get(decision_id):
            ctx.journal.decisions.put(DecisionRow._make({**stored._asdict(), **fields}.values()))


def note_times(ctx: Context, edit: Edit) -> None:
    """A later save, even one of ours, must not make an agent's line look younger."""
    _update(ctx, edit.row.id, noticed=edit.times)


def set_aside(ctx: Context, edit: Edit, lines: Sequence[Line], agent: str) -> None:
    with ctx.journal.transaction():
        _update(ctx, edit.row.id, aside=[*edit.row.aside, *(line.mark for line in lines)])
        if edit.row.ending is None:
            _alert(ctx, "doubtful", edit.row, agent=agent)


def mark_examined(ctx: Context, edit: Edit) -> None:
    """A tick that was set aside counts when it is taken away and made again."""
    row, present = edit.row, {line.mark for line in edit.lines}
    heard = [line.mark for line in edit.lines if line.mark not in row.aside]
    aside = [mark for mark in row.aside if mark in present or not mark.startswith(TICK)]
    is_unticked = not edit.lines and any(mark.startswith(TICK) for mark in row.heard)
    if is_unticked and edit.place is EditPlace.LOG and row.verdict is Verdict.YES:
        _alert(ctx, "unticked", row, urgent=False, how=how_it_ended(ctx, row))
    if row.ending is None and row.excerpt:
        _follow_deletions(ctx, row)
    _update(ctx, row.id, examined=edit.versions, heard=heard, noticed={}, aside=aside)


def _follow_deletions(ctx: Context, row: DecisionRow) -> None:
    """A secret that has been taken out of the note must leave the overview too."""
    if row.examined and not (excerpt := kind_of(row).describe(ctx, row).excerpt).startswith(row.excerpt):
        _update(ctx, row.id, excerpt=excerpt)


def respond(ctx: Context, edit: Edit, reading: Reading) -> None:
    """The words stay in their note whatever becomes of them."""
    row = edit.row
    if row.ending and not edit.overrules:
        _respond_too_late(ctx, edit, reading)
    elif reading.decides:
        _decide(ctx, row, Answer(reading, Route.NOTE, edit.note.path))
    elif reading.meaning is Meaning.SEVERAL_TICKED:
        _alert(ctx, "several_ticked", row)
    elif reading.meaning is Meaning.NO_SUCH_OPTION:
        _alert(ctx, "no_such_option", row)
    elif edit.place is not EditPlace.CARD:  # an edit of a card wakes its agent anyway
        if edit.place is not EditPlace.REPLY:
            write_remark(ctx, row, reading.text)
        _alert(ctx, "remark", row, urgent=False)
    if edit.place is not EditPlace.REPLY:
        mark_examined(ctx, edit)


def _respond_too_late(ctx: Context, edit: Edit, reading: Reading) -> None:
    row = edit.row
    if not row.examined or row.answer_path == row.path:
        return  # a rebuilt journal meets old answers, and what is added to one is part of it
    if edit.place is EditPlace.LOG and (words := edit.new_words):  # such as a reason, long after its tick
        write_remark(ctx, row, words)
        _alert(ctx, "late_remark", row, urgent=False, how=how_it_ended(ctx, row))
    elif reading.meaning not in (Meaning.REMARK, Meaning.SEEN) and (
        row.is_a_question or reading.verdict != row.verdict
    ):
        _alert(ctx, "too_late", row, urgent=False, how=how_it_ended(ctx, row))


def _decide(ctx: Context, row: DecisionRow, answer: Answer) -> None:
    try:
        outcome = decide(ctx, row, answer)
    except (RefusedError, UsageError) as refusal:
        tell_of_failure(ctx, row, refusal)
    else:
        if outcome.changed:
            _alert(ctx, "signed_but_changed", row, files=short_names(ctx, outcome.changed))
        if outcome.failed_reviews:
            _alert(ctx, "accepted_against_review", row, urgent=False)


def tell_of_failure(ctx: Context, row: DecisionRow, error: Exception) -> None:
    failure = explain(error, ctx.config.language)
    once = f"not_decided:{row.id}:{failure.code}"
    _alert(ctx, "not_decided", row, once=once, reason=one_line(failure.message, 300))


def _alert(
    ctx: Context, code: str, row: DecisionRow, *, urgent: bool = True, once: str = "", **values: str
) -> None:
    note = ctx.journal.index.get(row.path)
    trace, number = note.trace if note else "", row.number
    ctx.alert(
        code,
        row.path,
        trace=trace,
        excerpt="",
        urgent=urgent,
        once=once,
        number=number,
        about=row.title,
        **values,
    )
