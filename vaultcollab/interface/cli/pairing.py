"""`pair`."""

from __future__ import annotations

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
import segno
from rich.console import Console
from rich.text import Text

from vaultcollab.interface.cli import options
from vaultcollab.interface.cli.terminal import Terminal
from vaultcollab.interface.space import Space

if TYPE_CHECKING:
    from vaultcollab.interface.space.results import Invitation, Paired

_BORDER = 2
_BLOCKS = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}  # by whether the upper and lower half are dark


@options.command()
@click.argument("service", metavar="|".join(Space.chat_services()))
@click.option("--name", metavar="NAME")
@click.option("--token", metavar="TOKEN")
@options.server
@options.proxy
def pair(
    terminal: Terminal,
    service: str,
    name: str | None,
    token: str | None,
    server: str | None,
    proxy: str | None,
) -> None:
    if token == "-":
        token = options.read_text(token)
    elif not token and sys.stdin and sys.stdin.isatty():
        token = _ask_for_a_token(terminal, service)
    result = pair_here(terminal, service, name=name, token=token, server=server, proxy=proxy)
    terminal.answer(
        result,
        terminal.say("paired", name=result.name),
        "" if result.watching else terminal.say("paired.start"),
        terminal.say("paired.greeted" if result.greeted else "paired.write_first"),
    )


def _ask_for_a_token(terminal: Terminal, service: str) -> str | None:
    if not (prompt := terminal.space.pairing_prompts(service).token):
        return None
    question = terminal.say("pair.token", prompt=prompt)
    return str(click.prompt(question, hide_input=True, prompt_suffix=" ", err=True))


def pair_here(terminal: Terminal, service: str, **particulars: str | None) -> Paired:
    with tempfile.TemporaryDirectory(prefix="vaultcollab-") as folder:
        return terminal.space.pair(
            service,
            terminal.announce if terminal.as_json else partial(_invite, terminal, Path(folder, "pair.png")),
            warn=terminal.tell,
            ask=partial(_ask, terminal),
            **particulars,
        )


def _invite(terminal: Terminal, picture: Path, invitation: Invitation) -> None:
    segno.make(invitation.link, micro=False).save(str(picture), scale=8)
    print_qr(invitation.link)
    terminal.tell(invitation.instructions)
    file = os.path.realpath(picture)  # the Microsoft Store's Python puts it elsewhere than it says
    terminal.tell(terminal.say("pair.otherwise", link=invitation.link, file=file))


def _ask(terminal: Terminal, prompt: str) -> str:
    terminal.tell(prompt)
    return sys.stdin.readline() if sys.stdin else ""


def print_qr(link: str) -> None:
    """Black on white whatever the terminal's colours, since not every scanner takes the negative."""
    rows = [list(row) for row in segno.make(link, error="l", micro=False).matrix_iter(border=_BORDER)]
    console = Console(force_terminal=True, no_color=False, color_system="auto", soft_wrap=True)
    for line in _in_halves(rows) if _has_narrow_blocks() else _in_spaces(rows):
        console.print(line)


def _has_narrow_blocks() -> bool:
    """Windows' old console draws them twice as wide in a Chinese font, and many code pages lack them."""
    is_old_console = sys.platform == "win32" and not {"WT_SESSION", "TERM_PROGRAM"} & os.environ.keys()
    return sys.stdout.encoding.lower().startswith("utf") and not is_old_console


def _in_halves(rows: list[list[int]]) -> list[Text]:
    pairs = zip(rows[::2], [*rows[1::2], [0] * len(rows)], strict=False)
    lines = ("".join(_BLOCKS[cell] for cell in zip(*pair, strict=True)) for pair in pairs)
    return [Text(line, style="#000000 on #ffffff") for line in lines]


def _in_spaces(rows: list[list[int]]) -> list[Text]:
    return [
        Text.assemble(*(("  ", "on #000000" if is_dark else "on #ffffff") for is_dark in row)) for row in rows
    ]
