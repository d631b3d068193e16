"""Answers that the person gives in Obsidian: a tick, typed text, or a note that replies."""

from vaultcollab.attention.answering import DECISIVE, carry_out, write_remark
from vaultcollab.attention.gestures import Gesture, gesture_in, own_words
from vaultcollab.attention.meaning import Meaning, Reply, meaning_of_ticks, meaning_of_words
from vaultcollab.attention.opening import id_for
from vaultcollab.attention.questions import is_still_in
from vaultcollab.attention.views import how_it_ended, with_description
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.decisions import QUESTIONS, Cause, DecisionRow, Ending
from vaultcollab.journal.index import NoteRow
from vaultcollab.mail.read import load_note
from vaultcollab.notes.names import USER
from vaultcollab.notes.replies import reply_lines, reply_to_of
from vaultcollab.notes.text import one_line
from vaultcollab.pins.files import changed_files
from vaultcollab.pins.listing import short_names
from vaultcollab.scan.lookup import find_paths
from vaultcollab.scan.refresh import refresh
from vaultcollab.scan.stillness import still_at
from vaultcollab.tasks.meetings import card_with_id, pins_if_sound
from vaultcollab.vault.files import parse_stamp
from vaultcollab.vault.layout import LOG_FILE, Role, log_of

_TIME_FOR_A_REASON = 3  # times `still_after`, since people tick "reject" first and then type
_CLOCKS_DIFFER = 120


def take_gesture(ctx: Context, seen: DecisionRow) -> float | None:
    """Returns when to call again, if the person may still be typing."""
    journal, now = ctx.journal, ctx.clock()
    if (note_row := journal.index.get(seen.path)) is None or not _is_ours_to_decide(ctx, seen):
        return None
    note = load_note(ctx, note_row)
    row = with_description(ctx, seen)
    gesture = gesture_in(note, row)
    if row.cause is Cause.APPROVAL and len(gesture.ticked) == 1:
        if "accept" in gesture.ticked and seen.title:  # a rebuilt journal meets old ticks, without one
            _warn_of_changes(ctx, row)
        gesture = Gesture()  # such a tick is an entry, and has had its effect
    heard = id_for(*gesture) if gesture else ""
    is_new = bool(gesture) and heard != row.heard
    is_withdrawn = row.ending is None and not is_still_in(note, row)
    patience = ctx.config.still_after * (_TIME_FOR_A_REASON if "reject" in gesture.ticked else 1)
    if is_new or is_withdrawn:
        if (due := still_at(note_row.seen_at, now, patience)) > now:
            return due
        with ctx.writing():
            refresh(ctx, [note_row.spelling])  # no event may have said that it changed again
            current = journal.index.get(row.path)
            if current is None or current.version != note.version or journal.decisions.get(row.id) != seen:
                return now
            if is_withdrawn:
                journal.decisions.put(row.ended(Ending.SUPERSEDED, now))
            else:
                _act_on(ctx, row, gesture)
    with journal.transaction():
        if stored := journal.decisions.get(row.id):
            journal.decisions.put(stored._replace(examined=note_row.version, heard=heard))
    return None


def _is_ours_to_decide(ctx: Context, row: DecisionRow) -> bool:
    """Two machines that both saw a task rejected would each open its retry."""
    return ctx.config.primary or row.cause in QUESTIONS


def _act_on(ctx: Context, row: DecisionRow, gesture: Gesture) -> None:
    kind = row.cause.kind
    if gesture.ticked:
        reply = meaning_of_ticks(kind, row.options, *gesture)
    else:
        reply = meaning_of_words(kind, row.options, gesture.typed)
    if reply.meaning is Meaning.REMARK:  # a yes or no may follow earlier remarks
        earlier, _, last = gesture.typed.rpartition("\n")
        if (latest := meaning_of_words(kind, row.options, last)).meaning in DECISIVE:
            reply = latest._replace(text=f"{earlier}\n{latest.text}".strip())
    is_in_a_log = row.path.endswith(LOG_FILE) and row.cause not in QUESTIONS  # where typing wakes nobody
    if row.ending is None and is_in_a_log and reply.meaning is Meaning.REMARK:
        write_remark(ctx, row, gesture.typed)
        _alert(ctx, "remark", row, urgent=False)
    elif row.ending is None:
        _respond(ctx, row, reply, row.path)
    elif row.examined and is_in_a_log and gesture.typed:  # such as a reason, long after its tick
        write_remark(ctx, row, gesture.typed)
        _alert(ctx, "late_remark", row, urgent=False, how=how_it_ended(ctx, row))
    elif row.examined and reply.meaning not in (Meaning.REMARK, Meaning.SEEN) and row.answer_path != row.path:
        _alert(ctx, "too_late", row, urgent=False, how=how_it_ended(ctx, row))


