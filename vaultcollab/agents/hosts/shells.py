"""Spelling a command for the shell that will run it."""

import re
import shlex
import sys
from collections.abc import Sequence
from enum import StrEnum


class Shell(StrEnum):
    SH = "sh"
    CMD = "cmd"
    POWERSHELL = "powershell"


def shell_line(words: Sequence[str], shell: Shell) -> str:
    if shell == Shell.SH:
        return shlex.join(words)
    if shell == Shell.CMD:
        return " ".join(word if re.fullmatch(r"[\w:\\.-]+", word) else f'"{word}"' for word in words)
    quoted = ("'" + re.sub("['‘’]", r"\g<0>\g<0>", word) + "'" for word in words)
    return f"& {' '.join(quoted)}"


def line_for_this_system(words: Sequence[str], on_windows: Shell) -> str:
    if sys.platform != "win32":
        return shell_line(words, Shell.SH)
    if on_windows is Shell.SH:
        words = [word.replace("\\", "/") for word in words]
    return shell_line(words, on_windows)
