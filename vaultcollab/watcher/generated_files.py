"""Writing the files that only the primary machine generates."""

from vaultcollab.store.context import Context
from vaultcollab.store.vault.writes import replace_file


def may_generate(ctx: Context) -> bool:
    return ctx.config.primary and ctx.writable and ctx.root.is_dir() and not ctx.is_vault_missing


def write_generated(ctx: Context, path: str, text: str) -> None:
    file = ctx.file(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, text.encode())
