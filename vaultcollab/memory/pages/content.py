"""What a task's page says: its request, its result, who decided what and why, its review and its cost."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.attention.todo import with_description
from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.kinds import RULINGS, EntryKind
from vaultcollab.format.entries.records import Landed
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.patterns import regex
from vaultcollab.format.times import local_time
from vaultcollab.mail.read import load_note
from vaultcollab.memory import usage
from vaultcollab.memory.pages.editing import Page
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending
from vaultcollab.store.journal.tasks import FROM_LOG, LIVE, PUT_OFF, Status, TaskRow
from vaultcollab.store.vault.layout import log_of
from vaultcollab.work.reviews.minutes import findings_of
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.cards import text_to_carry_on
from vaultcollab.work.tasks.envelope import without_control
from vaultcollab.work.tasks.table import task_named
from vaultcollab.work.tasks.task import Task, find_task

_LAYOUT = 1  # raise it when pages come to say something else
_LONGEST = 4000  # characters of one quotation; the card or the log has the rest
_LATEST_REVIEWS = 5
_DECIDING = (*RULINGS, EntryKind.REOPENED, EntryKind.ASSIGNED)
_SHOWN = (*_DECIDING, EntryKind.SUBMITTED)
_BOX = regex(r"(?m)^([\s>]*+(?:[-*+]|\d{1,9}[.)]) )\[(.)\]")
_CALLOUTS = {Status.DONE: "success", Status.FAILED: "failure", Status.CANCELLED: "failure"}


class Work(NamedTuple):
    """A task, with all that belongs to it."""

    tries: Sequence[TaskRow]  # the first first
    reviews: Sequence[TaskRow]
    questions: Sequence[DecisionRow]  # that were answered
    figures: usage.Figures


def work_from(ctx: Context, first: TaskRow) -> Work:
    journal, tries = ctx.journal, [first]
    while (retry := task_named(ctx, tries[-1].retry)) and retry not in tries:
        tries.append(retry)
    reviews = [review for task in tries for review in journal.tasks.reviews_of(task.id)]
    decisions = (row for task in tries for row in journal.decisions.about_task(task.id))
    questions = [row for row in decisions if row.is_a_question and row.ending is Ending.ANSWERED]
    return Work(tries, reviews, questions, usage.added_up(journal.usage.sums_for(first.id)))


def hash_of_its_sources(ctx: Context, work: Work) -> str:
    """Much quicker than making the page. Of a log that still grows, most entries do not show."""
    journal, tasks = ctx.journal, [*work.tries, *work.reviews]
    growing = [task.log for task in work.tries if task.status in (Status.OPEN, Status.CLAIMED)]
    paths = [path for task in tasks for path in (task.path, task.log) if path not in growing]
    paths += (question.answer_path for question in work.questions)
    versions = [(note.path, note.version) for path in paths for note in journal.index.with_copies(path)]
    entries = [(journal.index.has(path), journal.entries.ids_of(path, _SHOWN)) for path in growing]
    standing = [
        (task.status, task.holder, task.to, task.project, task.held_back, task.not_before, task.due)
        for task in tasks
    ]
    sources = (_LAYOUT, ctx.config.space, versions, entries, standing, work.figures)
    return locations.short_hash(repr(sources), 16)


def page_of(ctx: Context, work: Work) -> Page:
    tries = [find_task(ctx, task.path) for task in work.tries]
    sections = {
        "request": _request(ctx, tries),
        "result": _result(ctx, tries),
        "decisions": "\n".join(line for _, line in sorted(_decisions(ctx, work, tries))),
        "reviews": "\n\n".join(_review(ctx, review) for review in work.reviews[-_LATEST_REVIEWS:]),
        "cost": markup.literal(usage.in_words(ctx, work.figures)) if work.figures.runs else "",
    }
    blocks = [_standing(ctx, work, tries[-1])]
    blocks += (f"## {ctx.say(f'memory.page.{name}')}\n\n{text}" for name, text in sections.items() if text)
    return Page(_properties(work, tries[-1]), "\n\n".join(blocks))


def _properties(work: Work, latest: Task) -> dict[str, object]:
    first, row = work.tries[0], work.tries[-1]
    ended_at = row.last_at if row.status_from == FROM_LOG else latest.card.facts.status_changed_at
    moments = {
        "created": first.dated,
        "start": row.not_before if row.status in LIVE else 0,
        "due": row.due,
        "finished": 0 if row.status in LIVE else ended_at,
    }
    always = {
        "task": first.id,
        "status": row.status.value,
        "holder": row.holder or ", ".join(row.to) or None,
        "project": row.project or None,
    }
    dates = {name: local_time(moment).replace(" ", "T") for name, moment in moments.items() if moment}
    others = {"commit": row.landed[:7], "tokens": work.figures.tokens, "cost_usd": work.figures.cost_usd}
    return {**always, **dates, **{name: value for name, value in others.items() if value}}


def _link(ctx: Context, path: str, key: str, **values: object) -> str:
    return markup.wikilink(f"{ctx.config.space}/{path}", ctx.say(f"memory.page.{key}", **values))


def _standing(ctx: Context, work: Work, latest: Task) -> str:
    row, state = work.tries[-1], ctx.say(f"note.state.{latest.status}")
    if row.held_back in PUT_OFF:
        state = ctx.say(f"note.held_back.{row.held_back}", time=local_time(row.not_before or 0))
    for entry in ctx.journal.entries.of(row.log) if row.landed else ():
        if isinstance(entry.data, Landed):
            state = ctx.say("project.landed", branch=entry.data.onto, commit=entry.data.commit[:7])
    particulars = (state, row.rule, row.holder or ", ".join(row.to), row.project)
    lines = [
        f"[!{_CALLOUTS.get(row.status, 'todo')}] {markup.literal(' · '.join(filter(None, particulars)))}"
    ]
    for number, task in enumerate(work.tries, 1):
        links = [_link(ctx, task.path, "card")]
        links += [_link(ctx, task.log, "log")] if ctx.journal.index.has(task.log) else []
        which = ctx.say("memory.page.try", number=number) if work.tries[1:] else ""
        lines.append(which + " · ".join(links))
    return "\n".join(f"> {line}" for line in lines)


def _quoted(ctx: Context, text: str) -> str:
    """Without boxes, since a tick here would do nothing."""
    masked = ctx.credentials.mask_for_a_note(text[: 2 * _LONGEST]).strip()
    kept = masked if len(masked) <= _LONGEST else f"{masked[:_LONGEST]}…"
    plain = _BOX.sub(lambda box: box[1] + ("☐" if box[2] == " " else "☑"), kept)
    return markup.quoted(plain).rstrip("\n")


def _quotation(ctx: Context, text: str) -> str:
    return textwrap.dedent(_quoted(ctx, text))


def _request(ctx: Context, tries: Sequence[Task]) -> str:
    """With what was added to a retry's card, which otherwise repeats the one before."""
    texts = [text_to_carry_on(ctx, task) for task in tries]
    added = (later.partition(earlier)[2] for earlier, later in pairwise(texts) if earlier)
    whole = re.sub(r"(?m)^#{1,6} (.+)", r"**\1**", "\n\n".join([texts[0], *filter(str.strip, added)]))
    title = tries[-1].card.title
    return _quotation(ctx, whole.removeprefix(f"**{title}**").strip() or markup.literal(title))


