"""Showing in its note that a decision is over, which was answered elsewhere. Nobody hears of it again."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.attention.kinds.question_search import PROMPTS
from vaultcollab.attention.todo import how_it_ended, with_description
from vaultcollab.errors import skipping
from vaultcollab.format.notes import boxes, markup
from vaultcollab.format.notes.note import Note
from vaultcollab.mail.read import load_note
from vaultcollab.scan.stillness import still_at
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import RECENT, Cause, DecisionRow, Ending, Verdict
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Stage, Status, TaskRow
from vaultcollab.store.ledger import LedgerReceipt
from vaultcollab.store.vault.layout import LOG_FILE, card_of
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.writer.edits import ClosedBoxes
from vaultcollab.writer.writes import write, write_in_ledger

_LONGEST_OUTCOME = 300
_BY_VERDICT = {Verdict.YES: "accept", Verdict.NO: "reject"}
_BY_STATUS = {Status.DONE: "accept", Status.FAILED: "reject"}


class _Closing(NamedTuple):
    chosen: Callable[[str], bool | None] = lambda line: None  # None for a line that stays
    markdown: str = ""


def close_boxes(ctx: Context) -> float | None:
    """Returns when to come back, if a note is still being typed in. What is older than us stays as it is."""
    journal, now = ctx.journal, ctx.clock()
    found = dict(_lately_ended(ctx, max(now - RECENT, journal.scan_state.get().watched_since)))
    notes = {f"boxes:{path}:{note.version}": note for path in found if (note := journal.index.get(path))}
    moments = []
    for key in notes.keys() - journal.events.times_of(list(notes)).keys():
        note = notes[key]
        if (due := still_at(note.seen_at, now, ctx.config.still_after)) > now:
            moments.append(due)
            continue
        with ctx.writing(), skipping(note.path):
            journal.events.first_time(key, now)
            if not _close(ctx, note, found[note.path]):
                journal.events.forget(key)
    return min(moments, default=None)


def _lately_ended(ctx: Context, since: float) -> Iterator[tuple[str, Callable[[Note], _Closing]]]:
    """An answer in the question's own note waits for its asker, who would else be woken for it twice."""
    tasks = current_tasks(ctx)
    ended = {task.log: task for task in tasks.ended_since(since)}
    for row in (row for row in ctx.journal.decisions.closed_since(since) if row.is_final):
        if row.cause == Cause.NOTE and not ctx.journal.reading.is_unread(row.path, row.agent):
            if ctx.journal.decisions.at(row.path)[-1].id == row.id:
                yield row.path, partial(_for_a_question, ctx, row)
        elif row.path.endswith(LOG_FILE) and row.path not in ended and (task := tasks.get(card_of(row.path))):
            ended[row.path] = task
    yield from ((path, partial(_for_a_log, ctx, task)) for path, task in ended.items())


def _for_a_question(ctx: Context, row: DecisionRow, note: Note) -> _Closing:
    row = with_description(ctx, row)
    outcome = markup.without_calls(markup.literal(how_it_ended(ctx, row), _LONGEST_OUTCOME))
    opening = f"> [!{'success' if row.ending is Ending.ANSWERED else 'note'}] "
    is_told = row.answer_path == row.path or any(line.startswith(opening) for line in note.lines[-1:])
    asks = not PROMPTS.isdisjoint(note.lines)
    empty = [label for label in map(boxes.label_of, note.lines) if label in row.options]
    answer = (answer_to(ctx, row) or "").split("\n")

    def chosen(line: str) -> bool | None:
        label = boxes.label_of(line)
        return label in answer if label in empty and len(empty) == len(row.options) else None

    return _Closing(chosen, f"{opening}{outcome}\n" if asks and not is_told else "")


def _for_a_log(ctx: Context, task: TaskRow, note: Note) -> _Closing:
    """Boxes beside the person's own tick stay. So does the one that withdraws a review's signature."""
    found = note.entries.boxes()
    is_undecided = task.need or (task.status is Status.SUBMITTED and task.stage is not Stage.LAND)
    staying = {box.entry for box in found if box.is_ticked} | ({task.ended_by} if is_undecided else set())
    choices = {task.ended_by: _BY_STATUS.get(task.status)}
    choices |= {
        row.part: _BY_VERDICT[row.verdict] for row in ctx.journal.decisions.at(task.log) if row.verdict
    }
    if task.is_review and task.status is Status.DONE:
        found = [box for box in found if (box.entry, box.choice) != (task.ended_by, "reject")]
    lines = {
        note.lines[box.span.start]: box.choice == choices.get(box.entry)
        for box in found
        if box.entry not in staying and box.span.start < len(note.lines)
    }
    return _Closing(lines.get)


def _close(ctx: Context, row: NoteRow, closing_for: Callable[[Note], _Closing]) -> bool:
    """False if it has to be tried again."""
    note, reading = load_note(ctx, row), ctx.journal.reading
    if note.version != row.version:
        return False
    chosen, markdown = closing_for(note)

    def as_closed(written: bytes) -> bytes:
        line = written.decode("utf-8", "replace")
        is_chosen = chosen(line.rstrip())
        return written if is_chosen is None else boxes.closed(line, is_chosen=is_chosen).encode()

    after = b"\n".join(map(as_closed, note.data.split(b"\n"))) if _is_utf8(note) else note.data
    if after == note.data and not markdown:
        return True
    readers = reading.readers(row.path, row.version)
    in_hand = [agent for agent in ctx.config.agents if reading.last_read(row.path, agent) == row.version]
    if not write(ctx, ClosedBoxes(row.spelling, note.data, after, markdown)):
        return False
    if (written := ctx.journal.index.get(row.path)) and not ctx.journal.events.unsettled_at(row.path):
        write_in_ledger(ctx, [LedgerReceipt(row.path, reader, written.version) for reader in readers])
        for agent in in_hand:
            reading.set_last_read(row.path, agent, written.version)
    return True


def _is_utf8(note: Note) -> bool:
    return note.decoded.encoding == "utf-8"
