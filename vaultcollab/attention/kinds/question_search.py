"""Finding what agents have written to the person."""

from collections import Counter
from collections.abc import Iterator, Sequence

from vaultcollab.attention.kinds.base import Over
from vaultcollab.attention.numbers import id_for
from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.kinds import Told
from vaultcollab.format.entries.parser import without_new_entries
from vaultcollab.format.fences import find_code, outside_code
from vaultcollab.format.names import USER, match_name, mention_pattern
from vaultcollab.format.notes.note import Note
from vaultcollab.format.notes.sketch import additions_to, is_box, sketch_of
from vaultcollab.mail.post import title_from
from vaultcollab.mail.read import load_note
from vaultcollab.scan.excerpts import excerpt_of
from vaultcollab.scan.stillness import is_still
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import Cause, DecisionRow, Ending
from vaultcollab.store.journal.event_details import ChangeKind, FileChange, NewEntry
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of
from vaultcollab.words import LANGUAGES, say
from vaultcollab.work.tasks.lookup import look_up
from vaultcollab.work.tasks.table import current_tasks

MOST_OPTIONS = 20
_CALLS_THE_PERSON = mention_pattern(())
PROMPTS = {say(language, f"note.{key}") for language in LANGUAGES for key in ("ask.type", "ask.tick_or_type")}


def newly_asked(ctx: Context) -> Iterator[DecisionRow | Over]:
    """Drafts of the questions in notes that have changed, and the questions that they replace."""
    for row in filter(None, map(ctx.journal.index.get, ctx.journal.decisions.leads())):
        if (
            row.original == row.path
            and USER in (*row.facts.to, *row.facts.mentions)
            and not row.facts.is_a_reply
        ):
            with skipping(row.path):
                yield from _asked_in(ctx, row)


def _asked_in(ctx: Context, row: NoteRow) -> Iterator[DecisionRow | Over]:
    events, known = ctx.journal.events.undispatched_at(row.path), ctx.journal.decisions.at(row.path)
    for event in events:
        if isinstance(what := event.what, NewEntry) and all(each.part != what.entry for each in known):
            yield from _in_an_entry(ctx, row, event.actor, what)
    is_at_rest = is_still(ctx, row)
    changes = [e for e in events if isinstance(e.what, FileChange) and (is_at_rest or e.settled_at)]
    whole = []
    if is_for_the_person(row) and (is_at_rest or changes):
        earlier = [each for each in known if each.cause == Cause.NOTE]
        whole = list(_as_a_whole(ctx, row, earlier, is_news=bool(events)))
    yield from whole or (draft for event in changes for draft in _in_new_lines(ctx, row, event, known))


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
    if question.cause == Cause.NOTE:
        options = _options_in(note)
        lines = [line for line in note.lines if not (line in PROMPTS or (options and is_box(line)))]
    elif question.cause == Cause.ENTRY:
        lines = lines_of(note, question)
    else:
        lines = [line for line in _calling_lines(note.lines) if id_for(line) == question.part][:1]
    text = _CALLS_THE_PERSON.sub("", "\n".join(lines)).strip(" \n:：,，")
    if question.cause != Cause.NOTE and text:
        title = title_from(ctx, text)
    title = _CALLS_THE_PERSON.sub("", title).strip(" :：,，") or row.title
    excerpt = excerpt_of(text, ctx.credentials.reload(), title)
    return question._replace(title=title, excerpt=excerpt, options=options)


def _options_in(note: Note) -> tuple[str, ...]:
    given = note.header.value("options")
    options = [item for item in given if isinstance(item, str)] if isinstance(given, list) else []
    return tuple(options[:MOST_OPTIONS])


