"""Whose inbox a note belongs in. Pure."""

from collections.abc import Sequence

from vaultcollab.journal.index import Facts, NoteRow
from vaultcollab.notes.names import USER


def audience(row: NoteRow, owner: str, card: Facts | None, agents: Sequence[str]) -> list[str]:
    """`card` is the card's facts when the note is a task's log."""
    facts = row.facts
    if facts.duplicate or facts.blank:
        return []
    person = [USER] if names_person(facts) else []
    if row.target == "letters":
        return [owner, *person]
    if row.target == "records":
        return [agent for agent in agents if agent != owner] + person
    addressing = card or facts
    if row.target not in ("queue", "exchange") or addressing.for_everyone:
        return [*agents, *person]
    if list(facts.to) == [USER]:
        return person
    named = {*addressing.to, *addressing.mentions, addressing.sender, *facts.mentions}
    if card:
        named |= participants(facts)
    return [agent for agent in agents if agent in named] + person


def names_person(facts: Facts) -> bool:
    return USER in facts.to or USER in facts.mentions


def participants(log: Facts) -> set[str]:
    """Whoever has written in a log or has been given a step in it."""
    names = set()
    for _, _, by, _, _, data in log.entries:
        names.add(by)
        if isinstance(steps := data.get("steps"), list):
            names.update(str(step.get("assignee")) for step in steps if isinstance(step, dict))
    return names
