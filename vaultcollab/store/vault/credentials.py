"""The values in the credentials note, held in memory only, so that they can be masked elsewhere."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Protocol

from vaultcollab.format.config.model import VARIABLE, Channel, Target
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.secrets import mask, mask_values, secret_values
from vaultcollab.store import locations
from vaultcollab.store.vault.files import is_inside, read_content, stamp_of
from vaultcollab.store.vault.layout import Layout

WITHHELD = "…"
_HOST = r"(?:[a-z0-9-]+\.)+(?:com|net|org|io|cn|dev|local)"
_LONG_WORD = r"(?<![\w.-])[\w-]{12,}+(?![.=]\w)"  # not a host, nor a parameter's name
_NO_MARKUP = str.maketrans("", "", "*_`~\\")


class Memory(Protocol):
    def paths(self) -> list[str]:
        """Those in the vault to which the note is known to have gone."""

    def value_sketches(self) -> set[str]: ...


def sketch(text: str) -> str:
    """A hash that is too short to stand for it."""
    return locations.short_hash(text, 6)


def channel_secrets(
    channels: Iterable[Channel], environment: Mapping[str, str], *, shortest: int = 8
) -> set[str]:
    """Each token and pair of topics, however plain, and whatever else in an address looks like a key.

    A topic that was chosen by hand may be so short that masking it everywhere would garble other words.
    """

    def expanded(value: str) -> str:
        return VARIABLE.sub(lambda match: environment.get(match[1], "").strip(), value)

    found: set[str] = set()
    for channel in channels:
        found.add(expanded(channel.token).rpartition(":")[2])  # before a colon stands the bot's id
        if channel.replies:
            found.update((expanded(channel.person), expanded(channel.replies)))
        words = re.findall(_LONG_WORD, expanded(channel.address))
        found.update(word for word in words if re.search(r"\d", word) and not word.isdecimal())
    return {secret for secret in found if len(secret) >= shortest}


class Credentials:
    def __init__(
        self, vault: Path, root: Path, layout: Layout, memory: Memory, others: Iterable[str]
    ) -> None:
        """`others` are secrets that are known from elsewhere."""
        self._memory = memory
        self._vault = vault
        self._layout = layout
        self._folder = (root / layout.path(Target.CREDENTIALS)).parent
        self._stamps: dict[Path, str | None] = {}
        self._values_in: dict[Path, set[str]] = {}
        self._values: frozenset[str] = frozenset(others)
        self._sketches: set[str] = set()
        self._former: set[str] = set()  # the sketches of values that have left the note
        self._plain_values: list[str] = []
        self._known = False

    def reload(self) -> "Credentials":
        """A value that has left the note stays masked for as long as its sketch is remembered."""
        try:
            names = os.listdir(self._folder) if self._folder.is_dir() else []
            files = [self._folder / name for name in names if self._layout.is_secret(name)]
            files += (self._vault / path for path in self._memory.paths())
            for file in set(files):
                stamp = stamp_of(file)
                if stamp != self._stamps.get(file) and file.is_file() and is_inside(self._vault, file):
                    note = parse_note(read_content(file).data or b"")
                    self._values_in[file] = secret_values(note.content)
                    self._values |= self._values_in[file]
                    self._plain_values = [value.translate(_NO_MARKUP) for value in self._values]
                    self._stamps[file] = stamp
            self._sketches = {sketch(value) for file in files for value in self._values_in.get(file, ())}
            self._former = self._memory.value_sketches() - self._sketches
            self._known = True
        except OSError:
            self._known = False  # the scan reports the note as unreadable
        return self

    def sketches(self) -> set[str] | None:
        """Of the values that are in the note now. None while it cannot be read."""
        return self._sketches if self._known else None

    def may_be_in(self, text: str) -> bool:
        """Even if markup has been read out of it."""
        plain = text.translate(_NO_MARKUP)
        return any(value in plain for value in self._plain_values)

    def is_in_bytes(self, data: bytes) -> bool:
        """Only what could not be there by chance, as a word, a host or a link could."""
        keys = (value for value in self._values if re.search(r"\d", value) and not re.search(_HOST, value))
        return any(key.encode(encoding) in data for key in keys for encoding in ("utf-8", "utf-16-le"))

    def mask(self, text: str, *, is_code: bool = False) -> str:
        return mask(text, self._values_for(text), is_code=is_code)

    def without_values(self, text: str) -> str:
        """Much quicker than `mask`, as it looks only for what is in the note."""
        return mask_values(text, self._values)

    def mask_for_a_note(self, text: str) -> str:
        """A server's name may stay in the vault, where the credentials note has it anyway."""
        return mask(text, (value for value in self._values_for(text) if not re.fullmatch(_HOST, value)))

    def _values_for(self, text: str) -> frozenset[str]:
        candidates = secret_values(text) if self._former else ()
        return self._values.union(value for value in candidates if sketch(value) in self._former)

    def mask_excerpt(self, text: str, *, is_code: bool = False) -> str:
        """While the credentials cannot be read, nobody knows what to mask."""
        return self.mask(text, is_code=is_code) if self._known or not text else WITHHELD
