"""`--help` in the person's language. click writes the English; it cannot wrap or align Chinese."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence

import click

from vaultcollab.interface.cli.terminal import Terminal

_WIDEST = 100
_WIDEST_TERM = 28
# A Latin word or one Chinese character, with the punctuation that may not be parted from it.
_UNBREAKABLE = re.compile(r"[（“]?(?:[!-~]+|\S)[，。；：、）”]* ?")


def help_of(ctx: click.Context) -> str:
    if ctx.ensure_object(Terminal).language != "zh":
        return ctx.get_help()
    return "\n\n".join(_sections(ctx, min(shutil.get_terminal_size().columns, _WIDEST) - 2))


def _show_help(ctx: click.Context, _: click.Parameter, is_wanted: bool) -> None:
    if is_wanted and not ctx.resilient_parsing:
        ctx.ensure_object(Terminal).show(help_of(ctx))
        ctx.exit()


help_option = click.help_option(callback=_show_help)


def in_chinese(ctx: click.Context, option: str = "") -> str:
    from vaultcollab.words.help import CHINESE

    key = " ".join([*_path_of(ctx), *filter(None, [option])])
    return CHINESE[key if key in CHINESE or not option else option]


def _path_of(ctx: click.Context) -> list[str]:
    """By its own name, whichever alias was typed."""
    return [*_path_of(ctx.parent), ctx.command.name or ""] if ctx.parent else []


def _sections(ctx: click.Context, width: int) -> Iterator[str]:
    from vaultcollab.words.help import CHINESE_LABELS as LABELS

    usage = (LABELS.get(piece, piece) for piece in ctx.command.collect_usage_pieces(ctx))
    yield f"{LABELS['Usage']}：{ctx.command_path} {' '.join(usage)}"
    for paragraph in in_chinese(ctx).split("\n"):
        yield "\n".join(f"  {line}" for line in _wrapped(paragraph, width - 2))
    options = [
        (record[0], in_chinese(ctx, option.opts[0]) + f"［{LABELS['required']}］" * option.required)
        for option in ctx.command.get_params(ctx)
        if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
    ]
    yield _listed(LABELS["Options"], options, width)
    if isinstance(group := ctx.command, click.Group):
        sections: Mapping[str, Sequence[str]] = getattr(
            group, "sections", {"Commands": group.list_commands(ctx)}
        )
        for title, names in sections.items():
            commands = filter(None, (group.get_command(ctx, name) for name in names))
            rows = [
                (f"{each.name:10}", in_chinese(click.Context(each, ctx)).partition("\n")[0])
                for each in commands
            ]
            yield _listed(LABELS[title], rows, width)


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
