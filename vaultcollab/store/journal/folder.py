"""Which folder of the state root is a space's. It stays the same when the vault or the space is renamed."""

import itertools
import json
import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from vaultcollab.store import locations
from vaultcollab.store.journal import Journal

JOURNAL_FILE = "journal.sqlite3"
_RECORD = "space.json"
_SAMPLE = 30


class Owner(NamedTuple):
    root: str
    config: str


def owner_for(root: Path, config_file: Path) -> Owner:
    return Owner(os.path.normcase(root), os.path.normcase(config_file))


def _owner_of(folder: Path) -> Owner | None:
    """None for a folder that is new, or that an earlier release made."""
    try:
        return Owner(*json.loads((folder / _RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def find_folder(state_root: Path, root: Path, config_file: Path) -> Path:
    usual, wanted = locations.state_folder(state_root, root), owner_for(root, config_file)
    owner = _owner_of(usual)
    if owner.root == wanted.root if owner else os.path.exists(usual / JOURNAL_FILE):
        return usual
    folders = sorted(state_root.iterdir()) if os.access(state_root, os.R_OK) and state_root.is_dir() else []
    owners = {folder: owner for folder in folders if (owner := _owner_of(folder))}
    for folder, owner in owners.items():
        if owner.root == wanted.root:
            return folder
    for folder, owner in owners.items():
        if owner.config == wanted.config and _has_moved(folder, Path(owner.root), root):
            return folder
    others = (usual.with_name(f"{usual.name}-{number}") for number in itertools.count(2))
    return next(folder for folder in itertools.chain([usual], others) if folder not in owners)


def _has_moved(folder: Path, earlier: Path, root: Path) -> bool:
    """Its notes are gone from there, and are here. Another vault with the same configuration is not it."""
    with closing((journal := Journal(folder / JOURNAL_FILE, writable=False)).database):
        sample = [row.spelling for row in journal.index.newest(_SAMPLE)]
    here, there = (sum(os.path.exists(place / path) for path in sample) for place in (root, earlier))
    return here > len(sample) / 2 > there


def claim_folder(folder: Path, owner: Owner) -> None:
    known = _owner_of(folder)
    if known is None or known.root != owner.root or not os.path.exists(known.config):
        from vaultcollab.store.vault.writes import replace_file

        replace_file(folder / _RECORD, json.dumps(owner).encode())
