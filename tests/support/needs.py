"""Programs and data that some tests need. Absent, a test is skipped; in CI it fails."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from vaultcollab.agents.hosts import HOSTS

PROJECT = Path(__file__).parents[2]
WINDOWS = sys.platform == "win32"
UNDER_WINE = WINDOWS and "WINEPREFIX" in os.environ

posix_only = pytest.mark.skipif(WINDOWS, reason="tests a POSIX feature")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="tests a feature of Linux")
symlinks = pytest.mark.skipif(UNDER_WINE, reason="Wine cannot create symbolic links")


def scaled(size):
    """Under Wine every file operation is a round trip to its server, so bulk is left to the native run."""
    return max(size // 12, 2) if UNDER_WINE else size


def absent(what):
    if UNDER_WINE:
        pytest.skip(f"Wine cannot supervise a Linux program, and {what} is one or needs one")
    if os.environ.get("VAULTCOLLAB_TESTS_NEED_ALL"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is not installed")


def program(name):
    return shutil.which(name) or absent(name)


def node_program(name):
    modules = os.environ.get("VAULTCOLLAB_TEST_NODE_MODULES", "")
    return (modules and shutil.which(name, path=Path(modules, ".bin"))) or absent(name)


@cache
def path_without_hosts(path, scratch):
    """A folder that holds an agent host gives way to one with links to all its other programs."""
    folders = path.split(os.pathsep)
    for position, folder in enumerate(folders):
        if any(shutil.which(name, path=folder) for name in HOSTS):
            (others := scratch / f"programs-{position}").mkdir(exist_ok=True)
            for file in Path(folder).iterdir() if not WINDOWS else ():
                if file.stem not in HOSTS:
                    (others / file.name).symlink_to(file)
            folders[position] = str(others)
    return os.pathsep.join(folders)


def corpora():
    """Real vaults, which are not part of the project: a folder that holds one folder for each."""
    folder = Path(os.environ.get("VAULTCOLLAB_TEST_VAULTS") or PROJECT.parent / "shared" / "corpora")
    if not folder.is_dir():
        pytest.skip("VAULTCOLLAB_TEST_VAULTS does not name a folder of real vaults")
    return sorted(path for path in folder.iterdir() if path.is_dir())
