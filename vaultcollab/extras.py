"""How to add an optional SDK to this very installation, whichever tool has made it."""

import sys
from pathlib import Path


def command_to_add(extra: str) -> str:
    from importlib import metadata, util

    requirements = (line.partition(";") for line in metadata.requires("vaultcollab") or ())
    packages = " ".join(f'"{name.strip()}"' for name, _, marker in requirements if extra in marker)
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"pipx inject vaultcollab {packages}"
    if util.find_spec("pip") is None:
        return f"uv pip install --python {python} {packages}"
    return f"{python} -m pip install {packages}"
