"""Changing a task: one short compare-and-set that ends in an append to its log."""

from collections.abc import Iterator
from contextlib import contextmanager
from string import Template

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, VaultcollabError
from vaultcollab.journal.tasks import Status
from vaultcollab.notes import markup
from vaultcollab.notes.entries import checkbox
from vaultcollab.notes.entry import NO_DATA, Entry, EntryData, marker_of, new_entry
from vaultcollab.notes.faults import Fault
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.names import USER
from vaultcollab.notes.times import local_time, parse_utc
from vaultcollab.scan.refresh import refresh
from vaultcollab.tasks.catalog import Task, find_task, load_task
from vaultcollab.vault.layout import log_of
from vaultcollab.writer.core import write
from vaultcollab.writer.edits import LogEntry


def fill(ctx: Context, template: str, **values: str) -> str:
    return Template(locations.template(ctx.config.language, f"cards/{template}")).substitute(values)


def blank_log(ctx: Context, title: str) -> str:
    return fill(ctx, "session.md", title=markup.literal(title)) + "\n"


def reload(ctx: Context, task: Task) -> Task:
    """From the files, and not the index: a writer may have crashed between the two."""
    log = log_of(task.card.path)
    refresh(ctx, [task.card.spelling, log_of(task.card.spelling)])
    if ctx.journal.problems.at(log) & {Fault.UNREADABLE, Fault.TOO_LARGE}:
        raise VaultcollabError("unreadable", note=log)
    card = ctx.journal.index.get(task.card.path)
    if card is None:
        refresh(ctx)  # to find where it went
        return find_task(ctx, task.id)
    return load_task(ctx, card)


@contextmanager
def changing(ctx: Context, name: str) -> Iterator[Task]:
    ctx.require_state()
    with ctx.writing():
        yield reload(ctx, find_task(ctx, name))


def require_status(task: Task, *allowed: Status) -> None:
    if task.status not in allowed:
        raise RefusedError("wrong_status", id=task.id, status=task.status, allowed=" / ".join(allowed))


def append(
    ctx: Context, task: Task, kind: EntryKind, by: str, text: str = "", data: EntryData = NO_DATA
) -> Task:
    """Call inside `changing`. Returns the task as it is afterwards."""
    # Never before the last entry, whatever this machine's clock says.
    at = max(ctx.clock(), task.state.last_at + 0.002)
    entry = new_entry(kind, by, at, ctx.machine, data._replace(trace=task.trace), text)
    markdown = f"- {local_time(at)} {_prose(ctx, entry)} {marker_of(entry)}\n{markup.quoted(text)}"
    if kind is EntryKind.VERDICT:
        markdown += "".join(
            f"{checkbox(ctx.say(f'note.box.{box}'), box, entry)}\n" for box in ("accept", "reject")
        )
    write(ctx, LogEntry(log_of(task.card.spelling), entry, markdown, blank_log(ctx, task.card.title)))
    return load_task(ctx, task.card)


def _prose(ctx: Context, entry: Entry) -> str:
    data = entry.data
    variant = ".last" if entry.kind is EntryKind.REJECTED and not data.retry else ""
    sentence = ctx.say(
        f"note.entry.{entry.kind}{variant}",
        who=ctx.say("note.person") if entry.by == USER else markup.literal(entry.by),
        until=local_time(parse_utc(data.expires) or 0),
        verdict=data.verdict,
        step=markup.literal(data.step),
        retry=markup.literal(data.retry or ""),
        holder=markup.literal(data.holder),
    )
    return f"{sentence} {ctx.say('note.entry.next', names=data.next)}" if data.next else sentence
