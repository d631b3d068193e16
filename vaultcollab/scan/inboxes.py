"""Whose inbox a note belongs in, and keeping the inboxes in step with the journal's mirror of receipts."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.names import USER
from vaultcollab.format.notes.faults import Fault
from vaultcollab.scan.receipts import Mirror, mirror_receipts
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import Facts, NoteRow
from vaultcollab.store.ledger import record_typed
from vaultcollab.store.starters import is_an_empty_starter
from vaultcollab.store.vault.layout import Role, card_of, log_of


class TaskParties(NamedTuple):
    """Who has to do with the task that a card or a log belongs to."""

    card: Facts
    participants: Collection[str]


def is_meant_for(card: Facts, agent: str) -> bool:
    """It is to that agent, or calls on it, or names nobody and is not that agent's own."""
    if card.to or card.names_a_stranger:
        return agent in card.to
    called = {*card.mentions} - {USER}
    return agent in called if called else agent != card.sender


def audience(row: NoteRow, owner: str, task: TaskParties | None, config: Config) -> list[str]:
    facts = row.facts
    if facts.duplicate or facts.blank or facts.is_a_lesson or is_an_empty_starter(config, row):
        return []
    if task and task.card.card.times.repeat.words:
        return []  # the agents get the tasks that a schedule opens
    person = [USER] if USER in facts.to or USER in facts.mentions else []
    if row.target is Target.LETTERS:
        return [owner, *person]
    named = {*facts.to, *facts.mentions, facts.sender}
    if task:
        named |= {*task.card.to, *task.card.mentions, task.card.sender, *task.participants}
    if task and row.target is Target.REVIEWS and task.card.card.meeting:
        # The requester hears of a round once, from its minutes, and each reviewer has only a card.
        is_head = task.card.card.heads_a_meeting
        named = {*facts.mentions, *([task.card.sender] if is_head else task.card.to)}
    if task and row.target is Target.REVIEWS and task.card.card.submission:
        named.discard(task.card.sender)  # who has not asked for it, and gets its findings with the task
    if row.target is Target.RECORDS:
        return [agent for agent in config.agents if agent != owner or (person and agent in named)] + person
    if task and row.role is Role.LOG:
        named.update(config.hearing_everything)
    elif facts.for_everyone or not (task or row.target in (Target.QUEUE, Target.EXCHANGE)):
        return [*config.agents, *person]
    return [agent for agent in config.agents if agent in named] + person


def store_mirror(ctx: Context, path: str, mirror: Mirror) -> None:
    reading = ctx.journal.reading
    for typed in mirror.typed:
        record_typed(ctx, typed)
    for agent, version in mirror.read:
        reading.add_receipt(path, agent, version)


def mirror_again(ctx: Context, row: NoteRow) -> None:
    """For an unchanged note, of whose typed receipts a ledger may know better."""
    reading = ctx.journal.reading
    typed, readers = reading.typed_in(row.path), reading.readers(row.path, row.version)
    mirror = mirror_receipts(row, row, typed, readers, ctx.clock())
    store_mirror(ctx, row.path, mirror)
    if mirror.handled != row.facts.handled:
        ctx.journal.index.put(row._replace(facts=row.facts._replace(handled=mirror.handled)))


def participants(ctx: Context, log: str) -> set[str]:
    """Whoever has written in a log or has been given its task or a step of that."""
    entries = ctx.journal.entries
    steps = entries.planned_steps(log)
    return {
        *entries.authors(log),
        *entries.assignees(log),
        *(step.assignee for step in steps if step.assignee),
    }


def update_inboxes(ctx: Context, note: NoteRow) -> set[str]:
    """For a note, its conflict copies, and its log or card. Returns the agents that have news."""
    index, reading = ctx.journal.index, ctx.journal.reading
    rows = _reconcile_copies(ctx, index.with_copies(note.original))
    if note.role is Role.CARD:
        rows += index.with_copies(log_of(note.original))
    elif note.role is Role.LOG:
        rows += index.with_copies(card_of(note.original))  # whoever claims a task gets its card's edits
    news: set[str] = set()
    for row in rows:
        place = ctx.layout.place(row.path)
        everyone = audience(row, place.owner if place else "", _parties(ctx, row), ctx.config)
        if readers := reading.readers(row.path, row.version):
            reading.drop_superseded(row.path, row.version)
        unread_by = [agent for agent in everyone if agent not in readers]
        news.update(reading.set_unread(row, unread_by))
        if row.target in (Target.BOARD, Target.LETTERS) and set(unread_by) <= {USER}:
            ctx.journal.entries.mark_read(row.path)
    return news


def _parties(ctx: Context, row: NoteRow) -> TaskParties | None:
    if row.role is Role.CARD:
        return TaskParties(row.facts, ctx.journal.entries.claimants(log_of(row.path)))
    card = ctx.journal.index.get(card_of(row.path)) if row.role is Role.LOG else None
    return TaskParties(card.facts, participants(ctx, row.path)) if card else None


def _reconcile_copies(ctx: Context, rows: list[NoteRow]) -> list[NoteRow]:
    """A copy's receipts count for the original, and a copy that says the same is no conflict."""
    original = next((row for row in rows if row.path == row.original), None)
    if original is None:
        return rows
    journal = ctx.journal
    reconciled = [original]
    for copy in (row for row in rows if row is not original):
        for agent in journal.reading.readers(copy.path, original.version):
            journal.reading.add_receipt(original.path, agent, original.version)
        if copy.version == original.version and not copy.facts.duplicate:
            copy = copy._replace(facts=copy.facts._replace(duplicate=True))
            journal.index.put(copy)
        if copy.facts.duplicate:
            journal.problems.remove(copy.path, Fault.CONFLICT)
        reconciled.append(copy)
    return reconciled
