"""For `demo`: a small project with one commit."""

import logging
from pathlib import Path

from vaultcollab.errors import VaultcollabError
from vaultcollab.work.pins.git import Worktree

logger = logging.getLogger(__name__)


def make_sample_project(folder: Path) -> None:
    """Without git it is a plain folder, in which tasks are done in place."""
    folder.mkdir()
    (folder / "books.py").write_bytes(b"ENTRIES = []\n")
    git, author = Worktree(folder), ("-c", "user.name=demo", "-c", "user.email=demo@localhost")
    try:
        git.line("init", "--quiet", "--template=", "--initial-branch=main")
        git.output("add", "--force", "books.py")
        git.output(*author, "commit", "--quiet", "--no-gpg-sign", "--message=Begin")
    except VaultcollabError as error:
        logger.warning("%s", error)
