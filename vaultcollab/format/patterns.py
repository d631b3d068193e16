"""Regular expressions that are compiled when they are first used. Compiling all would slow every command."""

import re
from typing import cast

_made: set[tuple[str, int]] = set()


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self._arguments = pattern, flags
        _made.add(self._arguments)

    def __getattr__(self, name: str) -> object:
        setattr(self, name, value := getattr(re.compile(*self._arguments), name))
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For constants. Use its own methods, as the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))


def compile_all() -> None:
    """For a process that has time now, and will be in a hurry later. `re` keeps them."""
    for arguments in list(_made):
        re.compile(*arguments)
