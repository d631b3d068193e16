"""Keeping the files that `connect` writes out of commits and reviews: they hold paths of this machine.

Each gets two lines in the repository's `info/exclude`: a comment with its hash, and a pattern. Git ignores
no file that it tracks, so reviews go by the hash, and take such a file only once somebody else changes it.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterable
from pathlib import Path

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.format.patterns import regex
from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.work.pins.git import Worktree

logger = logging.getLogger(__name__)

_COMMENT = "# Written by `vaultcollab connect`: "
_ENTRY = regex(rf"(?m)^{_COMMENT}(\w+)\r?\n/(.+?)\r?$\n?")


def keep_out_of_git(ctx: Context, project: Path, files: Iterable[Path]) -> None:
    """After connecting or disconnecting. Of those files, git ignores the ones that still name us."""
    if (worktree := Worktree.around(project)) is None:
        return
    try:
        _list_anew(worktree, [Path(os.path.realpath(file)) for file in files])
    except (VaultcollabError, OSError) as error:  # the host is connected all the same
        logger.warning("%s", ctx.say("gate.not_ignored", why=explain(error, ctx.config.language)))


def written_by_connect(worktree: Worktree) -> set[Path]:
    """Those that nobody has changed since."""
    entries = _ENTRY.findall(_text_of(worktree.path("info/exclude")))
    files = ((worktree.root / re.sub(r"\\(.)", r"\1", pattern), digest) for digest, pattern in entries)
    return {file for file, digest in files if file.is_file() and _hash(file) == digest}


def _list_anew(worktree: Worktree, files: list[Path]) -> None:
    patterns = {
        re.sub(r"[][*?\\]", r"\\\g<0>", file.relative_to(worktree.root).as_posix()): file
        for file in files
        if file.is_relative_to(worktree.root)
    }
    exclude = worktree.path("info/exclude")
    before = _text_of(exclude)
    others = [root for root in worktree.all_roots if root != worktree.root]  # which share that list
    unused = {
        pattern
        for pattern, file in patterns.items()
        if not any(_names_us(root / file.relative_to(worktree.root)) for root in others)
    }
    text = _ENTRY.sub(lambda entry: "" if entry[2] in unused else entry[0], before)
    for pattern, file in sorted(patterns.items()):
        if _names_us(file) and (entry := f"{_COMMENT}{_hash(file)}\n/{pattern}\n") not in text:
            text += entry if text.endswith("\n") or not text else f"\n{entry}"
    if text != before:
        exclude.parent.mkdir(exist_ok=True)
        replace_file(Path(os.path.realpath(exclude)), text.encode(errors="surrogateescape"))


def _names_us(file: Path) -> bool:
    return file.is_file() and b"vaultcollab" in file.read_bytes()


def _text_of(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else ""


def _hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16]
