"""What a review never shows: secrets, and what programs write by themselves."""

import fnmatch
import os
import re
from pathlib import Path

from vaultcollab.store.context import Context
from vaultcollab.store.vault.layout import is_ignored, is_markdown
from vaultcollab.work.pins.record import Rules

WORKTREES = ".vaultcollab"  # the folder in a project that holds those of its tasks
GENERATED = frozenset(
    {
        ".venv",
        "node_modules",
        ".DS_Store",
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        WORKTREES,
    }
)
NOT_REVIEWED = GENERATED | {".git", ".hg", ".svn", ".obsidian"}
_HIDDEN_DRAFTS = ("._", ".#", ".~", ".syncthing.", ".goutputstream-", ".fuse_hidden", ".nfs")
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.kdbx"),
    *("credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml"),
)


def is_secret_file(ctx: Context, file: Path) -> bool:
    spellings = (file.name.lower(), Path(os.path.realpath(file)).name.lower())
    names = {name for name in spellings if not name.endswith((".example", ".sample"))}
    by_name = any(fnmatch.fnmatchcase(name, pattern) for name in names for pattern in _SECRET_FILES)
    return by_name or is_our_secret(ctx, file)


def is_our_secret(ctx: Context, file: Path) -> bool:
    """The credentials note or the configuration, which are never harmless."""
    real = Path(os.path.realpath(file))
    in_vault = (
        real.is_relative_to(ctx.config.vault) and is_markdown(real.name) and ctx.layout.is_secret(real.name)
    )
    return in_vault or real == Path(os.path.realpath(ctx.config.file))


def is_generated(ctx: Context, file: Path, rules: Rules) -> bool:
    """Of an entry in a pinned folder. Tools, editors and vaultcollab itself must not void a review."""
    if file.name in NOT_REVIEWED:
        return True
    if not file.is_relative_to(ctx.root):
        return _is_our_log(ctx, file)
    layout, path = ctx.layout, file.relative_to(ctx.root).as_posix()
    if path in (
        layout.ledger_folder,
        layout.pages_folder,
        layout.status_note,
        layout.base,
        layout.active_tasks,
    ):
        return True
    if rules is Rules.FIRST:
        return is_ignored(file.name)
    is_a_draft = file.name.startswith(_HIDDEN_DRAFTS) or is_ignored(file.name.removeprefix("."))
    return is_a_draft or path in (layout.state_file, layout.scan_trigger)


def changes_with_the_mail(ctx: Context, file: Path) -> bool:
    """If the repository holds the vault, these differ from HEAD all the time, and are nobody's work."""
    places = (ctx.root, ctx.config.vault / ".obsidian")
    return any(map(file.is_relative_to, places)) or _is_our_log(ctx, file)


def _is_our_log(ctx: Context, file: Path) -> bool:
    return file.parent == ctx.log_file.parent and bool(re.fullmatch(r"watchdog\.log(\.\d+)?", file.name))
