"""`--help` in the person's language. click lays out the English; it cannot wrap or align Chinese."""

import shutil
from collections.abc import Iterator, Mapping, Sequence

import click

from vaultcollab.format.patterns import regex
from vaultcollab.words import knows, say

_CHINESE = "zh"
_WIDEST = 100
_WIDEST_TERM = 28
# A Latin word or one Chinese character, with the punctuation that may not be parted from it.
_UNBREAKABLE = regex(r"[（“]?(?:[!-~]+|\S)[，。；：、）”]* ?")


def help_of(ctx: click.Context, language: str) -> str:
    describe(ctx, language)
    if language != _CHINESE:
        return ctx.get_help()
    return "\n\n".join(_in_chinese(ctx, min(shutil.get_terminal_size().columns, _WIDEST) - 2))


def describe(ctx: click.Context, language: str) -> None:
    """Give the command, its options and its subcommands their sentences from `words.help`."""
    command, path = ctx.command, _path_of(ctx)
    command.help = say(language, _key(*path))
    for option in command.params:
        if isinstance(option, click.Option):
            own = _key(*path, option.opts[0])
            option.help = say(language, own if knows(own) else _key(option.opts[0]))
    if isinstance(command, click.Group):
        for name in command.list_commands(ctx):
            if subcommand := command.get_command(ctx, name):
                subcommand.help = say(language, _key(*path, name))


def _key(*words: str) -> str:
    return f"help.{' '.join(words)}"


def _path_of(ctx: click.Context) -> list[str]:
    """By its own name, whichever alias was typed."""
    return [*_path_of(ctx.parent), ctx.command.name or ""] if ctx.parent else []


def _label(english: str) -> str:
    key = f"help.label.{english}"
    return say(_CHINESE, key) if knows(key) else english


def _in_chinese(ctx: click.Context, width: int) -> Iterator[str]:
    usage = " ".join(map(_label, ctx.command.collect_usage_pieces(ctx)))
    yield f"{_label('Usage')}：{ctx.command_path} {usage}"
    for paragraph in _paragraphs(ctx.command):
        yield "\n".join(f"  {line}" for line in _wrapped(paragraph, width - 2))
    options = [
        (record[0], f"{option.help}" + f"［{_label('required')}］" * option.required)
        for option in ctx.command.params
        if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
    ]
    yield _listed(_label("Options"), options, width)
    if isinstance(group := ctx.command, click.Group):
        sections: Mapping[str, Sequence[str]] = getattr(
            group, "sections", {"Commands": group.list_commands(ctx)}
        )
        for title, names in sections.items():
            commands = filter(None, (group.get_command(ctx, name) for name in names))
            yield _listed(
                _label(title), [(f"{each.name:10}", _paragraphs(each)[0]) for each in commands], width
            )


def _paragraphs(command: click.Command) -> list[str]:
    return (command.help or "").split("\n\n")


def _listed(title: str, rows: Sequence[tuple[str, str]], width: int) -> str:
    column = min(max(len(term) for term, _ in rows), _WIDEST_TERM)
    lines = [f"{title}："]
    for term, text in rows:
        if len(term) > column:
            lines.append(f"  {term}")
        for number, line in enumerate(_wrapped(text, width - column - 4)):
            lines.append(f"  {term if number == 0 and len(term) <= column else '':{column}}  {line}")
    return "\n".join(lines)


def _wrapped(text: str, width: int) -> list[str]:
    from rich.cells import cell_len

    lines = [""]
    for piece in _UNBREAKABLE.findall(text):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]
