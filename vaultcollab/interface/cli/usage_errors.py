"""click's usage errors as our own, which exist in both languages and quote no secret."""

import re

import click

from vaultcollab.errors import UsageError
from vaultcollab.words import Phrase, did_you_mean


def without_secrets(typed: str) -> str:
    """It may be a channel's URL or a bot's token."""
    return re.sub(r"\w+:[\w-]{16,}|tk_\w+", "TOKEN", re.sub(r"\w+://\S+", "URL", typed))


def as_our_own(error: click.UsageError) -> UsageError:
    return UsageError(
        "usage", reason=_reason(error), command=error.ctx.command_path if error.ctx else "vaultcollab"
    )


def _reason(error: click.UsageError) -> Phrase | str:
    match error:
        case click.NoSuchOption(option_name=name, ctx=ctx):
            known = [option for parameter in (ctx.command.params if ctx else ()) for option in parameter.opts]
            return Phrase(
                "cli.usage.no_option", name=without_secrets(name), nearest=did_you_mean(name, known)
            )
        case click.BadOptionUsage(option_name=name):
            return Phrase("cli.usage.values", name=name)
        case click.MissingParameter(param=click.Parameter() as parameter):
            return Phrase("cli.usage.missing", name=_name_of(parameter))
        case click.BadParameter(param=click.Parameter() as parameter):
            return _wrong_value(parameter)
    return without_secrets(error.format_message())


def _name_of(parameter: click.Parameter) -> str:
    return parameter.opts[0] if isinstance(parameter, click.Option) else parameter.human_readable_name


def _wrong_value(parameter: click.Parameter) -> Phrase:
    name = _name_of(parameter)
    match parameter.type:
        case click.Choice(choices=choices):
            return Phrase("cli.usage.choice", name=name, choices=", ".join(choices))
        case click.IntRange(min=least):
            return Phrase("cli.usage.number", name=name, least=least)
        case click.Path(file_okay=False):
            return Phrase("cli.usage.folder", name=name)
    return Phrase("cli.usage.path", name=name)
