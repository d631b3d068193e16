"""The account of an adopted vault, in a few lines."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space.results import Status
from vaultcollab.words import knows

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Account, CardGroup

_MOST_NAMED = 6


def in_words(terminal: Terminal, account: Account) -> str:
    lines = [terminal.say("account.notes", count=account.notes, agents=", ".join(account.agents))]
    if account.cards:
        lines.append(terminal.say("account.cards", count=sum(group.count for group in account.cards)))
        lines.append(terminal.table((), [_row(terminal, group) for group in account.cards]))
    if any(group.outcome == Status.OPEN for group in account.cards):
        lines.append(terminal.say("account.closing"))
    if account.references:
        names = [path.partition("/")[2] for path in account.references]
        lines.append(terminal.say("account.references", names=_some(names)))
    if account.not_understood:
        lines.append(
            terminal.say(
                "account.not_understood", values=_some([f"“{value}”" for value in account.not_understood])
            )
        )
    return "\n".join(lines)


def backlog_advice(terminal: Terminal, account: Account) -> str:
    commands = [
        f'vaultcollab ack --all --before {account.BACKLOG_AGE} --no-footer --as "{agent}"'
        for agent in account.backlog
    ]
    return terminal.say("account.backlog", commands=commands) if commands else ""


def _row(terminal: Terminal, group: CardGroup) -> tuple[str, ...]:
    key = f"account.{group.outcome}"
    outcome = terminal.say(key) if knows(f"cli.{key}") else terminal.status(group.outcome)
    source = terminal.say(f"source.{group.status_from}", word=group.word)
    return (
        "",
        str(group.count),
        outcome,
        terminal.say("account.and_others", source=source) if group.spellings > 1 else source,
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", …" if len(names) > _MOST_NAMED else "")