def _result(ctx: Context, tries: Sequence[Task]) -> str:
    """The latest submission."""
    for task in reversed(tries):
        written = (entry for note in task.logs for entry in load_note(ctx, note).entries.all())
        if submissions := [entry for entry in written if entry.kind is EntryKind.SUBMITTED]:
            latest = max(submissions, key=lambda entry: entry.at)
            words = without_control(log.words_of(ctx, task, latest))
            return f"{_heading_of(ctx, latest)}\n\n{_quotation(ctx, words)}".strip()
    return ""


def _heading_of(ctx: Context, entry: Entry) -> str:
    return f"{local_time(entry.written_at)} {log.prose_of(ctx, entry)}"


def _decisions(ctx: Context, work: Work, tries: Sequence[Task]) -> Iterator[tuple[float, str]]:
    """Each with its time."""
    for task in (*tries, *(find_task(ctx, review.path) for review in work.reviews)):
        for entry in {each.id: each for each in ctx.journal.entries.of(log_of(task.card.path))}.values():
            if entry.kind in _DECIDING and (entry.by == USER or not task.is_review):
                reason = _quoted(ctx, log.words_of(ctx, task, entry))
                yield entry.at, f"- {_heading_of(ctx, entry)}\n{reason}".rstrip()
    for question in (with_description(ctx, each) for each in work.questions):
        link = markup.wikilink(f"{ctx.config.space}/{question.path}", question.title or f"#{question.number}")
        said = ctx.say("memory.page.answered", time=local_time(question.closed_at), question=link)
        yield question.closed_at, f"- {said}\n{_quoted(ctx, answer_to(ctx, question) or '')}".rstrip()


def _review(ctx: Context, row: TaskRow) -> str:
    review = find_task(ctx, row.path)
    heading = _link(ctx, row.log, "review", time=local_time(row.queued_at))
    return f"{heading}\n\n{_quotation(ctx, findings_of(ctx, review))}".strip()
