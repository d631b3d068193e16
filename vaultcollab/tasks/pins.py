"""Pins: the SHA-256 of each file under review, as they stand in the review's card."""

import fnmatch
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.mail.read import load_note
from vaultcollab.notes.names import nfc
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.text import printable
from vaultcollab.tasks.catalog import Task
from vaultcollab.vault.files import read_content
from vaultcollab.vault.layout import MAX_DEPTH, is_ignored, is_markdown
from vaultcollab.words import Phrase

MOST_FILES = 5000
_MOST_BYTES = 1024**3
_MOST_LISTED = 50
_IN_VAULT = "vault:"  # so that the pin holds on a machine where the vault lies elsewhere
_FENCE = "```json pins"
_NOT_REVIEWED = frozenset(
    {".git", ".hg", ".svn", ".obsidian", ".venv", "node_modules", ".DS_Store"}
    | {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
)
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.kdbx"),
    *("credentials", "credentials.json", "secrets.json", "secrets.y*ml", "secrets.toml"),
)


class Pins(NamedTuple):
    checks: list[str]
    roots: list[str]
    files: dict[str, str]

    def block(self) -> str:
        text = json.dumps(self._asdict(), ensure_ascii=False, indent=1)
        return f"{_FENCE}\n{text if printable(text) == text else json.dumps(self._asdict(), indent=1)}\n```"

    def digest(self) -> str:
        return locations.short_hash(json.dumps(self), 64)


def is_secret_file(ctx: Context, file: Path) -> bool:
    real = Path(os.path.realpath(file))
    names = {
        name for name in (file.name.lower(), real.name.lower()) if not name.endswith((".example", ".sample"))
    }
    in_vault = (
        real.is_relative_to(ctx.config.vault) and is_markdown(real.name) and ctx.layout.is_secret(real.name)
    )
    by_name = any(fnmatch.fnmatchcase(name, pattern) for name in names for pattern in _SECRET_FILES)
    return in_vault or by_name or real == Path(os.path.realpath(ctx.config.file))


def pin(
    ctx: Context, given: Sequence[str | os.PathLike[str]], checks: list[str], review: str
) -> tuple[Pins, list[str]]:
    """The pins, and the secret files that were left out of a folder."""
    roots = []
    for name in given:
        file = locations.expanded(name).absolute()
        if not file.is_file() and not file.is_dir():
            raise UsageError("not_found.file", file=name)
        if file.is_file() and is_secret_file(ctx, file):
            raise RefusedError("secret_file", file=name)
        roots.append(_label(ctx, Path(os.path.realpath(file))))
    files, left_out = _hash_all(ctx, roots, review, {})
    if len(files) == len(left_out):
        raise UsageError("empty", what="FILE")
    return Pins(checks, list(dict.fromkeys(roots)), files), left_out


def read_pins(ctx: Context, task: Task) -> Pins:
    block = load_note(ctx, task.card).body.rpartition(f"\n{_FENCE}\n")[2].partition("\n```")[0]
    try:
        pins = Pins(**json.loads(block))
        valid = all(isinstance(text, str) for text in (*pins.checks, *pins.roots, *pins.files.values()))
    except (ValueError, TypeError, AttributeError, RecursionError):
        valid = False
    if not valid or not pins.roots or any("\0" in root for root in pins.roots):
        raise RefusedError("no_pins", id=task.id)
    return pins


def changes_since_request(ctx: Context, task: Task, pins: Pins) -> list[str]:
    """`M`, `A` or `D` and the file, for people to read."""
    now, _ = _hash_all(ctx, pins.roots, task.id, pins.files)
    changed = [
        f"{'A' if label not in pins.files else 'D' if label not in now else 'M'} {printable(label)}"
        for label in sorted(now.keys() | pins.files.keys())
        if now.get(label) != pins.files.get(label)
    ]
    more = len(changed) - _MOST_LISTED
    return changed[:_MOST_LISTED] + ([ctx.say("push.more", count=more)] if more > 0 else [])


def _label(ctx: Context, file: Path) -> str:
    if file.is_relative_to(ctx.config.vault):
        return _IN_VAULT + nfc(file.relative_to(ctx.config.vault).as_posix())
    return file.as_posix()


def _hash_all(
    ctx: Context, roots: Sequence[str], review: str, pinned: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    found: dict[str, Path] = {}
    left_out = []
    size = 0
    for root in roots:
        top = ctx.config.vault / root.removeprefix(_IN_VAULT) if root.startswith(_IN_VAULT) else Path(root)
        for file in _files_at(ctx, top, review):
            if is_secret_file(ctx, file):
                left_out.append(_label(ctx, file))
                continue
            found[_label(ctx, file)] = file
            size += file.stat().st_size if file.is_file() else 0
            if len(found) > MOST_FILES or size > _MOST_BYTES:
                raise UsageError("too_large", what="FILE", limit=f"{MOST_FILES} / 1 GiB")
    hashes = {label: _hash(ctx, found[label], pinned.get(label)) for label in sorted(found)}
    # Of a secret file only its presence is pinned: the hash of a short secret can be reversed.
    return hashes | dict.fromkeys(left_out, "not read"), [printable(label) for label in left_out]


def _files_at(ctx: Context, top: Path, review: str) -> Iterator[Path]:
    if top.is_dir():
        yield from _walk(ctx, top, review)
    elif top.is_file():
        yield top


def _walk(ctx: Context, folder: Path, review: str, depth: int = 0) -> Iterator[Path]:
    if depth > MAX_DEPTH:
        raise UsageError("too_large", what=folder, limit=Phrase("error.folders_deep", count=MAX_DEPTH))
    for file in sorted(folder.iterdir()):
        if file.name in _NOT_REVIEWED or file.name == review or _is_generated(ctx, file):
            continue
        if file.is_dir() and not file.is_symlink():
            yield from _walk(ctx, file, review, depth + 1)
        elif file.is_file() or file.is_symlink():
            yield file


def _is_generated(ctx: Context, file: Path) -> bool:
    """What vaultcollab, editors and sync tools write by themselves must not void a review."""
    layout = ctx.layout
    if not file.is_relative_to(ctx.root):
        return bool(re.fullmatch(r"watchdog\.log(\.\d+)?", file.name)) and file.parent == ctx.log_file.parent
    path = file.relative_to(ctx.root).as_posix()
    return is_ignored(file.name) or path in (layout.ledger_folder, layout.status_note, layout.active_tasks)


def _hash(ctx: Context, file: Path, pinned: str | None) -> str:
    if not file.is_file():
        return locations.short_hash(f"link to {os.readlink(file)}", 64)
    # A note is pinned by what it says, so that a receipt does not void its review.
    content = read_content(file, keep=file.is_relative_to(ctx.config.vault) and is_markdown(file.name))
    if content.data is None:
        return content.sha256
    note = parse_note(content.data)
    return pinned if pinned == note.hash_without_remarks else note.content_hash
