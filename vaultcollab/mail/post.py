"""Posting: a new note in a folder target, or an addition to a letter or the board."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.index import NoteRow
from vaultcollab.mail import compose
from vaultcollab.mail.ack import ack_in_ledger
from vaultcollab.notes import markup
from vaultcollab.notes.entry import Entry, comment, new_entry
from vaultcollab.notes.fences import mark_code
from vaultcollab.notes.footer import belongs_to_plugin, blank_line_after
from vaultcollab.notes.header import with_header
from vaultcollab.notes.names import USER, match_name, safe_file_name
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.receipt import local_time
from vaultcollab.scan.refresh import refresh
from vaultcollab.scan.stillness import await_stillness, is_still, record_own_writes
from vaultcollab.vault.layout import name_of, original_of
from vaultcollab.vault.writing import create_file, open_note
from vaultcollab.words import did_you_mean

POSTABLE = ("exchange", "letters", "board", "rules", "records", "reviews", "queue")
_STILLNESS_WAITS = 10


@dataclass(frozen=True)
class Posted:
    path: str
    trace: str


def post(
    ctx: Context,
    text: str,
    agent: str,
    to: str | Sequence[str],
    title: str | None,
    target: str | None,
    parent: NoteRow | None,
) -> Posted:
    compose.checked_text(text)
    target = (target or "exchange").strip().lower()
    if target not in POSTABLE:
        raise UsageError("usage.target", known=", ".join(POSTABLE), nearest=did_you_mean(target, POSTABLE))
    names = compose.addressees(ctx, to)
    if parent and not to and (sender := _last_writer(ctx, parent)) not in ("", agent):
        names = [sender]
    trace = parent.trace if parent else compose.current_trace()
    title = compose.checked_title(title) if title else ""
    if target in ("letters", "board"):
        if target == "letters" and (len(names) != 1 or names == [USER]):
            raise UsageError("usage.letter_to")
        path = ctx.layout.path(target, names[0] if names else "")
        return _append(ctx, path, text, agent, names if target == "board" else [], title, trace)

    title = title or _title_from(ctx, text)
    fields = {"title": title, "from": agent, **compose.to_field(names), "created": local_time(ctx.clock())}
    if parent:
        fields["reply_to"] = f"[[{parent.path.removesuffix('.md')}]]"
    owner = names[0] if target == "reviews" and names and names != [USER] else agent
    folder = ctx.layout.path(target, owner)
    if folder not in ctx.layout.folders:
        raise UsageError("usage.no_folder", target=target)
    path = _create(ctx, folder, title, agent, with_header({**fields, "trace": trace}, markup.inert(text)))
    return Posted(path, trace)


def _last_writer(ctx: Context, row: NoteRow) -> str:
    writers = (match_name(entry[2], ctx.config.agents) for entry in reversed(row.facts.entries))
    return next(filter(None, writers), row.facts.sender)


def _title_from(ctx: Context, text: str) -> str:
    """The first line. It becomes a file name too, which is listed where excerpts are not."""
    mask = ctx.credentials.reload().mask
    first_line = markup.plain_text(mask(text.strip()[:2000])).partition("\n")[0]
    return markup.one_line(mask(first_line), 60) or "…"


def _create(ctx: Context, folder: str, title: str, agent: str, text: str) -> str:
    footer = compose.own_footer(ctx, text.encode(), agent)
    data = text.encode() + (footer or b"")
    moment = time.strftime("%Y%m%d-%H%M", time.localtime(ctx.clock()))
    label = safe_file_name(original_of(ctx.credentials.reload().mask(title)).replace(".", " "), 30)
    with ctx.writing():
        while True:
            # A random part, since a counter would collide between machines.
            path = f"{folder}/{' '.join(filter(None, (moment, agent, label, os.urandom(3).hex())))}.md"
            if create_file(ctx.file(path), data.decode()):
                break
        record_own_writes(ctx, {path: data})
        if footer is None:
            ack_in_ledger(ctx, path, agent, parse_note(data).version)
    return path


def _append(ctx: Context, path: str, text: str, agent: str, to: list[str], title: str, trace: str) -> Posted:
    addressed = " ".join(f"@{name}" for name in to)
    body = markup.inert(f"{addressed}\n\n{text}" if to else text)
    entry = new_entry("post", agent, ctx.clock(), ctx.machine, trace=trace)
    heading = " · ".join(filter(None, (local_time(entry.at), agent, markup.literal(title))))
    addition = f"## {heading} {comment(entry)}\n\n{body}\n"
    for _ in range(_STILLNESS_WAITS):
        with ctx.writing():
            if create_file(ctx.file(path), opening := f"# {name_of(path)}\n\n{addition}"):
                record_own_writes(ctx, {path: opening.encode()})
                ack_in_ledger(ctx, path, agent, parse_note(opening.encode()).version)
                return Posted(path, trace)
            refresh(ctx, [path])
            if (row := ctx.journal.index.get(path)) is None or row.role == "attachment":
                raise RefusedError("unreadable", note=path)
            if is_still(ctx, row) and _add_to(ctx, row, entry, addition, body):
                return Posted(path, trace)
        await_stillness(ctx, [row])
    raise RefusedError("busy", note=path)


def _add_to(ctx: Context, row: NoteRow, entry: Entry, addition: str, body: str) -> bool:
    agent, reading = entry.by, ctx.journal.reading
    # The author's receipt goes along only if it had read all that was there.
    had_read = agent in reading.readers(row.path, row.version)
    with open_note(ctx.file(row.spelling)) as opened:
        if opened.stamp != row.stamp:
            return False
        note = parse_note(opened.data)
        if belongs_to_plugin(note):
            raise RefusedError("plugin_note", note=row.path)
        fence = mark_code(note.lines)[1]
        lead = f"\n{fence}\n\n" if fence else blank_line_after(note.decoded.text)
        data = compose.checked_encoding(note.decoded, lead + addition, row.path)
        footer = compose.own_footer(ctx, note.data + data, agent) if had_read else b""
        opened.append(data + (footer or b""))
    written = note.data + data + (footer or b"")
    record_own_writes(ctx, {row.spelling: written})
    version = parse_note(written).version
    compose.after_adding(ctx, row.path, replace(entry, text=body), row.version, version)
    if footer is None:
        ack_in_ledger(ctx, row.path, agent, version)
    if had_read:
        reading.set_last_read(row.path, agent, None)
    return True
