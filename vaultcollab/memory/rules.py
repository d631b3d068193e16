"""The shared rules: whose each is, which of them fit into a conversation, and adding and removing one."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass

from vaultcollab.errors import skipping
from vaultcollab.format.config.model import Target
from vaultcollab.format.entries.markers import without_markers
from vaultcollab.format.names import USER, new_trace
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.fingerprint import LENGTH
from vaultcollab.format.notes.note import Note
from vaultcollab.format.notes.sketch import essence_of
from vaultcollab.mail.post import Mail, title_from, write_message
from vaultcollab.mail.read import load_note
from vaultcollab.scan.scanner import refresh
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.rule_proofs import read_proofs, write_proofs
from vaultcollab.store.starters import starter_text, version_of_the_first_rules
from vaultcollab.store.vault.layout import name_of
from vaultcollab.store.vault.writes import move_without_replacing

ROOM = 4000  # characters, of all the rules that a conversation is given whole
_MOST_WHOLE = 100


@dataclass(frozen=True)
class Rule:
    path: str
    version: str
    title: str
    author: str | None  # `user` or an agent; None if nothing proves who has typed it
    text: str | None  # None if it does not fit, so that agents get its title

    @property
    def kind_of_author(self) -> str:
        return USER if self.author == USER else "agent" if self.author else "unknown"


@dataclass(frozen=True)
class Rules:
    rules: list[Rule]

    @property
    def left_out(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.text is None]


def edition_of_the_rules(ctx: Context) -> str:
    """It changes with any of them, and is empty if there are none."""
    first = version_of_the_first_rules(ctx.config)
    versions = [each for each in ctx.journal.index.versions_of_rules(_folder(ctx)) if each != first]
    return locations.short_hash(" ".join(versions), 12) if versions else ""


def list_rules(ctx: Context) -> Rules:
    """The person's first and the agents' last, so that no agent can crowd the others out."""
    proofs, room = read_proofs(ctx.state), ROOM
    proven = {proof[:LENGTH] for proof in proofs}
    rows = sorted(_notes(ctx), key=lambda row: (row.version not in proven, bool(_agent_of(ctx, row))))
    rules = []
    for number, row in enumerate(rows):
        author, text = _agent_of(ctx, row), None
        if number < _MOST_WHOLE:
            with skipping(row.path):
                author, text = _read(ctx, row, proofs)
        if text is not None and len(text) > room:
            text = None
        room -= len(text or "")
        rules.append(Rule(row.path, row.version, row.title, author, text))
    return Rules(rules)


def _folder(ctx: Context) -> str:
    return ctx.layout.path(Target.RULES)


def _notes(ctx: Context) -> list[NoteRow]:
    """The note that `init` wrote only repeats the skill, so only what is added to it counts."""
    first = version_of_the_first_rules(ctx.config)
    rows = ctx.journal.index.rules(_folder(ctx))
    return [row for row in rows if row.version != first and not (row.facts.secret or row.facts.unwritten)]


def _agent_of(ctx: Context, row: NoteRow) -> str | None:
    return row.facts.sender if row.facts.sender in ctx.config.agents else None


def _read(ctx: Context, row: NoteRow, proofs: Collection[str]) -> tuple[str | None, str]:
    """Its author and its text, from the same bytes."""
    note = load_note(ctx, row)
    text = ctx.credentials.reload().mask_for_a_note(_words_of(ctx, row, note)[: 2 * ROOM])
    return USER if note.content_hash in proofs else _agent_of(ctx, row), text


def _words_of(ctx: Context, row: NoteRow, note: Note) -> str:
    """A title may be the whole rule. One that we took from a chat's words would outlive an edit of them."""
    body, first = without_markers(note.body).strip(), starter_text(ctx.config, Target.RULES).strip()
    if body.partition("\n")[0] == first.partition("\n")[0]:
        ours = set(filter(None, first.split("\n")))
        return "\n".join(line for line in body.split("\n") if line.rstrip() not in ours).strip() or row.title
    is_said_already = note.header.text("via") == "chat" or essence_of(row.title) in essence_of(body[:ROOM])
    return body if body and is_said_already else f"{row.title}\n{body}".strip()


def add_the_persons_rule(ctx: Context, text: str) -> str | None:
    """Returns its path; None if they have given it before."""
    with ctx.writing():
        if any(rule.author == USER and rule.text == markup.inert(text) for rule in list_rules(ctx).rules):
            return None
        mail = Mail(USER, [], title_from(ctx, text), text, new_trace(), None, {"via": "chat"})
        note_as_the_persons(ctx, path := write_message(ctx, mail, _folder(ctx)))
    return path


def note_as_the_persons(ctx: Context, path: str) -> None:
    """Call in the lock in which it was written for them."""
    row = ctx.journal.index.get(path)
    if ctx.writable and row and row.target is Target.RULES:
        write_proofs(ctx.state, {*read_proofs(ctx.state), load_note(ctx, row).content_hash})


def remove_rule(ctx: Context, row: NoteRow) -> None:
    """For the person. Its note is only moved."""
    folder, name = ctx.file(ctx.layout.removed_rules_folder), name_of(row.spelling)
    with ctx.writing():
        folder.mkdir(exist_ok=True)
        for spelling in itertools.chain([name], (f"{name} {number}" for number in itertools.count(2))):
            if move_without_replacing(ctx.file(row.spelling), folder / f"{spelling}.md"):
                break
        refresh(ctx)
        forget_removed_rules(ctx)
        if change := ctx.journal.events.unsettled_at(row.path):
            ctx.journal.events.put(change._replace(actor=USER, settled_at=ctx.clock()))


def forget_removed_rules(ctx: Context) -> None:
    """Or an agent could bring one back as the person's."""
    with ctx.writing():
        present, proofs = set(ctx.journal.index.versions_of_rules(_folder(ctx))), read_proofs(ctx.state)
        if (kept := {proof for proof in proofs if proof[:LENGTH] in present}) != proofs:
            write_proofs(ctx.state, kept)
