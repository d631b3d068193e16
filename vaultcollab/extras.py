"""How to add an optional SDK to this very installation, whichever tool has made it."""

import sys
from pathlib import Path

from vaultcollab.format.shells import command_line


def command_to_add(extra: str) -> str:
    from importlib import metadata, util

    requirements = (line.partition(";") for line in metadata.requires("vaultcollab") or ())
    packages = [name.strip() for name, _, marker in requirements if extra in marker]
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return command_line(["pipx", "inject", "vaultcollab", *packages])
    if util.find_spec("pip") is None:
        return command_line(["uv", "pip", "install", "--python", sys.executable, *packages])
    return command_line([sys.executable, "-m", "pip", "install", *packages])
