"""The `channel` commands. None of them prints a URL."""

import click

from vaultcollab.errors import VaultcollabError
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal

channel = options.group("channel")


@options.command(channel)
@click.argument("name")
@click.argument("url")
@options.proxy
def add(terminal: Terminal, name: str, url: str, proxy: str | None) -> None:
    result = terminal.space.channel_add(name, options.read_text(url) if url == "-" else url, proxy=proxy)
    terminal.answer(
        result,
        terminal.say("channel.added", name=result.name, service=result.service),
        terminal.say("channel.quota", count=result.per_day) if result.per_day else "",
        *(terminal.say("channel.unset", name=variable) for variable in result.unset_variables),
    )


@options.command(channel, "list")
def list_(terminal: Terminal) -> None:
    result = terminal.space.channel_list()
    rows = [
        (
            c.name,
            c.service + terminal.listening(c.listening),
            c.per_day or "–",
            c.pending,
            c.last_error or "–",
        )
        for c in result.channels
    ]
    headings = terminal.say("channel.columns").split("|")
    terminal.answer(result, terminal.table(headings, rows) if rows else terminal.say("channel.none"))


@options.command(channel)
@click.argument("name", required=False)
def test(terminal: Terminal, name: str | None) -> None:
    result = terminal.space.channel_test(name)
    lines = [f"{tried.name}: {tried.answer}" for tried in result.channels]
    if not result.ok:
        raise VaultcollabError("not_sent.test", channels=lines)
    terminal.answer(result, *lines)


@options.command(channel)
@click.argument("name")
def remove(terminal: Terminal, name: str) -> None:
    result = terminal.space.channel_remove(name)
    dropped = terminal.say("channel.dropped", count=result.pending) if result.pending else ""
    terminal.answer(result, terminal.say("channel.removed", name=result.name), dropped)
