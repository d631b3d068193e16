"""The files that hold the credentials, so that one is known again after it was renamed and edited."""

from typing import NamedTuple

from vaultcollab.journal.database import Table


class SecretFile(NamedTuple):
    path: str  # in the vault, as it may have left the space
    stamp: str = ""
    sketch: frozenset[str] = frozenset()  # of each line, a hash that is too short to stand for it
    lost_at: float | None = None
    in_ledger: bool = True


class SecretFiles(Table):
    def all(self) -> list[SecretFile]:
        return [
            SecretFile(path, stamp, frozenset(sketch.split()), lost_at, bool(in_ledger))
            for path, stamp, sketch, lost_at, in_ledger in self._db.query("SELECT * FROM secret_files")
        ]

    def put(self, file: SecretFile) -> None:
        sketch = " ".join(sorted(file.sketch))
        self._db.put("secret_files", file.path, file.stamp, sketch, file.lost_at, file.in_ledger)

    def remove(self, path: str) -> None:
        self._db.query("DELETE FROM secret_files WHERE path = ?", path)
