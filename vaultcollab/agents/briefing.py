"""The notice with which a run begins."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents import persons_words
from vaultcollab.agents.given_rules import GivenRules
from vaultcollab.agents.notice import answers_about, listing
from vaultcollab.format.notes import markup
from vaultcollab.format.text import one_line
from vaultcollab.format.times import spoken_time
from vaultcollab.mail.talk import is_the_persons_own
from vaultcollab.memory.lessons import bearing_on
from vaultcollab.memory.search.results import Result
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.work.projects.places import Workplace
from vaultcollab.work.projects.setbacks import why_it_came_back
from vaultcollab.work.tasks.plan import ready_steps
from vaultcollab.work.tasks.task import Task


class Briefing(NamedTuple):
    agent: str
    place: Workplace
    notes: Sequence[NoteRow]
    task: Task | None = None  # as it stood before it was claimed for the run
    token: str = ""
    earlier_texts: Path | None = None  # of a task in place
    spoken: Sequence[NoteRow] = ()  # those of its notes that hold the person's own words
    rules: GivenRules = GivenRules()
    is_continued: bool = False  # its conversation


def notice_for(ctx: Context, run: RunRow, briefing: Briefing, answers: Sequence[DecisionRow]) -> str:
    task, spoken = briefing.task, briefing.spoken
    notes = [(note.title, note.path) for note in briefing.notes if note not in spoken]
    parts = [
        ctx.say("note.wake", agent=briefing.agent, space=ctx.root),
        briefing.rules.text,
        *(_about_its_task(ctx, briefing, task) if task else ()),
        *_about_its_project(ctx, briefing),
        "\n".join(answers_about(ctx, task.id if task else "", answers)),
        ctx.say("note.wake.notes", notes=listing(ctx, notes)) if notes else "",
        persons_words.in_words(ctx, spoken, run),
        ctx.say("note.wake.ask") if task or not spoken else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _about_its_task(ctx: Context, briefing: Briefing, task: Task) -> Iterator[str]:
    card, kind = listing(ctx, [(task.card.title, task.card.path)]), "review" if task.is_review else "task"
    yield ctx.say(f"note.wake.{kind}", id=one_line(task.id), token=briefing.token, card=card)
    if is_the_persons_own(ctx, task.card):
        yield ctx.say("note.wake.own_words")
    yield "\n".join(persons_words.files_in_words(ctx, task.card))
    if not task.is_review:
        yield from _what_else_to_read(ctx, briefing, task)
        yield _about_its_time(ctx, task)
    if ready_steps(task.state.steps):
        yield ctx.say("note.wake.plan")
    holders = (lease.holder for lease in reversed(task.state.claims))
    since_its_own = dict.fromkeys(takewhile(lambda holder: holder != briefing.agent, holders))
    if formers := [holder for holder in since_its_own if holder in task.state.handover.formers]:
        yield ctx.say("note.wake.handed_over", agents=", ".join(formers))


def _what_else_to_read(ctx: Context, briefing: Briefing, task: Task) -> Iterator[str]:
    agent = briefing.agent
    yield "\n".join(persons_words.links_in_words(ctx, task.card, agent))
    has_been_told = briefing.is_continued and any(lease.holder == agent for lease in task.state.claims)
    if related := [] if has_been_told else bearing_on(ctx, task.card):
        lines = (
            f"- {json.dumps(_gist_of(each), ensure_ascii=False)} {one_line(each.path, 200)}"
            for each in related
        )
        yield "\n".join([ctx.say("memory.related"), *lines])


def _gist_of(record: Result) -> str:
    is_titled_by_its_text = record.title.rstrip("…")[:20] in record.snippet
    return record.snippet if is_titled_by_its_text else f"{one_line(record.title, 60)}: {record.snippet}"


def _about_its_time(ctx: Context, task: Task) -> str:
    def spoken(moment: float) -> str:
        return spoken_time(moment, 0, ctx.config.language)

    has_waited = task.state.deferral or task.timing.not_before
    key = "scheduled" if task.fields.from_schedule else "come" if has_waited else "open"
    due = [ctx.say("push.due", time=spoken(task.timing.due))] if task.timing.due else []
    return " ".join([ctx.say("note.now", now=spoken(ctx.clock())), *due, ctx.say(f"note.wake.time.{key}")])


def _about_its_project(ctx: Context, briefing: Briefing) -> Iterator[str]:
    task, (folder, project, key) = briefing.task, briefing.place
    if project:
        way = "review" if task and task.is_review else "worktree" if key else "in_place"
        yield ctx.say(f"project.notice.{way}", name=project.name, folder=folder)
    if briefing.earlier_texts and briefing.earlier_texts.exists():
        yield ctx.say("project.notice.earlier_texts", folder=briefing.earlier_texts)
    if task and (setback := why_it_came_back(ctx, task)):
        yield ctx.say("project.notice.back", why=markup.quoted(setback).rstrip())
