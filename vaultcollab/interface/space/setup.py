"""The verbs of setting up, most of which need no space yet."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.interface.space.base import AnyPath, OpenSpace, verb
from vaultcollab.scan.scanner import Progress, refresh
from vaultcollab.store import locations
from vaultcollab.words import LANGUAGES, system_language

if TYPE_CHECKING:
    from vaultcollab.install.account import Account
    from vaultcollab.install.init import Initialised
    from vaultcollab.install.manual import Page
    from vaultcollab.install.moved_vault import Moved
    from vaultcollab.install.obsidian import Snippet
    from vaultcollab.install.vaults import SpaceLocation


class SetupVerbs(OpenSpace):
    @staticmethod
    def known_vaults(language: str) -> list[Path]:
        """Obsidian's: the open ones first, and then the most recently used."""
        from vaultcollab.install.vaults import known_vaults

        return known_vaults(language)

    @staticmethod
    def locate(
        folder: AnyPath,
        config_path: AnyPath | None = None,
        *,
        language_if_new: str,
        state_dir: AnyPath | None = None,
    ) -> SpaceLocation:
        """The space that `init` would adopt or create. One that is there keeps its own language."""
        from vaultcollab.install.vaults import locate

        places = locations.config_file(config_path), locations.state_root(state_dir)
        return locate(Path(folder), *places, None, language_if_new)

    @staticmethod
    def agents_at(location: SpaceLocation) -> list[str]:
        """Those that `init` would find there."""
        from vaultcollab.install.init import agents_found, checked_names

        return list(checked_names(agents_found(location)))

    @staticmethod
    def agent_names(typed: Sequence[str] = ()) -> list[str]:
        """As `init` would take them: each once, and the default ones if there is none."""
        from vaultcollab.install.init import names_or_default

        return list(names_or_default(typed))

    @staticmethod
    def init(
        vault: AnyPath,
        config_path: AnyPath | None = None,
        *,
        language: str | None = None,
        agents: tuple[str, ...] | list[str] = (),
        state_dir: AnyPath | None = None,
    ) -> Initialised:
        """Write the configuration, adopt what exists, and create what is missing."""
        from vaultcollab.install.init import init

        try:
            return init(
                Path(vault),
                locations.config_file(config_path),
                locations.state_root(state_dir),
                language,
                agents,
            )
        except (VaultcollabError, OSError) as error:
            raise explain(error, language if language in LANGUAGES else system_language())  # noqa: B904

    @verb
    def account(self, *, progress: Progress | None = None) -> Account:
        """How the notes and cards that are there have been understood."""
        from vaultcollab.install.account import account

        refresh(self._ctx, progress=progress)
        return account(self._ctx)

    @staticmethod
    def equivalent_commands(
        language: str, *, existing: OpenSpace | None, places: Sequence[str], route: Sequence[str]
    ) -> list[str]:
        """That do what `setup` does. `places` are flags for every command, and `route` those for `pair`."""
        from vaultcollab.install.equivalent_commands import equivalent_commands

        return equivalent_commands(language, existing._ctx.config if existing else None, places, route)

    @staticmethod
    def manual(language: str) -> list[Page]:
        from vaultcollab.install.manual import pages

        return pages(language)

    @staticmethod
    def manual_page(name: str, language: str) -> Page:
        """By its name or its title."""
        from vaultcollab.install.manual import page_named

        return page_named(name, language)

    @property
    def location(self) -> SpaceLocation:
        from vaultcollab.install.vaults import SpaceLocation

        return SpaceLocation(
            self.vault, self.root.relative_to(self.vault).as_posix(), self.language, self.vault
        )

    def is_in(self, vault: AnyPath) -> bool:
        """Whether that is its vault, or a folder of it."""
        from vaultcollab.install.vaults import is_for

        return is_for(self._ctx.config, Path(vault))

    @verb
    def follow_vault(self, folder: AnyPath) -> Moved:
        """After a move or a new name. `folder` is the vault or the space, where it is now."""
        from vaultcollab.install.moved_vault import follow_vault

        return self._reconfigured(follow_vault(self._ctx, Path(folder)))

    @verb
    def snippet(self, *, remove: bool = False) -> Snippet:
        """Give Obsidian a CSS snippet that hides the markers in the notes that we write."""
        from vaultcollab.install.obsidian import install_snippet

        return install_snippet(self._ctx, remove=remove)
