"""Whose inbox a note belongs in. Pure."""

from collections.abc import Collection
from typing import NamedTuple

from vaultcollab.format.config.model import Config, Target
from vaultcollab.format.names import USER
from vaultcollab.store.journal.index import Facts, NoteRow
from vaultcollab.store.vault.layout import Role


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
    if facts.duplicate or facts.blank:
        return []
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
    if row.target is Target.RECORDS:
        return [agent for agent in config.agents if agent != owner or (person and agent in named)] + person
    if task and row.role is Role.LOG:
        named.update(config.hearing_everything)
    elif facts.for_everyone or not (task or row.target in (Target.QUEUE, Target.EXCHANGE)):
        return [*config.agents, *person]
    return [agent for agent in config.agents if agent in named] + person
