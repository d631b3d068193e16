"""Spelling a command for the shell that will run it. Pure."""

import re
import shlex
import sys
from collections.abc import Sequence
from enum import StrEnum

from vaultcollab.format.patterns import regex


class Shell(StrEnum):
    """Those of Windows."""

    POWERSHELL = "PowerShell"
    GIT_BASH = "Git Bash"
    CMD = "cmd"


_PLAIN = regex(r"[\w:/.-]+")
_NOT_IN_DOUBLE_QUOTES = '$`!"“”„'  # for PowerShell or bash
_NOT_IN_SINGLE_QUOTES = "'‘’‚‛&|<>^"  # for those, or for cmd, which takes them for no quotes
_PIECE = regex(f"([^{_NOT_IN_DOUBLE_QUOTES}]+)|[^{_NOT_IN_SINGLE_QUOTES}]+")


def is_windows() -> bool:
    return sys.platform == "win32"


def command_line(words: Sequence[str], on_windows: Shell | None = None) -> str:
    """For this system. On Windows it works in every shell, unless the one that will run it is known."""
    if not is_windows():
        return shlex.join(words)
    if on_windows:
        return _line_for(on_windows, words)
    program, *arguments = _with_slashes(words)
    if _is_alike_in_every_shell(words):
        return _line_for(Shell.CMD, [program, *arguments])
    # PowerShell refuses a program that begins with a quote, and cmd needs it to, so the line says it twice.
    # For cmd, `set` swallows the first half. For the others, `#` makes the second a comment.
    first = " ".join([_in_pieces(program), *map(_for_powershell_and_bash, arguments)])
    return f"set _=; {first} #& {_line_for(Shell.CMD, [words[0], *arguments])}"


def beginnings(words: Sequence[str]) -> dict[Shell, str]:
    """Of a line to which its reader adds words. Empty if `command_line` will do for that."""
    if not is_windows() or _is_alike_in_every_shell(words):
        return {}
    return {shell: _line_for(shell, words) for shell in Shell}


def is_named_in(line: str, program: str) -> bool:
    """However it is quoted there."""
    wanted, found = (re.sub(r"""['"‘’‚‛]""", "", text) for text in _with_slashes([program, line]))
    return f" {wanted} " in f" {found} "


def _line_for(shell: Shell, words: Sequence[str]) -> str:
    if shell is Shell.GIT_BASH:
        return shlex.join(_with_slashes(words))
    if shell is Shell.CMD:
        return " ".join(map(_in_double_quotes, words))
    quoted = ("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in words)
    return f"& {' '.join(quoted)}"


def _with_slashes(words: Sequence[str]) -> list[str]:
    """Windows takes either kind, and bash would take a backslash for an escape."""
    return [word.replace("\\", "/") for word in words]


def _is_alike_in_every_shell(words: Sequence[str]) -> bool:
    program, *arguments = _with_slashes(words)
    return bool(_PLAIN.fullmatch(program)) and all(map(_fits_double_quotes, arguments))


def _fits_double_quotes(word: str) -> bool:
    return set(word).isdisjoint(_NOT_IN_DOUBLE_QUOTES)


def _in_double_quotes(word: str) -> str:
    return word if _PLAIN.fullmatch(word) else f'"{word}"'


def _for_powershell_and_bash(word: str) -> str:
    return _in_double_quotes(word) if _fits_double_quotes(word) else _in_pieces(word)


def _in_pieces(word: str) -> str:
    """Its start stays bare, which makes PowerShell take the pieces for one word, and that for a program."""
    start = match[0] if (match := _PLAIN.match(word)) else ""
    return start + _PIECE.sub(
        lambda piece: f'"{piece[0]}"' if piece[1] else f"'{piece[0]}'", word[len(start) :]
    )
