"""The variables that an agent, and any code of its writing, is started with."""

import fnmatch
import os
import shutil
import sysconfig
from collections.abc import Mapping, Sequence

# What lets a program find its stored login. Secrets held in variables stay behind.
_ALLOWED = (
    *("PATH", "HOME", "TMPDIR", "SHELL", "USER", "LOGNAME", "LANG", "LC_*", "TERM", "XDG_*"),
    *("PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "TEMP", "TMP", "USERPROFILE", "USERNAME"),
    *("HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES*"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME"),
    "TZ",  # a host gives the time of a reset without its zone
)


def matching(variables: Mapping[str, str], patterns: Sequence[str]) -> dict[str, str]:
    return {
        name: value for name, value in variables.items() if any(fnmatch.fnmatch(name, p) for p in patterns)
    }


def passed_secrets(inherited: Mapping[str, str], also: Sequence[str]) -> list[str]:
    """The values to mask in its output. A short one would hide ordinary words."""
    return [value for value in matching(inherited, also).values() if len(value) >= 8]


def allowed_environment(inherited: Mapping[str, str], also: Sequence[str]) -> dict[str, str]:
    kept = matching(inherited, (*_ALLOWED, *also))
    # So that `vaultcollab` is found, in whatever virtual environment it lives.
    return {**kept, "PATH": os.pathsep.join(filter(None, (kept.get("PATH"), sysconfig.get_path("scripts"))))}


def find_program(name: str, environment: Mapping[str, str]) -> str | None:
    return shutil.which(os.path.expanduser(name), path=environment["PATH"])
