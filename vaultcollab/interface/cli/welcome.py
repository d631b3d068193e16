"""A bare `vaultcollab`: the way to `setup`, or else the help and what needs the person."""

import click

from vaultcollab.interface.cli.decisions import needs_you
from vaultcollab.interface.cli.options import help_text
from vaultcollab.interface.cli.terminal import Terminal


def welcome(ctx: click.Context) -> None:
    terminal = ctx.ensure_object(Terminal)
    if not terminal.is_set_up:
        terminal.complain(terminal.say("welcome"))
        return
    terminal.complain(f"{help_text(ctx)}\n")  # first, so that what matters does not scroll away
    terminal.complain("\n".join(needs_you(terminal, terminal.space.todo().decisions)))
