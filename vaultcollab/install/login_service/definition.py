"""What a service manager is given, and how it is told."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab.words import Phrase


class ManagerCommand(NamedTuple):
    """One command of the service manager's."""

    words: Sequence[str]
    may_fail: bool = False
    tries: int = 1


class Definition(NamedTuple):
    manager: str
    file: Path
    text: str
    install: Sequence[ManagerCommand]
    uninstall: Sequence[ManagerCommand]
    halt: Sequence[ManagerCommand] = ()  # calls off any restart, until the next login
    encoding: str = "utf-8"
    path_pattern: str = ""  # finds the PATH in its text, unless it takes the account's
    warnings: Sequence[Phrase] = ()
    can_linger: bool = False  # it ends at logout, unless the account lingers
