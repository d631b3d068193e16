"""Changing a task: one short compare-and-set that ends in an append to its log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from string import Template
from typing import Any

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.mail.ack import ack_in_ledger
from vaultcollab.mail.compose import after_adding, checked_encoding
from vaultcollab.notes import markup
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.entry import RENEWED, Entry, comment, new_entry, parse_utc
from vaultcollab.notes.fences import mark_code
from vaultcollab.notes.names import USER
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.receipt import local_time
from vaultcollab.scan.refresh import refresh
from vaultcollab.scan.stillness import record_own_writes
from vaultcollab.scan.succession import RETIRED
from vaultcollab.tasks.catalog import Task, find_task, load_task
from vaultcollab.vault.files import MAX_NOTE_BYTES
from vaultcollab.vault.layout import LOG_FILE, log_of
from vaultcollab.vault.writing import create_file, move_without_replacing, open_note

_ROOM_FOR_STATUS = 4 * 1024 * 1024  # past the limit for notes, a log's entries would not be read


def fill(ctx: Context, template: str, **values: str) -> str:
    return Template(locations.template(ctx.config.language, f"cards/{template}")).substitute(values)


def blank_log(ctx: Context, title: str) -> str:
    return fill(ctx, "session.md", title=markup.literal(title)) + "\n"


def follow_renames(ctx: Context) -> None:
    """A typed card's log goes where the card went, and one that nobody holds makes way for a namesake."""
    index = ctx.journal.index
    for before, now in ctx.journal.renames().items() if ctx.writable else ():
        log, namesake, card = index.get(log_of(before)), index.get(before), index.get(now)
        if now == RETIRED:
            ctx.journal.note_rename(before, None)
            if log and namesake and load_task(ctx, namesake).status != "claimed":
                folder, slash, name = log.spelling.rpartition("/")
                _move(
                    ctx,
                    log.spelling,
                    f"{folder}{slash}{log.version} {name.replace(LOG_FILE, 'old.' + LOG_FILE)}",
                )
        elif log and card and card.role == "card" and not namesake:
            _move(ctx, log.spelling, log_of(card.spelling))


def _move(ctx: Context, source: str, destination: str) -> None:
    with ctx.writing():
        if ctx.file(source).is_file() and move_without_replacing(ctx.file(source), ctx.file(destination)):
            refresh(ctx)


def reload(ctx: Context, task: Task) -> Task:
    """From the files, and not the index: a writer may have crashed between the two."""
    index, log = ctx.journal.index, log_of(task.card.path)
    spellings = (task.card.spelling, log_of(task.card.spelling))
    refresh(
        ctx,
        [spelling for spelling in spellings if spelling == task.card.spelling or ctx.file(spelling).exists()],
    )
    unreadable = (
        problem for problem in ctx.journal.problems.all() if problem.code in ("unreadable", "too_large")
    )
    if any(problem.path == log for problem in unreadable):
        raise VaultcollabError("unreadable", note=log)
    card = index.get(task.card.path)
    return load_task(ctx, card) if card else find_task(ctx, task.id)


@contextmanager
def changing(ctx: Context, name: str) -> Iterator[Task]:
    ctx.require_state()
    with ctx.writing():
        yield reload(ctx, find_task(ctx, name))


def require_status(task: Task, *allowed: str) -> None:
    if task.status not in allowed:
        raise RefusedError("wrong_status", id=task.id, status=task.status, allowed=" / ".join(allowed))


def append(
    ctx: Context,
    task: Task,
    kind: str,
    by: str,
    text: str = "",
    /,
    *,
    below: Callable[[Entry], str] = lambda entry: "",
    **data: Any,
) -> Task:
    """Call inside `changing`. Returns the task as it is afterwards."""
    # Never before the last entry, whatever this machine's clock says.
    at = max(ctx.clock(), task.state.last_at + 0.002)
    entry = new_entry(kind, by, at, ctx.machine, **data, trace=task.trace)
    addition = (
        f"- {local_time(at)} {_prose(ctx, entry)} {comment(entry)}\n{markup.quoted(text)}{below(entry)}"
    )
    spelling, path = log_of(task.card.spelling), log_of(task.card.path)
    before = ctx.journal.index.get(path)
    had_read = not before or before.facts.blank or by in ctx.journal.reading.readers(path, before.version)
    file = ctx.file(spelling)
    if not file.exists() and create_file(file, opening := blank_log(ctx, task.card.title) + addition):
        written = opening.encode()
    else:
        with open_note(file) as log:
            room = MAX_NOTE_BYTES - len(log.data) - (_ROOM_FOR_STATUS if kind in ("logged", "late") else 0)
            if 4 * len(addition) > room:
                raise RefusedError("log_full", note=path)
            decoded = decode(log.data)
            lead = "\n" if decoded.text and not decoded.text.endswith("\n") else ""
            if fence := mark_code(decoded.text.split("\n"))[1]:
                lead += f"{fence}\n"
            log.append(encoded := checked_encoding(decoded, lead + addition, path))
            written = log.data + encoded
            had_read &= before is None or before.stamp == log.stamp
    record_own_writes(ctx, {spelling: written})
    if kind not in (RENEWED, "expired"):
        version = parse_note(written).version
        after_adding(ctx, path, replace(entry, text=text), before.version if before else "", version)
        if had_read and by in ctx.config.agents:
            ack_in_ledger(ctx, path, by, version)
    return load_task(ctx, task.card)


def _prose(ctx: Context, entry: Entry) -> str:
    values = {key: markup.literal(entry.string(key)) for key in ("step", "retry", "holder")}
    variant = ".last" if entry.kind == "rejected" and not entry.string("retry") else ""
    sentence = ctx.say(
        f"note.entry.{entry.kind}{variant}",
        who=ctx.say("note.person") if entry.by == USER else markup.literal(entry.by),
        until=local_time(parse_utc(entry.string("expires")) or 0),
        verdict=entry.string("verdict"),
        **values,
    )
    following = entry.string("next")
    return f"{sentence} {ctx.say('note.entry.next', names=following)}" if following else sentence
