"""Giving an agent what the person has said in their chat, and what it needs to act on that."""

import json
from collections.abc import Iterator, Sequence

from vaultcollab.format.names import USER
from vaultcollab.format.text import HEADLINE_TITLE, one_line
from vaultcollab.format.times import local_time, spoken_time
from vaultcollab.mail import talk
from vaultcollab.mail.attachments import files_to_open
from vaultcollab.mail.read import load_note
from vaultcollab.memory.library import linked_notes
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Asked, Replied
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import LIVE, PUT_OFF, Status, TaskRow
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.schedules.views import describe_schedule
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import find_task

_LONGEST = 4000  # characters of one message
_MOST_TASKS = 8
_MOST_ON_THE_SCREEN = 4
_LATELY = 600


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
    before = _on_their_screen(ctx, notes[-1], run.agent) if run else ()
    return "\n".join([ctx.say("note.talk"), *said, *before, ctx.say(reply), *acting])


def _lines_of(ctx: Context, note: NoteRow) -> Iterator[str]:
    whole = load_note(ctx, note)
    words = whole.body.strip()
    yield json.dumps(words[:_LONGEST], ensure_ascii=False)
    if len(words) > _LONGEST:
        yield ctx.say("note.talk.cut", path=note.path)
    if quoted := whole.header.text("reply_to").strip("[]"):
        yield ctx.say("note.talk.about", path=f"{one_line(quoted, 200)}.md")
    yield from files_in_words(ctx, note)
    yield from links_in_words(ctx, note, USER)


def files_in_words(ctx: Context, note: NoteRow) -> list[str]:
    files = files_to_open(ctx, load_note(ctx, note).body, note.path)
    return [ctx.say("note.talk.file", file=file) for file in files]


def links_in_words(ctx: Context, note: NoteRow, agent: str) -> list[str]:
    lines = [f"- {one_line(path, 200)}" for path in linked_notes(ctx, note, agent)]
    return [ctx.say("memory.linked"), *lines] if lines else []


def _on_their_screen(ctx: Context, words: NoteRow, agent: str) -> list[str]:
    """What "that" may mean. Its own conversation with them it knows."""
    journal, shown = ctx.journal, dict[str, str]()
    said = journal.talk.get(words.path, agent)
    sent = journal.outbox.sent_since(said.channel, said.at - _LATELY) if said else []
    for event in (each for each in sent if isinstance(each.what, Asked | Replied)):
        if (note := journal.index.get(event.path)) and not _is_of_its_conversation(ctx, note, agent):
            shown.pop(note.path, None)
            shown[note.path] = _as_said(ctx, note) or event.title
    lines = [f"- {_quoted_title(title)} {one_line(path, 200)}" for path, title in shown.items()]
    return [ctx.say("note.talk.screen"), *lines[-_MOST_ON_THE_SCREEN:]] if lines else []


def _as_said(ctx: Context, note: NoteRow) -> str:
    """The chat has the person's own words, where we have only noted our answer to them."""
    is_theirs = note.role is Role.NOTE and talk.is_the_persons_own(ctx, note)
    return f"{USER} → {', '.join(note.facts.to)}: {note.title}" if is_theirs else ""


def _is_of_its_conversation(ctx: Context, note: NoteRow, agent: str) -> bool:
    is_its_reply = note.facts.is_a_reply and note.facts.sender == agent
    return is_its_reply or (note.role is Role.NOTE and ctx.journal.talk.get(note.path, agent) is not None)


def _who_and_what(ctx: Context) -> Iterator[str]:
    """It saves the calls with which the agent would look these up."""
    yield ctx.say("note.now", now=spoken_time(ctx.clock(), 0, ctx.config.language))
    yield ctx.say("note.talk.agents", names=", ".join(ctx.config.agents))
    if ctx.config.projects:
        yield ctx.say("note.talk.projects", names=", ".join(ctx.config.projects))
    table = current_tasks(ctx)
    tasks = (task for status in LIVE for task in table.latest(status, _MOST_TASKS) if not task.is_review)
    if latest := sorted(tasks, key=lambda task: -max(task.queued_at, task.last_at))[:_MOST_TASKS]:
        yield ctx.say("note.talk.tasks")
        yield from (_task_line(ctx, task) for task in latest)


def _task_line(ctx: Context, task: TaskRow) -> str:
    state = ctx.say(f"note.state.{task.status}")
    if task.status is Status.SCHEDULE:
        state = f"{state} · {describe_schedule(ctx, find_task(ctx, task.path)).summary}"
    elif task.held_back in PUT_OFF:
        state = ctx.say(f"note.held_back.{task.held_back}", time=local_time(task.not_before or 0))
    state = ctx.say("note.doing.due", what=state, time=local_time(task.due)) if task.due else state
    particulars = (state, task.rule, task.holder or ", ".join(task.to), task.project)
    return f"- {one_line(task.id)} {_quoted_title(task.title)} {' · '.join(filter(None, particulars))}"


def _quoted_title(title: str) -> str:
    return json.dumps(one_line(title, HEADLINE_TITLE), ensure_ascii=False)
