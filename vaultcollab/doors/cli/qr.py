"""A QR code that scans from any terminal."""

import os
import sys

import segno
from rich.console import Console
from rich.text import Text

_BORDER = 2
_BLOCKS = {(0, 0): " ", (1, 0): "▀", (0, 1): "▄", (1, 1): "█"}  # by whether the upper and lower half are dark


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
