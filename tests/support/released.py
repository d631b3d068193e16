"""The released versions, installed from this project's git history."""

import io
import shutil
import subprocess
import sys
import zipfile

from tests.support.needs import PROJECT

FORMAT_1 = "b9e2fa5"  # format 1 and journal 1
JOURNAL_2 = "831f13b"


def is_in_history(commit):
    if not shutil.which("git"):
        return False
    asked = subprocess.run(
        ["git", "-C", PROJECT, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True
    )
    return asked.returncode == 0


def check_out(commit, folder):
    archive = subprocess.check_output(["git", "-C", PROJECT, "archive", "--format=zip", commit])
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def install(commit, folder):
    """Returns a folder for PYTHONPATH. It needs no network, as it shares this environment's packages."""
    source, target = check_out(commit, folder / "source"), folder / "installed"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", target, source], check=True
    )
    return target
