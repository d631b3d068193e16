"""Whose inbox a note belongs in. Pure."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultcollab.config.model import Target
from vaultcollab.journal.index import Facts, NoteRow
from vaultcollab.notes.names import USER


class TaskParties(NamedTuple):
    """Who has to do with the task that a log belongs to."""

    card: Facts
    participants: Collection[str]


def audience(row: NoteRow, owner: str, task: TaskParties | None, agents: Sequence[str]) -> list[str]:
    facts = row.facts
    if facts.duplicate or facts.blank:
        return []
    person = [USER] if USER in facts.to or USER in facts.mentions else []
    if row.target is Target.LETTERS:
        return [owner, *person]
    if row.target is Target.RECORDS:
        return [agent for agent in agents if agent != owner] + person
    addressing = task.card if task else facts
    if row.target not in (Target.QUEUE, Target.EXCHANGE) or addressing.for_everyone:
        return [*agents, *person]
    if list(facts.to) == [USER]:
        return person
    named = {*addressing.to, *addressing.mentions, addressing.sender, *facts.mentions}
    if task:
        named.update(task.participants)
    return [agent for agent in agents if agent in named] + person
