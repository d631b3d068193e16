"""The files that hold the credentials, so that one is known again after it was renamed and edited."""

from collections.abc import Set
from typing import NamedTuple

from vaultcollab.store.journal.database import Table

_REMEMBERED_FOR = 30 * 86400  # a password that was replaced may work for a while yet


class SecretFile(NamedTuple):
    path: str  # in the vault, as it may have left the space
    stamp: str = ""
    sketch: frozenset[str] = frozenset()  # of each line, a hash that is too short to stand for it
    lost_at: float | None = None


class SecretFiles(Table):
    def all(self) -> list[SecretFile]:
        return self._db.rows(SecretFile, "SELECT * FROM secret_files")

    def paths(self) -> list[str]:
        return [file.path for file in self.all() if not file.lost_at]

    def put(self, file: SecretFile) -> None:
        self._db.put("secret_files", file)

    def remove(self, path: str) -> None:
        self._db.query("DELETE FROM secret_files WHERE path = ?", path)

    def value_sketches(self) -> set[str]:
        """Of the values that are in the credentials, or lately were."""
        return set(self._db.column("SELECT sketch FROM secret_values"))

    def remember_values(self, present: Set[str], now: float) -> None:
        known = dict(self._db.query("SELECT sketch, left_at FROM secret_values"))
        for sketch in present - {sketch for sketch, left_at in known.items() if left_at is None}:
            self._db.put("secret_values", sketch=sketch, left_at=None)
        for sketch in known.keys() - present:
            if known[sketch] is None:
                self._db.put("secret_values", sketch=sketch, left_at=now)
            elif now - known[sketch] > _REMEMBERED_FOR:
                self._db.query("DELETE FROM secret_values WHERE sketch = ?", sketch)
