"""Finding what agents have written to the person."""

from collections import Counter
from collections.abc import Sequence

from vaultcollab.attention.gestures import lines_of
from vaultcollab.attention.opening import id_for, open_decision
from vaultcollab.config.model import Target
from vaultcollab.context import Context
from vaultcollab.journal.decisions import Cause, DecisionRow, Ending
from vaultcollab.journal.events import EventRow
from vaultcollab.journal.happenings import ChangeKind, FileChange, NewEntry
from vaultcollab.journal.index import NoteRow
from vaultcollab.journal.tasks import Status
from vaultcollab.mail.post import title_from
from vaultcollab.mail.read import load_note
from vaultcollab.notes.entries import without_new_entries
from vaultcollab.notes.fences import find_code, outside_code
from vaultcollab.notes.kinds import Told
from vaultcollab.notes.names import USER, match_name, mention_pattern
from vaultcollab.notes.note import Note
from vaultcollab.notes.sketch import additions_to, is_box, sketch_of
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.scan.stillness import is_still
from vaultcollab.tasks.catalog import look_up
from vaultcollab.tasks.table import current_tasks
from vaultcollab.vault.files import parse_stamp
from vaultcollab.vault.layout import LOG_FILE, Role, card_of
from vaultcollab.words import LANGUAGES, say

MOST_OPTIONS = 20
_CALLS_THE_PERSON = mention_pattern(())
PROMPTS = {say(language, f"note.{key}") for language in LANGUAGES for key in ("ask.type", "ask.tick_or_type")}


def open_questions_in(ctx: Context, row: NoteRow) -> None:
    """Call in a transaction. A second call opens no more."""
    if row.original != row.path or USER not in (*row.facts.to, *row.facts.mentions):
        return
    events = ctx.journal.events.undispatched_at(row.path)
    for event in events:
        if isinstance(event.what, NewEntry):
            _open_for_entry(ctx, row, event, event.what)
    is_at_rest = is_still(ctx, row)
    changes = [e for e in events if isinstance(e.what, FileChange) and (is_at_rest or e.settled_at)]
    if is_for_the_person(row) and (is_at_rest or changes) and _open_for_note(ctx, row, is_news=bool(events)):
        for event in changes:
            ctx.journal.events.first_time(_occasion(event), ctx.clock())
    for event in changes:
        _open_for_lines(ctx, row, event)


def is_for_the_person(row: NoteRow) -> bool:
    """All of it, and not just a line. Pure."""
    facts = row.facts
    if facts.sender == USER or row.role is Role.LOG or row.target in (Target.BOARD, Target.LETTERS):
        return False
    return USER in facts.to or (
        USER in facts.mentions and bool(facts.sender) and row.target is Target.EXCHANGE
    )


def described(ctx: Context, question: DecisionRow, row: NoteRow, note: Note) -> DecisionRow:
    """With its title, its excerpt and its options."""
    title, options = row.title, tuple[str, ...]()
    if question.cause is Cause.NOTE:
        options = _options_in(note)
        lines = [line for line in note.lines if not (line in PROMPTS or (options and is_box(line)))]
    elif question.cause is Cause.ENTRY:
        lines = lines_of(note, question)
    else:
        lines = [line for line in _calling_lines(note.lines) if id_for(line) == question.part][:1]
    text = _CALLS_THE_PERSON.sub("", "\n".join(lines)).strip(" \n:：,，")
    if question.cause is not Cause.NOTE and text:
        title = title_from(ctx, text)
    title = _CALLS_THE_PERSON.sub("", title).strip(" :：,，") or row.title
    excerpt = excerpt_of(text, ctx.credentials.reload(), title)
    return question._replace(title=title, excerpt=excerpt, options=options)


def _options_in(note: Note) -> tuple[str, ...]:
    given = note.header.value("options")
    options = [item for item in given if isinstance(item, str)] if isinstance(given, list) else []
    return tuple(options[:MOST_OPTIONS])


def _open_for_note(ctx: Context, row: NoteRow, *, is_news: bool) -> bool:
    journal, now = ctx.journal, ctx.clock()
    earlier = [each for each in journal.decisions.at(row.path) if each.cause is Cause.NOTE]
    was_read = any(receipt.agent == USER for receipt in row.facts.receipts)
    if not earlier and (was_read or journal.reading.acked_versions(row.path, USER)):
        return False
    if not earlier and _is_history(row, is_news=is_news):
        return False
    note = load_note(ctx, row)
    if not (note.lines or note.header.title):
        return False
    if earlier and not (note.lines and additions_to(earlier[-1].sketch, note.lines).is_another_text):
        if earlier[-1].ending is Ending.LAPSED:  # its note is back
            journal.decisions.put(earlier[-1]._replace(ending=None, closed_at=0))
        return False
    for replaced in (each for each in earlier if not each.is_final):
        journal.decisions.put(replaced.ended(Ending.SUPERSEDED, now))
    opened_at = now if is_news else min(parse_stamp(row.stamp).modified_ns / 1e9, now)
    agent = row.facts.sender or _owner_of(ctx, row)
    task = _task_of(ctx, row, agent, note.header.text("task"), is_news=is_news)
    sketch = "" if _owner_of(ctx, row) else sketch_of(note.lines)  # in its records, all typing is the agent's
    draft = DecisionRow(Cause.NOTE, row.path, "", agent, opened_at, task, sketch)
    open_decision(ctx, described(ctx, draft, row, note))
    return True


