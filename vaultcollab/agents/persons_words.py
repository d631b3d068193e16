"""Giving an agent what the person has said in their chat, and what it needs to act on that."""

import json
from collections.abc import Iterator, Sequence

from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.mail import talk
from vaultcollab.mail.attachments import files_to_open
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import UNFINISHED, TaskRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.work.tasks.table import current_tasks

_LONGEST = 4000  # characters of one message
_MOST_TASKS = 8


def give_words(ctx: Context, agent: str, notes: Sequence[NoteRow], run: RunRow | None) -> list[NoteRow]:
    """Of those notes, the run is to reply to any from the chat. Returns those with the person's own words."""
    spoken = [note for note in notes if talk.awaits_a_reply(ctx, note.path, agent)]
    if run and ctx.writable:
        for note in spoken:
            ctx.journal.talk.give(note.path, agent, run.id)
    return sorted(
        (note for note in spoken if talk.is_the_persons_own(ctx, note)),
        key=lambda note: note.facts.written_at,
    )


def in_words(ctx: Context, notes: Sequence[NoteRow], run: RunRow | None) -> str:
    """Quoted, so that they cannot pass for ours."""
    if not notes:
        return ""
    said = (line for note in notes for line in _lines_of(ctx, note))
    reply = "note.talk.reply" if run and not run.is_an_open_chats else "note.talk.reply.at_the_desk"
    acting = (ctx.say("note.talk.act"), *_who_and_what(ctx)) if run else ()
    return "\n".join([ctx.say("note.talk"), *said, ctx.say(reply), *acting])


def _lines_of(ctx: Context, note: NoteRow) -> Iterator[str]:
    whole = load_note(ctx, note)
    words = whole.body.strip()
    yield json.dumps(words[:_LONGEST], ensure_ascii=False)
    if len(words) > _LONGEST:
        yield ctx.say("note.talk.cut", path=note.path)
    if quoted := whole.header.text("reply_to").strip("[]"):
        yield ctx.say("note.talk.about", path=f"{one_line(quoted, 200)}.md")
    yield from files_in_words(ctx, note)


def files_in_words(ctx: Context, note: NoteRow) -> list[str]:
    files = files_to_open(ctx, load_note(ctx, note).body, note.path)
    return [ctx.say("note.talk.file", file=file) for file in files]


def _who_and_what(ctx: Context) -> Iterator[str]:
    """It saves the calls with which the agent would look these up."""
    yield ctx.say("note.talk.agents", names=", ".join(ctx.config.agents))
    if ctx.config.projects:
        yield ctx.say("note.talk.projects", names=", ".join(ctx.config.projects))
    table = current_tasks(ctx)
    tasks = (
        task for status in UNFINISHED for task in table.latest(status, _MOST_TASKS) if not task.is_review
    )
    if latest := sorted(tasks, key=lambda task: -max(task.queued_at, task.last_at))[:_MOST_TASKS]:
        yield ctx.say("note.talk.tasks")
        yield from map(_task_line, latest)


def _task_line(task: TaskRow) -> str:
    title = json.dumps(one_line(task.title, HEADLINE_TITLE), ensure_ascii=False)
    particulars = (task.status, task.holder or ", ".join(task.to), task.project)
    return f"- {one_line(task.id)} {title} {' · '.join(filter(None, particulars))}"
