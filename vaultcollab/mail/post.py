"""Posting: a new note in a folder target, or an addition to a letter or the board."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.cards.addressees import names_in
from vaultcollab.format.cards.meanings import Field, Source, Statement
from vaultcollab.format.cards.vocabulary import plain
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.entry import marker_of, new_entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import NO_DATA
from vaultcollab.format.names import USER, match_name, safe_file_name
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.header import split_header, with_header
from vaultcollab.format.patterns import regex
from vaultcollab.format.text import one_line
from vaultcollab.format.times import local_time, with_offset
from vaultcollab.mail import compose, talk
from vaultcollab.scan.scanner import refresh
from vaultcollab.scan.stillness import await_stillness, is_still
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.layout import Role, name_of, original_of
from vaultcollab.words import did_you_mean
from vaultcollab.writer.edits import Addition, NewNote, Post
from vaultcollab.writer.writes import write

POSTABLE = (
    Target.EXCHANGE,
    Target.LETTERS,
    Target.BOARD,
    Target.RULES,
    Target.RECORDS,
    Target.REVIEWS,
    Target.QUEUE,
)
_STILLNESS_WAITS = 10
_PATH_OR_CODE = regex(r"""(?<![A-Za-z])[A-Za-z]:\\|\\[^nrt]|\\n[\w-]*+\.[a-z]|[`'"]\\|^\\n$""")

# These have effects, which only a command may bring about: text cannot sign for the person, or forge a task.
_OURS = frozenset(
    map(
        plain,
        (
            "id",
            "trace",
            "reply_to",
            "answers",
            "about",
            "via",
            "task",
            "options",
            "retry_of",
            "meeting",
            "round",
        ),
    )
)
_GIVEN_BY_THE_COMMAND = (Field.SENDER, Field.TITLE, Field.DATE)


@dataclass(frozen=True)
class Posted:
    path: str
    trace: str
    number: int | None = None  # of the question, if it is to the person


@dataclass(frozen=True)
class Mail:
    sender: str
    to: list[str]
    title: str
    text: str
    trace: str
    parent: NoteRow | None = None
    more_fields: Mapping[str, object] = field(default_factory=dict)


def post(
    ctx: Context,
    text: str,
    agent: str,
    to: str | Sequence[str],
    title: str | None,
    target_name: str | None,
    parent: NoteRow | None,
) -> Posted:
    compose.checked_text(text)
    target = _target_named(target_name)
    own = read_draft(ctx, text)
    text, to, title = own.text, to or own.to, title or own.title
    names = compose.addressees(ctx, to)
    if parent and not to and (sender := last_writer(ctx, parent)) not in ("", agent):
        names = [sender]
    trace = parent.trace if parent else compose.current_trace()
    title = compose.checked_title(title) if title else ""
    if target in (Target.LETTERS, Target.BOARD):
        if target is Target.LETTERS and (len(names) != 1 or names == [USER]):
            raise UsageError("usage.letter_to")
        path = ctx.layout.path(target, names[0] if names else "")
        _append(ctx, path, text, agent, names if target is Target.BOARD else [], title, trace)
        return Posted(path, trace)

    owner = names[0] if target is Target.REVIEWS and names and names != [USER] else agent
    folder = ctx.layout.path(target, owner)
    if folder not in ctx.layout.folders:
        raise UsageError("usage.no_folder", target=target)
    note = Mail(agent, names, title or title_from(ctx, text), text, trace, parent, own.more_fields)
    if names == [USER] and agent != USER and target is Target.EXCHANGE:
        parent = parent or talk.note_to_reply_to(ctx, agent)
        if parent and last_writer(ctx, parent) == USER:
            return _post_reply(ctx, note, parent)
    return Posted(write_message(ctx, note, folder), trace)


def _post_reply(ctx: Context, note: Mail, parent: NoteRow) -> Posted:
    """To the person's words. Any other note to them is a question."""
    reply = replace(note, trace=parent.trace, parent=parent, more_fields={**note.more_fields, "via": "reply"})
    with ctx.writing():
        path = write_message(ctx, reply)
        talk.send_reply(ctx, note.sender, parent, path, note.text)
    return Posted(path, parent.trace)


def add_to(ctx: Context, row: NoteRow, markdown: str, author: str) -> None:
    """At the end of a note or a card, which makes it unread again."""
    with ctx.writing():
        if write(ctx, Addition(row.spelling, f"{markdown.rstrip()}\n")):
            for change in ctx.journal.events.undispatched_at(row.path)[-1:]:
                ctx.journal.events.put(change._replace(actor=author))


def write_message(ctx: Context, message: Mail, folder: str = "") -> str:
    """As a new note, by default in the exchange log. Returns its path."""
    fields = {
        "title": message.title,
        "from": message.sender,
        **compose.to_field(message.to),
        "created": with_offset(ctx.clock(), "milliseconds"),  # so that those of one second keep their order
    }
    if message.parent:
        fields["reply_to"] = f"[[{message.parent.path.removesuffix('.md')}]]"
    text = with_header({**fields, **message.more_fields, "trace": message.trace}, markup.inert(message.text))
    path = f"{folder or ctx.layout.path(Target.EXCHANGE)}/{_file_name(ctx, message.sender, message.title)}"
    return write(ctx, NewNote(path, text, message.sender)) or path


def last_writer(ctx: Context, row: NoteRow) -> str:
    authors = ctx.journal.entries.authors_latest_first(row.path)
    writers = (match_name(name, ctx.config.agents) for name in authors)
    return next(filter(None, writers), row.facts.sender)


def title_from(ctx: Context, text: str) -> str:
    """The first line. It becomes a file name too, which is listed where excerpts are not."""
    mask = ctx.credentials.reload().mask
    first_line = markup.plain_text(_up_to_an_escaped_break(mask(text.strip()[:2000]))).partition("\n")[0]
    return one_line(mask(first_line), 60) or "…"


def _up_to_an_escaped_break(text: str) -> str:
    """A shell passes `\\n` on as two characters. In a Windows path or in code, they are meant as such."""
    for word in re.finditer(r"\S+", text.partition("\n")[0]):
        escape = re.search(r"(?:\\r)?\\n", word[0])
        if (
            escape
            and not _PATH_OR_CODE.search(word[0])
            and (opening := text[: word.start() + escape.start()])
        ):
            return opening
    return text


def _target_named(name: str | None) -> Target:
    wanted = (name or Target.EXCHANGE).strip().lower()
    if wanted not in POSTABLE:
        raise UsageError("usage.target", known=", ".join(POSTABLE), nearest=did_you_mean(wanted, POSTABLE))
    return Target(wanted)


def _file_name(ctx: Context, agent: str, title: str) -> str:
    moment = time.strftime("%Y%m%d-%H%M", time.localtime(ctx.clock()))
    label = safe_file_name(original_of(ctx.credentials.reload().mask(title)).replace(".", " "), 30)
    # A random part, since a counter would collide between machines.
    return f"{' '.join(filter(None, (moment, agent, label, os.urandom(3).hex())))}.md"


def _append(ctx: Context, path: str, text: str, agent: str, to: list[str], title: str, trace: str) -> None:
    addressed = " ".join(f"@{name}" for name in to)
    body = markup.inert(f"{addressed}\n\n{text}" if to else text)
    entry = new_entry(EntryKind.POST, agent, ctx.clock(), ctx.machine, NO_DATA, body)._replace(trace=trace)
    heading = " · ".join(filter(None, (local_time(entry.at), agent, markup.literal(title))))
    markdown, opening = f"## {heading} {marker_of(entry)}\n\n{body}\n", f"# {name_of(path)}\n\n"
    for _ in range(_STILLNESS_WAITS):
        with ctx.writing():  # so that no other post comes between the look and the write
            refresh(ctx, [path])
            row = ctx.journal.index.get(path)
            if row.role is Role.ATTACHMENT if row else os.path.lexists(ctx.file(path)):
                raise RefusedError("unreadable", note=path)
            edit = Post(row.spelling if row else path, entry, markdown, opening)
            if (row is None or is_still(ctx, row)) and write(ctx, edit):
                return
        await_stillness(ctx, [row] if row else [])
    raise RefusedError("busy", note=path)


class Draft(NamedTuple):
    """The text of a post, which may begin with frontmatter of its own, as agents like to write it."""

    text: str
    to: Sequence[str] = ()
    title: str = ""
    more_fields: Mapping[str, object] = {}


def read_draft(ctx: Context, text: str) -> Draft:
    opening = text.lstrip("\ufeff \r\n")
    header, body = split_header(opening.replace("\r\n", "\n"))
    if not header.fields or "" in header.fields or not (body.strip() or header.title):
        return Draft(text)
    vocabulary, addressing, kept = ctx.vocabulary, [], {}
    for key, value in header.fields.items():
        field, is_certain = vocabulary.key(key) or (None, False)
        if field is Field.TO and is_certain:
            addressing.append(Statement(field, header.texts_under(key), Source.FRONTMATTER))
        elif plain(key) not in _OURS and not (field in _GIVEN_BY_THE_COMMAND and is_certain):
            kept[key] = value
    names = names_in(tuple(addressing), vocabulary)
    to = () if names.has_everyone else (*names.known, *names.unknown)
    return Draft(body.strip("\n") or header.title, to, header.title, kept)
