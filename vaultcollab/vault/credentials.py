"""The values in the credentials note, held in memory only, so that they can be masked elsewhere."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from vaultcollab.config.model import Target
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.secrets import mask, secret_values
from vaultcollab.vault.files import is_inside, read_content, stamp_of
from vaultcollab.vault.layout import Layout

WITHHELD = "…"
_NO_MARKUP = str.maketrans("", "", "*_`~\\")


class Credentials:
    def __init__(self, vault: Path, root: Path, layout: Layout, renamed: Callable[[], Iterable[str]]) -> None:
        """`renamed` gives the paths in the vault to which the note is known to have gone."""
        self._renamed = renamed
        self._vault = vault
        self._layout = layout
        self._folder = (root / layout.path(Target.CREDENTIALS)).parent
        self._stamps: dict[Path, str | None] = {}
        self._values: frozenset[str] = frozenset()
        self._plain_values: list[str] = []
        self._known = False

    def reload(self) -> "Credentials":
        """Values that have left the note stay masked for as long as the process lives."""
        try:
            names = os.listdir(self._folder) if self._folder.is_dir() else []
            files = [self._folder / name for name in names if self._layout.is_secret(name)]
            for file in {*files, *(self._vault / path for path in self._renamed())}:
                stamp = stamp_of(file)
                if stamp != self._stamps.get(file) and file.is_file() and is_inside(self._vault, file):
                    note = parse_note(read_content(file).data or b"")
                    self._values |= secret_values(note.content)
                    self._plain_values = [value.translate(_NO_MARKUP) for value in self._values]
                    self._stamps[file] = stamp
            self._known = True
        except OSError:
            self._known = False  # the scan reports the note as unreadable
        return self

    def may_be_in(self, text: str) -> bool:
        """Even if markup has been read out of it."""
        plain = text.translate(_NO_MARKUP)
        return any(value in plain for value in self._plain_values)

    def mask(self, text: str) -> str:
        return mask(text, self._values)

    def mask_excerpt(self, text: str) -> str:
        """While the credentials cannot be read, nobody knows what to mask."""
        return self.mask(text) if self._known or not text else WITHHELD
