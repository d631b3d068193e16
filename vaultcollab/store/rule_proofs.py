"""The hashes of the rules that the person is known to have given. No note could prove that.

They are a file of their own, since nothing could bring them back if they were lost with the journal.
"""

from collections.abc import Collection
from pathlib import Path

from vaultcollab.store.vault.writes import replace_file

_FILE = "rules-of-the-person.txt"


def read_proofs(state: Path) -> set[str]:
    try:
        return set((state / _FILE).read_text("ascii", "replace").split())
    except (FileNotFoundError, NotADirectoryError, PermissionError):  # a sandbox may hide the folder
        return set()


def write_proofs(state: Path, hashes: Collection[str]) -> None:
    """Call while writing."""
    replace_file(state / _FILE, "\n".join(sorted(hashes)).encode("ascii"), durable=True)
