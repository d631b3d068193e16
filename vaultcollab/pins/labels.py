"""How pins name a file. One in the vault is named from there, as the vault's place differs by machine."""

from pathlib import Path

from vaultcollab.format.names import nfc
from vaultcollab.store.context import Context
from vaultcollab.store.vault.layout import is_markdown

_IN_VAULT = "vault:"


def label_of(ctx: Context, file: Path) -> str:
    if file.is_relative_to(ctx.config.vault):
        return _IN_VAULT + nfc(file.relative_to(ctx.config.vault).as_posix())
    return file.as_posix()


def file_of(ctx: Context, label: str) -> Path:
    return ctx.config.vault / label.removeprefix(_IN_VAULT) if label.startswith(_IN_VAULT) else Path(label)


def is_a_note(label: str) -> bool:
    return label.startswith(_IN_VAULT) and is_markdown(label)
