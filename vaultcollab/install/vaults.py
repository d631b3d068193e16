"""Finding vaults: those that Obsidian knows, and the vault and the space that a folder lies in."""

import json
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import platformdirs

from vaultcollab.errors import UsageError
from vaultcollab.format.config import model
from vaultcollab.format.encoding import decode
from vaultcollab.store import locations
from vaultcollab.store.vault.files import is_inside
from vaultcollab.words import say

logger = logging.getLogger(__name__)

_MARK = ".obsidian"
_IN_SANDBOXES = (".var/app/md.obsidian.Obsidian/config", "snap/obsidian/current/.config")


class SpaceLocation(NamedTuple):
    """Where a space is, or is to be."""

    vault: Path
    space: str  # within the vault
    language: str
    chosen: Path  # the folder that the person named

    @property
    def root(self) -> Path:
        return self.vault / self.space


def known_vaults(language: str) -> list[Path]:
    """The open ones first, and then the most recently used."""
    folders = [platformdirs.user_config_path(roaming=True)]
    folders += [Path.home() / name for name in _IN_SANDBOXES if sys.platform == "linux"]
    files = [folder / "obsidian" / "obsidian.json" for folder in folders]
    listed = [vault for file in files for vault in _listed_in(file, language)]
    return list(dict.fromkeys(vault for vault in listed if os.path.isdir(vault)))


def _listed_in(file: Path, language: str) -> list[Path]:
    try:
        entries = json.loads(decode(file.read_bytes()).text).get("vaults", {}).values()
        by_use = sorted(entries, key=lambda each: (not each.get("open"), -(each.get("ts") or 0)))
        return [Path(each["path"]) for each in by_use if each.get("path")]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, TypeError, AttributeError) as error:
        logger.warning("%s", say(language, "cli.no_vault_list", file=file, reason=error))
        return []


def locate(
    given: Path, file: Path, state_root: Path, language: str | None, language_if_new: str
) -> SpaceLocation:
    folder = _as_a_folder(given)
    vault = _vault_around(folder, (file, state_root))
    for place in (file, state_root):
        if is_inside(vault, place):
            raise UsageError("config.inside_vault", file=place)
    return site_for(folder, vault, language, language_if_new)


def _as_a_folder(given: Path) -> Path:
    folder = Path(os.path.realpath(locations.expanded(given)))
    if not (folder.is_dir() or (folder.parent.is_dir() and not folder.exists())):
        raise UsageError("not_found.file", file=folder)
    return folder


def is_for(config: model.Config, given: Path) -> bool:
    """Whether that folder is the configuration's vault, or one within it that is no vault of its own."""
    folder = Path(os.path.realpath(locations.expanded(given)))
    return folder == config.vault or _vault_around(folder, ()) == config.vault


def _vault_around(folder: Path, kept_outside: Sequence[Path]) -> Path:
    """The folder itself, unless it lies in a vault. A home that was once opened in Obsidian is none."""
    for vault in (folder, *folder.parents):
        is_hidden = any(part.startswith(".") for part in folder.relative_to(vault).parts)
        if os.path.isdir(vault / _MARK) and not is_hidden:
            return folder if any(is_inside(vault, place) for place in kept_outside) else vault
    return folder


def site_for(folder: Path, vault: Path, language: str | None, language_if_new: str) -> SpaceLocation:
    """A space that the folder is in, or else one beside or above it. A new one goes into the folder."""
    within = [each for each in (folder, *folder.parents) if each != vault and each.is_relative_to(vault)]
    for candidate in within:
        space = candidate.relative_to(vault).as_posix()
        found = model.detect_language(vault, space)
        if found and model.count_targets(candidate, found) > 1:
            return SpaceLocation(vault, space, language or found, folder)
    spaces = ((parent, model.detect_language(parent, None)) for parent in (*within, vault))
    parent, found = next((each for each in spaces if each[1]), (folder, None))
    language = language or found or language_if_new
    return SpaceLocation(
        vault, (parent / model.DEFAULT_SPACE[language]).relative_to(vault).as_posix(), language, folder
    )
