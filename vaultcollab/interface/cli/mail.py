"""The commands of mail."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vaultcollab.errors import UsageError
from vaultcollab.format.names import safe_file_name
from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import PAGE

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Inbox

_limit = click.option("--limit", type=click.IntRange(0), metavar="N", default=PAGE)


def _show_inbox(terminal: Terminal, result: Inbox) -> None:
    lines = []
    for note in result.notes:
        title = note.title if len(note.title) <= 40 else f"{note.title[:39]}…"
        named = safe_file_name(note.title, 25) in note.path
        lines.append(f"  {note.path}" if named else f"  {note.path} · {title}")
    left = result.total - len(result.notes)
    heading = terminal.say("inbox" if result.total else "inbox.empty", agent=result.agent, count=result.total)
    terminal.answer(result, heading, *lines, terminal.say("inbox.more", count=left) if left else "")


@options.command()
@options.agent()
@_limit
def inbox(terminal: Terminal, agent: str, limit: int) -> None:
    _show_inbox(terminal, terminal.space.inbox(agent, limit=limit))


@options.command()
@options.agent()
@click.option("--timeout", metavar="DURATION")
@_limit
def wait(terminal: Terminal, agent: str, timeout: str | None, limit: int) -> None:
    _show_inbox(terminal, terminal.space.wait(agent, timeout=timeout, limit=limit))


@options.command()
@click.argument("note")
@options.agent()
@click.option("--full", is_flag=True)
@click.option("--ack", "then_ack", is_flag=True)
def read(terminal: Terminal, note: str, agent: str, full: bool, then_ack: bool) -> None:
    result = terminal.space.read(note, agent, full=full)
    heading = terminal.say(
        "read.partial" if result.partial else "read", path=result.path, version=result.version
    )
    if result.from_the_persons_chat:
        heading += "\n" + terminal.say("read.own_words")
    terminal.answer(result, f"{heading}\n", result.text.rstrip("\n"), terminal.files(result.files))
    if then_ack:  # only now, so that a closed pipe marks nothing
        terminal.space.ack(result.path, agent, version=result.version)


@options.command()
@click.argument("notes", metavar="[NOTE]...", nargs=-1)
@options.agent()
@click.option("--version", metavar="VERSION")
@click.option("--all", "everything", is_flag=True)
@click.option("--before", metavar="AGE")
@click.option("--no-footer", is_flag=True)
def ack(
    terminal: Terminal,
    notes: tuple[str, ...],
    agent: str,
    version: str | None,
    everything: bool,
    before: str | None,
    no_footer: bool,
) -> None:
    space = terminal.space
    if everything == bool(notes) or (everything and version):
        raise UsageError("usage.ack")
    if before is not None and not everything:
        raise UsageError("usage.before")
    if everything:
        result = space.ack_all(agent, before=before, footer=not no_footer)
    else:
        result = space.ack(notes, agent, version=version, footer=not no_footer)
    skipped = terminal.say("ack.skipped", notes=result.skipped) if result.skipped else ""
    terminal.answer(result, terminal.say("ack", count=len(result.acked)), skipped)


@options.command()
@options.text()
@options.agent()
@options.to(multiple=True)
@click.option("--title")
@click.option("--target", metavar="TARGET")
@click.option("--reply-to", metavar="NOTE")
@options.attach
def post(
    terminal: Terminal,
    text: str,
    agent: str,
    to: tuple[str, ...],
    title: str | None,
    target: str | None,
    reply_to: str | None,
    attach: tuple[str, ...],
) -> None:
    result = terminal.space.post(
        text, agent, to=to, title=title, target=target, reply_to=reply_to, attach=attach
    )
    key = "asked" if result.number else "posted"
    terminal.answer(result, terminal.say(key, path=result.path, number=result.number))
