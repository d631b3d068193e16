"""What a service manager is given, and how it is told."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Definition(NamedTuple):
    manager: str
    file: Path
    text: str
    install: Sequence[Sequence[str]]
    uninstall: Sequence[Sequence[str]]
    encoding: str = "utf-8"
    path_pattern: str = ""  # finds the PATH in its text, unless it takes the account's