def _is_history(row: NoteRow, *, is_news: bool) -> bool:
    """A closed card asks nothing. Nor do a year's reports, which only ever named the person in passing."""
    progress = row.facts.card.progress
    return bool(progress and progress.closes) or (row.facts.loosely_addressed and not is_news)


def _open_for_entry(ctx: Context, row: NoteRow, event: EventRow, what: NewEntry) -> None:
    agent = match_name(event.actor, ctx.config.agents) or ""
    if USER not in what.named or agent == USER or what.kind.meaning.told is Told.BY_ITS_DECISION:
        return
    if any(each.part == what.entry for each in ctx.journal.decisions.at(row.path)):
        return
    note = load_note(ctx, row)
    task = _task_of(ctx, row, agent, "", is_news=True)
    draft = DecisionRow(Cause.ENTRY, row.path, what.entry, agent, ctx.clock(), task)
    if _calling_lines(lines := lines_of(note, draft)):
        sketch = "" if row.path.endswith(LOG_FILE) else sketch_of(lines)
        open_decision(ctx, described(ctx, draft._replace(sketch=sketch), row, note))


def _open_for_lines(ctx: Context, row: NoteRow, event: EventRow) -> None:
    """Only lines that were seen to come: a board holds a year's mentions."""
    what, journal = event.what, ctx.journal
    if not isinstance(what, FileChange) or USER not in what.named or event.actor == USER:
        return
    if what.kind is ChangeKind.NEW and is_for_the_person(row):
        return
    if not journal.events.first_time(_occasion(event), ctx.clock()):
        return
    note = load_note(ctx, row)
    before = (journal.versions.get(row.path, what.base) or "").split("\n")
    added = Counter(_calling_lines(without_new_entries(note.lines, before))) - Counter(_calling_lines(before))
    calls = list(added) if before != [""] or not what.base else list(added)[-1:]
    waiting = {each.part for each in journal.decisions.at(row.path) if each.ending is None}
    agent = _owner_of(ctx, row) or (row.facts.sender if row.facts.sender != USER else "")
    for part in (id_for(line) for line in calls if id_for(line) not in waiting):
        draft = DecisionRow(Cause.LINE, row.path, part, agent, ctx.clock())
        open_decision(ctx, described(ctx, draft, row, note))


def is_still_in(note: Note, question: DecisionRow) -> bool:
    """A line that was deleted asks nothing. Pure."""
    return question.cause is not Cause.LINE or question.part in map(id_for, _calling_lines(note.lines))


def _occasion(event: EventRow) -> str:
    return f"calls:{event.seq}:{event.what.version if isinstance(event.what, FileChange) else ''}"


def _calling_lines(lines: Sequence[str]) -> list[str]:
    """A mention in a quotation or in code calls nobody."""
    prose = (line for line in outside_code(lines, find_code(lines)) if _CALLS_THE_PERSON.search(line))
    unquoted = (line for line in prose if not line.lstrip().startswith(">"))
    return [line.strip() for line in unquoted if _CALLS_THE_PERSON.search("".join(line.split("`")[::2]))]


def _owner_of(ctx: Context, row: NoteRow) -> str:
    place = ctx.layout.place(row.path)
    return place.owner if place and place.target is Target.RECORDS else ""


def _task_of(ctx: Context, row: NoteRow, agent: str, named: str, *, is_news: bool) -> str:
    """The one that it names or belongs to, or else the one that its asker is working on."""
    tasks = current_tasks(ctx)
    if row.role in (Role.CARD, Role.LOG):
        named = card_of(row.path) if row.role is Role.LOG else row.path
    if named:
        cards = look_up(ctx, named)
        task = tasks.get(cards[0].path) if len(cards) == 1 else None
        return task.id if task else ""
    held = [task for task in tasks.with_status(Status.CLAIMED) if is_news and task.holder == agent]
    fitting = [task for task in held if task.trace == row.trace] or held
    return fitting[0].id if len(fitting) == 1 else ""
