"""The files that pins stand for, and their hashes as they are now."""

import hmac
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from vaultcollab.errors import UsageError
from vaultcollab.format.names import nfc
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.text import printable
from vaultcollab.store import locations
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import read_content
from vaultcollab.store.vault.layout import MAX_DEPTH, is_markdown
from vaultcollab.store.vault.writes import replace_file
from vaultcollab.words import Phrase
from vaultcollab.work.pins.exclusions import is_generated, is_secret_file
from vaultcollab.work.pins.record import SEALED, Pins, Rules

Relocation = Callable[[Path], Path]  # from where a file was pinned to where it is checked

NOT_READ = "not read"  # of a secret file that nobody signs for, only its presence is pinned
_MOST_FILES = 5000
_MOST_BYTES = 1024**3
_MOST_LISTED = 50

_IN_VAULT = "vault:"


def hash_files(ctx: Context, pins: Pins, relocate: Relocation = Path) -> dict[str, str]:
    """By label."""
    found: dict[str, Path] = {}
    secrets: dict[str, Path] = {}
    size = 0
    for label, file in _files_of(ctx, pins, relocate):
        if is_secret_file(ctx, file):
            secrets[label] = file
        elif label not in found:
            found[label] = file
            size += size_of(file)
            require_within_limits(len(found), size)
    hashes = {label: _hash(label, found[label], pins) for label in sorted(found)}
    sealed = {
        label_of(ctx, file_of(ctx, checkout.root) / path)
        for checkout in pins.checkouts
        for path, change in checkout.changes.items()
        if change.is_sealed
    }
    return hashes | {
        label: seal(ctx, _hash(label, file, pins)) if label in sealed else NOT_READ
        for label, file in secrets.items()
    }


def changed_files(ctx: Context, pins: Pins, relocate: Relocation = Path) -> list[str]:
    """`M`, `A` or `D` and the file, for people to read."""
    return differences(ctx, pins.files, hash_files(ctx, pins, relocate))


def differences(ctx: Context, then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    changed = [
        f"{'A' if label not in then else 'D' if label not in now else 'M'} {printable(label)}"
        for label in sorted(now.keys() | then.keys())
        if now.get(label) != then.get(label)
    ]
    more = len(changed) - _MOST_LISTED
    return changed[:_MOST_LISTED] + ([ctx.say("push.more", count=more)] if more > 0 else [])


def size_of(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0


def require_within_limits(count: int, size: int) -> None:
    if count > _MOST_FILES or size > _MOST_BYTES:
        raise UsageError("too_large.review", count=_MOST_FILES)


def hash_of_note(data: bytes, pinned: str | None) -> str:
    """A note is pinned by what it says, so that a receipt does not void its review."""
    note = parse_note(data)
    return pinned if pinned == note.hash_without_remarks else note.content_hash


def _files_of(ctx: Context, pins: Pins, relocate: Relocation) -> Iterator[tuple[str, Path]]:
    for root in (file_of(ctx, label) for label in pins.roots):
        top = relocate(root)
        for file in _Walk(ctx, pins, top).files():
            yield label_of(ctx, root / file.relative_to(top)), file
    for checkout in (each for each in pins.checkouts if each.is_whole):
        for pinned in (file_of(ctx, checkout.root) / path for path in checkout.changes):
            if (file := relocate(pinned)).is_file() or file.is_symlink():
                yield label_of(ctx, pinned), file


class _Walk:
    def __init__(self, ctx: Context, pins: Pins, top: Path) -> None:
        self._ctx = ctx
        self._pins = pins
        self._top = top
        self._entered = [Path(os.path.realpath(top))]

    def files(self) -> Iterator[Path]:
        """Links too."""
        top = self._top
        if top.is_file() or (top.is_symlink() and self._pins.rules is Rules.CURRENT):
            yield top
        if top.is_dir():
            yield from self._below(top, 0)

    def _below(self, folder: Path, depth: int) -> Iterator[Path]:
        if depth > MAX_DEPTH:
            raise UsageError("too_large", what=folder, limit=Phrase("error.folders_deep", count=MAX_DEPTH))
        for file in sorted(folder.iterdir()):
            if file.name in self._pins.own or is_generated(self._ctx, file, self._pins.rules):
                continue
            if file.is_file() or file.is_symlink():
                yield file
            if file.is_dir() and (not file.is_symlink() or self._follows(file)):
                yield from self._below(file, depth + 1)

    def _follows(self, link: Path) -> bool:
        """Not to files that it meets anyway, and not in a circle."""
        target = Path(os.path.realpath(link))
        is_known = any(target.is_relative_to(each) for each in self._entered)
        if self._pins.rules is Rules.FIRST or is_known or self._entered[0].is_relative_to(target):
            return False
        self._entered.append(target)
        return True


def _hash(label: str, file: Path, pins: Pins) -> str:
    if not file.is_file():
        return locations.short_hash(f"link to {os.readlink(file)}", 64)
    content = read_content(file, keep=is_a_note(label))
    digest = content.sha256 if content.data is None else hash_of_note(content.data, pins.files.get(label))
    if file.is_symlink() and pins.rules is Rules.CURRENT:
        return locations.short_hash(f"link to {os.readlink(file)}\n{digest}", 64)
    return digest


def label_of(ctx: Context, file: Path) -> str:
    if file.is_relative_to(ctx.config.vault):
        return _IN_VAULT + nfc(file.relative_to(ctx.config.vault).as_posix())
    return file.as_posix()


def file_of(ctx: Context, label: str) -> Path:
    return ctx.config.vault / label.removeprefix(_IN_VAULT) if label.startswith(_IN_VAULT) else Path(label)


def is_a_note(label: str) -> bool:
    return label.startswith(_IN_VAULT) and is_markdown(label)


def seal(ctx: Context, digest: str) -> str:
    """Empty for a file that is not there."""
    return digest and SEALED + hmac.new(_key(ctx), digest.encode(), "sha256").hexdigest()


def _key(ctx: Context) -> bytes:
    """It never leaves this machine. If it is lost, secret files have to be signed for again."""
    file = ctx.state / "sealing.key"
    if not file.exists():
        with ctx.writing():
            if not file.exists():
                replace_file(file, os.urandom(32), durable=True)
    return file.read_bytes()