def _as_a_whole(
    ctx: Context, row: NoteRow, earlier: Sequence[DecisionRow], *, is_news: bool
) -> Iterator[DecisionRow | Over]:
    was_read = any(receipt.agent == USER for receipt in row.facts.receipts)
    if not earlier and (
        was_read or ctx.journal.reading.acked_versions(row.path, USER) or _is_history(row, is_news=is_news)
    ):
        return
    note, now = load_note(ctx, row), ctx.clock()
    if not (note.lines or note.header.title):
        return
    if earlier and not (note.lines and additions_to(earlier[-1].sketch, note.lines).is_another_text):
        if earlier[-1].ending is Ending.LAPSED:  # its note is back
            yield earlier[-1]
        return
    yield from (Over(replaced, Ending.SUPERSEDED) for replaced in earlier if not replaced.is_final)
    opened_at = now if is_news else min(parse_stamp(row.stamp).modified_ns / 1e9, now)
    agent = row.facts.sender or _owner_of(ctx, row)
    task = _task_of(ctx, row, agent, note.header.text("task"), is_news=is_news)
    sketch = "" if _owner_of(ctx, row) else sketch_of(note.lines)  # in its records, all typing is the agent's
    yield DecisionRow(Cause.NOTE, row.path, "", agent, opened_at, task, sketch)


def _is_history(row: NoteRow, *, is_news: bool) -> bool:
    """A closed card asks nothing. Nor do a year's reports, which only ever named the person in passing."""
    progress = row.facts.card.progress
    return bool(progress and progress.closes) or (row.facts.loosely_addressed and not is_news)


def _in_an_entry(ctx: Context, row: NoteRow, author: str, what: NewEntry) -> Iterator[DecisionRow]:
    agent = match_name(author, ctx.config.agents) or ""
    is_a_decision_itself = what.kind.traits.told is Told.BY_ITS_DECISION or any(
        (task.log, task.ended_by) == (row.path, what.entry) for task in current_tasks(ctx).needing_person()
    )
    if USER not in what.named or agent == USER or is_a_decision_itself:
        return
    task = _task_of(ctx, row, agent, "", is_news=True)
    draft = DecisionRow(Cause.ENTRY, row.path, what.entry, agent, ctx.clock(), task)
    if _calling_lines(lines := lines_of(load_note(ctx, row), draft)):
        yield draft._replace(sketch="" if row.path.endswith(LOG_FILE) else sketch_of(lines))


def _in_new_lines(
    ctx: Context, row: NoteRow, event: EventRow, known: Sequence[DecisionRow]
) -> Iterator[DecisionRow]:
    """Only lines that were seen to come: a board holds a year's mentions."""
    what = event.what
    if not isinstance(what, FileChange) or USER not in what.named or event.actor == USER:
        return
    taken = {each.part for each in known if each.ending is None or each.opened_at >= event.at}
    is_asked_whole = any(each.cause == Cause.NOTE and each.opened_at >= event.at for each in known)
    if is_asked_whole or (what.kind is ChangeKind.NEW and is_for_the_person(row)):
        return
    note = load_note(ctx, row)
    before = (ctx.journal.versions.get(row.path, what.base) or "").split("\n")
    added = Counter(_calling_lines(without_new_entries(note.lines, before))) - Counter(_calling_lines(before))
    calls = list(added) if before != [""] or not what.base else list(added)[-1:]
    agent = _owner_of(ctx, row) or (row.facts.sender if row.facts.sender != USER else "")
    for part in (id_for(line) for line in calls if id_for(line) not in taken):
        yield DecisionRow(Cause.LINE, row.path, part, agent, max(ctx.clock(), event.at))


def note_that_lost_its_line(ctx: Context, question: DecisionRow) -> NoteRow | None:
    """A line that was deleted asks nothing."""
    row = ctx.journal.index.get(question.path) if question.cause == Cause.LINE else None
    if row is None or row.version in question.examined:
        return None
    with skipping(row.path):
        if question.part not in map(id_for, _calling_lines(load_note(ctx, row).lines)):
            return row
    return None


def lines_of(note: Note, question: DecisionRow) -> list[str]:
    """Of the post or the entry that asks. Pure."""
    found = note.entries.find(question.part)
    return found.entry.text.split("\n") if found else []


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
