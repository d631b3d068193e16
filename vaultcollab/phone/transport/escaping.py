"""Writing text so that a service shows it as it stands, and acts on none of it. Pure."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

WIDE_SPACE = "\u3000"
_FULL_WIDTH = str.maketrans("@<(", "＠＜（")
_LINE_BREAK = re.compile(r"\r\n?|\n")
# Only a fence keeps an indent, and a diff reads best in one piece.
_LIKE_CODE = re.compile(r"[ \t]+\S|[-+]|@@|```|.*\t")
_OPENS_A_BLOCK = r"^(?:[-+>=]|#{1,6}(?!\S)|\d{1,9}[.)](?!\S))"
MARKDOWN_SIGN = re.compile(rf"[\\`*_~\[<|$]|==|&(?=#?\w+;)|{_OPENS_A_BLOCK}")


class Escaping(NamedTuple):
    title: Callable[[str], str]
    body: Callable[[str, Sequence[str]], str]  # given the pieces of it that are code
    indent: str = "  "  # for the lines under an item of a digest, which are no code


def look_alikes(live: str) -> Escaping:
    """For a service that has no way to escape: the signs that it would act on become full-width."""

    def replaced(text: str) -> str:
        return re.sub(live, lambda match: match[0].translate(_FULL_WIDTH), text)

    return Escaping(replaced, lambda text, _: replaced(text))


def lines_of_code(text: str, code: Sequence[str]) -> list[range]:
    """The numbers of the lines that each piece fills."""
    starts = ((f"\n{text}\n".find(f"\n{piece}\n"), piece) for piece in code)
    firsts = ((text.count("\n", 0, start), piece) for start, piece in starts if start >= 0)
    return [range(first, first + piece.count("\n") + 1) for first, piece in firsts]


def as_markdown(text: str, code: Sequence[str], escape_line: Callable[[str], str], line_break: str) -> str:
    """One fence holds all from the first line of code to the last."""
    lines = _LINE_BREAK.split(text)
    fenced = [number for numbers in lines_of_code("\n".join(lines), code) for number in numbers]
    fenced += [number for number, line in enumerate(lines) if _LIKE_CODE.match(line)]

    def prose(part: Sequence[str]) -> list[str]:
        paragraphs = "\n".join(escape_line(line) if line.strip() else "" for line in part)
        return [re.sub(r"(?<!\n)\n(?!\n)", line_break, paragraphs)] if part else []

    if not fenced:
        return prose(lines)[0]
    first, end = min(fenced), max(fenced) + 1
    inside = "\n".join(lines[first:end])
    fence = ticks_longer_than(re.findall(r"(?m)^[ \t]*(`+)", inside), least=3)
    return "\n".join([*prose(lines[:first]), fence, inside, fence, *prose(lines[end:])])


def ticks_longer_than(runs: Sequence[str], least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in runs)])


UNCHANGED = Escaping(str, lambda text, _: text)


_CALLS_EVERYONE = r"@(?=all|everyone|here|所有人)"
_LINK = r"(?<=\])\("
MENTIONS = rf"(?<![A-Za-z0-9._@])@(?=\w)|{_CALLS_EVERYONE}"
# A group's bot knows a few tags, and shows any other as it is.
GROUP_TEXT = look_alikes(rf"(?i){_CALLS_EVERYONE}|<(?=[@!]|/?(?:at|a|b|i|u|s|font)[\s>])|{_LINK}")
WEB_TEXT = look_alikes(rf"{_CALLS_EVERYONE}|<(?=[@!/?A-Za-z])|{_LINK}")
ANY_TEXT = look_alikes(rf"{MENTIONS}|<(?=[@!#/?A-Za-z])|{_LINK}")