def _respond(ctx: Context, row: DecisionRow, reply: Reply, source: str) -> None:
    """The words stay in their note whatever becomes of them, and the note is its agents' mail."""
    if reply.meaning is Meaning.SEVERAL_TICKED:
        _alert(ctx, "several_ticked", row)
    elif reply.meaning is Meaning.NO_SUCH_OPTION:
        _alert(ctx, "no_such_option", row)
    elif reply.meaning in DECISIVE:
        try:
            outcome = carry_out(ctx, row, reply, source)
        except (RefusedError, UsageError) as refusal:
            refusal.language = ctx.config.language
            _alert(ctx, "not_decided", row, reason=one_line(refusal.message, 300))
        else:
            if outcome.changed:
                _alert(ctx, "signed_but_changed", row, files=short_names(ctx, outcome.changed))
            if outcome.failed_reviews:
                _alert(ctx, "accepted_against_review", row, urgent=False)


def _warn_of_changes(ctx: Context, row: DecisionRow) -> None:
    if not ctx.journal.events.first_time(f"ticked:{row.id}", ctx.clock()):
        return
    review = card_with_id(ctx, row.task)
    pins = pins_if_sound(ctx, review) if review and review.state.signed else None
    if pins and (changed := changed_files(ctx, pins)):
        _alert(ctx, "signed_but_changed", row, files=short_names(ctx, changed))


def _alert(ctx: Context, code: str, row: DecisionRow, *, urgent: bool = True, **values: str) -> None:
    note = ctx.journal.index.get(row.path)
    trace = note.trace if note else ""
    ctx.alert(
        code, row.path, trace=trace, excerpt="", urgent=urgent, number=row.number, about=row.title, **values
    )


def take_reply(ctx: Context, note_row: NoteRow) -> None:
    """For a note that is still, and may be the person's reply."""
    journal = ctx.journal
    if note_row.facts.sender not in ("", USER) or note_row.role is not Role.NOTE or note_row.facts.secret:
        return
    place = ctx.layout.place(note_row.path)
    is_an_agents = place is not None and bool(place.owner) and not note_row.facts.sender
    if is_an_agents or not journal.decisions.open_count() or journal.decisions.is_an_answer(note_row.path):
        return
    note = load_note(ctx, note_row)
    parents = find_paths(ctx, reply_to) if (reply_to := reply_to_of(note)) else []
    if len(parents) != 1 or note.header.text("about") or note.header.text("via"):
        return
    with ctx.writing():
        rows = [*journal.decisions.at(parents[0]), *journal.decisions.at(log_of(parents[0]))]
        meant = [row for row in rows if _may_answer(note_row, note.header.text("answers"), row)]
        words = own_words(reply_lines(note), meant[0]) if len(meant) == 1 else ""
        if words and _is_ours_to_decide(ctx, meant[0]):
            reply = meaning_of_words(meant[0].cause.kind, meant[0].options, words)
            _respond(ctx, meant[0], reply, note_row.path)


def _may_answer(reply: NoteRow, number: str, row: DecisionRow) -> bool:
    """A note to another agent forwards a question, and one from before it is about something else. Pure."""
    addressed = {*reply.facts.to, *reply.facts.mentions} - {USER}
    if (
        row.ending
        or number not in ("", str(row.number))
        or (row.agent and addressed and row.agent not in addressed)
    ):
        return False
    written_at = parse_stamp(reply.stamp).modified_ns / 1e9
    return bool(number) or row.cause is Cause.NOTE or written_at > row.opened_at - _CLOCKS_DIFFER
