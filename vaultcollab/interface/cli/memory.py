"""`search`, `rules` and `report`."""

import click

from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import RESULTS
from vaultcollab.words import say


@options.command()
@options.text("WORDS", several_words=True)
@options.agent(required=False)
@click.option("--limit", type=click.IntRange(1), metavar="N", default=RESULTS)
def search(terminal: Terminal, text: str, agent: str | None, limit: int) -> None:
    result = terminal.space.search(text, agent, limit=limit)
    found = ("\n  ".join(filter(None, (each.title, each.path, each.snippet))) for each in result.results)
    terminal.answer(result, "\n\n".join(found) or terminal.say("search.none"))


@options.command()
def rules(terminal: Terminal) -> None:
    result, lines = terminal.space.rules(), []
    for rule in result.rules:
        author = say(terminal.language, f"memory.rules.author.{rule.kind_of_author}", agent=rule.author)
        text = terminal.say("rules.left_out", title=rule.title) if rule.text is None else rule.text
        lines += [f"[{author}] {rule.path}", *(f"  {line}" for line in text.splitlines())]
    terminal.answer(result, *lines or [say(terminal.language, "memory.rules.none")])


@options.command()
@click.option("--since", metavar="AGE")
def report(terminal: Terminal, since: str | None) -> None:
    result = terminal.space.report(since=since)
    terminal.answer(result, result.text)
