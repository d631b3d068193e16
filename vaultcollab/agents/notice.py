"""Telling a conversation what is unread: titles, paths and answers, once for each version."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from vaultcollab.agents import persons_words
from vaultcollab.agents.given_rules import LATEST_RUN
from vaultcollab.agents.own_run import own_run
from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.attention.todo import with_description
from vaultcollab.format.text import one_line
from vaultcollab.memory.rules import Rule
from vaultcollab.store import locations, signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Ending
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import LOG_FILE, Role, log_of
from vaultcollab.work.tasks.card_edits import has_unread_edit
from vaultcollab.work.tasks.endings import leaves_nothing_to_do
from vaultcollab.work.tasks.task import load_task

LONGEST_ANSWER = 2000
_LISTED = 8
_CONVERSATIONS_LAST = 30 * 86400


def listing(ctx: Context, notes: Sequence[tuple[str, str]]) -> str:
    """From (title, path). Quoted, so that a title cannot pass for our own words."""
    lines = [
        f"- {json.dumps(one_line(title, 60), ensure_ascii=False)} {one_line(path, 200)}"
        for title, path in notes[:_LISTED]
    ]
    more = [ctx.say("push.more", count=len(notes) - _LISTED)] if len(notes) > _LISTED else []
    return "\n".join(lines + more)


def without_file_mentions(text: str) -> str:
    """Hosts put the file that `@path` names into a prompt, and a title must not choose one."""
    return re.sub(r"\\*@", r"\\@", text)


def _key_of(path: str, version: str) -> str:
    return locations.short_hash(path + version, 12)


def _told_in(file: Path) -> set[str]:
    return set(file.read_text("ascii", "replace").split()) if file.is_file() else set()


def was_told(ctx: Context, agent: str, conversation: str, note: NoteRow) -> bool:
    file = Path(signals.conversation_file(str(ctx.state), agent, conversation))
    with ctx.writing():
        return _key_of(note.path, note.version) in _told_in(file)


def take_call(ctx: Context, agent: str, conversation: str) -> str:
    """What the watcher has left for an open chat; "" if nothing."""
    file = Path(signals.ChatSignals(str(ctx.state), agent, conversation).call_file)
    with ctx.writing():
        if not (ctx.writable and file.exists()):
            return ""
        text = file.read_text("utf-8")
        file.unlink()
    return text


def note_as_told(ctx: Context, agent: str, run: str, notes: Sequence[NoteRow | Rule]) -> None:
    """A run's notice names them, so its hooks need not."""
    file = _told_by_notice(ctx, agent)
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join([run, *(_key_of(note.path, note.version) for note in notes)]), "ascii")


def _told_by_notice(ctx: Context, agent: str) -> Path:
    return Path(signals.conversation_file(str(ctx.state), agent, LATEST_RUN))


def _is_needless(ctx: Context, agent: str, path: str) -> bool:
    note = ctx.journal.index.get(path) if path.endswith(LOG_FILE) else None
    return note is not None and leaves_nothing_to_do(ctx, note, agent)


def take_news(ctx: Context, agent: str, conversation: str, run: str = "") -> str:
    """What this conversation has not been told; "" if nothing. A run hears only of what may need it."""
    folder = str(ctx.state)
    file = Path(signals.conversation_file(folder, agent, conversation))
    with ctx.writing():
        if ctx.writable and not signals.news(folder, agent):
            signals.announce_news(folder, agent)
        # Before the inbox is listed, so that what arrives meanwhile is not taken for told.
        latest = signals.news(folder, agent)
        unread = {_key_of(row.path, row.version): row for row in ctx.journal.reading.unread(agent)}
        told = _told_in(file)
        if ctx.writable:
            file.parent.mkdir(exist_ok=True)
            file.write_text("\n".join([latest, *unread]), "ascii")
    if run and run in (by_notice := _told_in(_told_by_notice(ctx, agent))):
        told |= by_notice
    untold = (row for key, row in unread.items() if key not in told)
    fresh = [(row.title, row.path) for row in untold if not (run and _is_needless(ctx, agent, row.path))]
    if not fresh:
        return ""
    notice = ctx.say(
        "note.notice", agent=agent, count=len(fresh), total=len(unread), notes=listing(ctx, fresh)
    )
    paths = {path for _, path in fresh}
    notes = list(filter(None, map(ctx.journal.index.get, paths)))
    answered = [row for row in ctx.journal.decisions.unread_answers(agent) if row.answer_path in paths]
    held = [row for row in notes if _is_an_edit_for(ctx, row, agent)]
    edits = [ctx.say("note.notice.edited", card=listing(ctx, [(row.title, row.path)])) for row in held]
    parts = (notice, *answer_lines(ctx, answered), *edits, _from_the_chat(ctx, agent, notes, run))
    return "\n".join(filter(None, parts))


def _from_the_chat(ctx: Context, agent: str, notes: Sequence[NoteRow], run: str) -> str:
    turn = ctx.journal.waking.run(run) if run else own_run(ctx, agent)  # an open chat may have been called
    return persons_words.in_words(ctx, persons_words.give_words(ctx, agent, notes, turn), turn)


def answers_about(ctx: Context, task_id: str, also: Sequence[DecisionRow] = ()) -> list[str]:
    earlier = ctx.journal.decisions.about_task(task_id) if task_id else []
    return answer_lines(ctx, list({row.id: row for row in (*earlier, *also)}.values()))


def answer_lines(ctx: Context, questions: Sequence[DecisionRow]) -> list[str]:
    lines = []
    for question in questions[-_LISTED:]:
        title = json.dumps(with_description(ctx, question).title, ensure_ascii=False)
        if (answer := answer_to(ctx, question)) is not None:
            quoted = json.dumps(answer[:LONGEST_ANSWER], ensure_ascii=False)
            key = "note.notice.answer" + ".cut" * (len(answer) > LONGEST_ANSWER)
            lines.append(
                ctx.say(key, number=question.number, path=question.answer_path, question=title, answer=quoted)
            )
        elif question.is_a_question and question.ending not in (None, Ending.WITHDRAWN):
            lines.append(ctx.say("note.notice.unanswered", number=question.number, question=title))
    return lines


def _is_an_edit_for(ctx: Context, row: NoteRow, agent: str) -> bool:
    if row.role is not Role.CARD or agent not in ctx.journal.entries.claimants(log_of(row.path)):
        return False
    task = load_task(ctx, row)
    return task.state.held is not None and task.state.held.holder == agent and has_unread_edit(ctx, task)


def forget_old_conversations(ctx: Context) -> None:
    for file in Path(signals.conversation_file(str(ctx.state), "", "")).parent.glob("*"):
        if file.stat().st_mtime < ctx.clock() - _CONVERSATIONS_LAST:
            file.unlink(missing_ok=True)
