"""Pointing the configuration at a vault or a space that was moved or renamed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaultcollab.errors import UsageError
from vaultcollab.install.vaults import locate, site_for
from vaultcollab.store.config_file import edit_config, spelt_key
from vaultcollab.store.context import Context


@dataclass(frozen=True)
class Moved:
    vault: str
    space: str


def follow_vault(ctx: Context, folder: Path) -> Moved:
    """Only to a space that is there, so that a slip cannot begin an empty one."""
    config = ctx.config
    site = locate(folder, config.file, ctx.state_root, config.language, config.language)
    if (site.vault / config.space).is_dir():
        site = site._replace(space=config.space)
    if not site.root.is_dir() and site.chosen.is_relative_to(config.vault):
        # A vault that Obsidian never opened bears no mark, so only the configuration knows its top.
        site = site_for(site.chosen, config.vault, config.language, config.language)
    if not site.root.is_dir():
        raise UsageError("not_found.space", folder=site.chosen, space=config.space)

    def point_there(document: dict[str, Any]) -> None:
        document[spelt_key(document, "vault")] = str(site.vault)
        if site.space != config.space:
            document[spelt_key(document, "space")] = site.space

    edit_config(config.file, point_there)
    return Moved(str(site.vault), str(site.root))
