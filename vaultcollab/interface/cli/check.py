"""`check`: the person's questions first, and then who has not read what."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.decisions import needs_you
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.words import say

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Report, Work

_UNREAD_LISTED = 10


@options.command()
@options.agent(required=False)
def check(terminal: Terminal, agent: str | None) -> None:
    space = terminal.space
    with terminal.progress() as progress:
        result = space.check(agent, progress=progress)
    sections = (
        needs_you(terminal, result.decisions) + _more(terminal, result.more_decisions)
        if result.decisions
        else [result.without_decisions(terminal.language)],
        _work(terminal, result),
        result.rests,
        _stuck(terminal, result),
        _listed(terminal, "upcoming", result.upcoming),
        [_unread_counts(terminal, result)],
        *(_unread_notes(terminal, result, name) for name in result.agents),
    )
    text = "\n\n".join("\n".join(lines) for lines in sections if lines)
    terminal.answer(result, text, terminal.problems(result.problems))


def _more(terminal: Terminal, count: int) -> list[str]:
    return [f"  {say(terminal.language, 'push.more', count=count)}"] if count > 0 else []


def _work(terminal: Terminal, result: Report) -> list[str]:
    if not result.under_way:
        return [] if result.stuck else [say(terminal.language, "note.status.no_work")]
    return [*_listed(terminal, "work", result.under_way), *_more(terminal, result.more_work)]


def _listed(terminal: Terminal, heading: str, tasks: list[Work]) -> list[str]:
    rows = [("", work.agent, work.title, work.state, _id_of(work)) for work in tasks]
    return [say(terminal.language, f"note.status.{heading}"), terminal.table((), rows)] if rows else []


def _id_of(work: Work) -> str:
    """A typed card's is its title."""
    return "" if work.id == work.title else work.id


def _stuck(terminal: Terminal, result: Report) -> list[str]:
    lines = [f"  {work.title}  {_id_of(work)}".rstrip() + f"\n       {work.state}" for work in result.stuck]
    if result.idle_paused:
        lines.append(f"  {say(terminal.language, 'note.why.paused', agent=', '.join(result.idle_paused))}")
    return [say(terminal.language, "note.status.stuck"), *lines] if lines else []


def _unread_counts(terminal: Terminal, result: Report) -> str:
    rows = [
        (
            say(terminal.language, f"push.group.{name}"),
            target.notes,
            *(len(target.unread_by[agent]) or "–" for agent in result.agents),
        )
        for name, target in result.targets.items()
    ]
    unread_by = (terminal.say("check.unread", agent=agent) for agent in result.agents)
    return terminal.table((*terminal.say("check.columns").split("|"), *unread_by), rows)


def _unread_notes(terminal: Terminal, result: Report, agent: str) -> list[str]:
    paths = [path for target in result.targets.values() for path in target.unread_by[agent]]
    if not paths:
        return []
    listed = [f"  {path}" for path in paths[:_UNREAD_LISTED]]
    heading = terminal.say("inbox", agent=agent, count=len(paths))
    return [heading, *listed, *_more(terminal, len(paths) - _UNREAD_LISTED)]
