"""The files that pass between the phone and the agents. They lie in a folder that no scan reads."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from vaultcollab.errors import UsageError
from vaultcollab.format.names import safe_file_name
from vaultcollab.format.notes.embeds import embeds_in
from vaultcollab.format.patterns import regex
from vaultcollab.format.pictures import is_named_like_a_picture
from vaultcollab.format.text import printable
from vaultcollab.store.context import Context
from vaultcollab.store.vault.files import is_inside
from vaultcollab.store.vault.layout import is_markdown
from vaultcollab.store.vault.writes import create_by_content

MEGABYTE = 1024 * 1024
LARGEST = 100 * MEGABYTE
MOST = 20  # of one note

_CHUNK = 256 * 1024
_NO_NOTE = ".txt"  # after `.md`, so that neither we nor a plugin of Obsidian's take it for a note
_STORED_NAME = regex(r"(.*)-[0-9a-f]{10}((?:\.\w+)?)(?:(?<=\.md)\.txt|(?<=\.markdown)\.txt)?")


def store(ctx: Context, name: str, chunks: Iterable[bytes]) -> str:
    """Returns its path in the space, which is the same for the same name and content."""
    stem, suffix = _name_parts(ctx.credentials.reload().mask(name))
    folder = f"{ctx.layout.files_folder}/{time.strftime('%Y-%m', time.localtime(ctx.clock()))}"
    suffix += _NO_NOTE * is_markdown(suffix)
    stored = create_by_content(
        ctx.file(folder), _within_the_limit(stem, chunks), lambda digest: f"{stem}-{digest[:10]}{suffix}"
    )
    return f"{folder}/{stored}"


def _name_parts(given: str) -> tuple[str, str]:
    """Nothing in them leads to another folder, hides the file, ends a link or calls anybody."""
    name = re.split(r"[/\\]", printable(given))[-1].strip(". ")
    suffix = match[0].lower() if (match := re.search(r"\.[A-Za-z0-9]{1,10}\Z", name)) else ""
    stem = re.sub("[@＠\u200b-\u200f\u202a-\u202e\u2066-\u2069]", "", name[: len(name) - len(suffix)])
    return safe_file_name(stem) or "file", suffix


def _within_the_limit(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        check_size(name, size := size + len(chunk))
        yield chunk


def check_size(name: str, size: int) -> None:
    if size > LARGEST:
        raise UsageError("too_large", what=name, limit=in_megabytes(LARGEST))


def in_megabytes(size: int) -> str:
    return f"{size // MEGABYTE} MB"


def chunks_of(stream: BinaryIO) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK):
        yield chunk


def given_name(path: str) -> str:
    """Without what `store` has added."""
    name = path.rpartition("/")[2]
    return f"{match[1]}{match[2]}" if (match := _STORED_NAME.fullmatch(name)) else name


def embed(path: str) -> str:
    return f"📎 ![[{path}|{given_name(path)}]]"


def with_embeds(text: str, paths: Sequence[str]) -> str:
    embeds = (embed(path) for path in dict.fromkeys(paths) if f"[[{path}|" not in text)
    return "\n\n".join(filter(None, (text.rstrip(), *embeds)))


def files_shown_in(ctx: Context, markdown: str, note: str) -> list[str]:
    """The paths of its attachments, and of the other pictures in the space that it embeds."""
    found = (_path_of(ctx, written, note) for written in embeds_in(markdown)[: 2 * MOST])
    return list(dict.fromkeys(filter(None, found)))[:MOST]


def files_to_open(ctx: Context, markdown: str, note: str) -> list[str]:
    """Their whole paths, for an agent."""
    return [str(ctx.root / path) for path in files_shown_in(ctx, markdown, note)]


def _path_of(ctx: Context, written: str, note: str) -> str:
    """As Obsidian finds it: from the top, beside the note, or by its name alone."""
    inner = written.removeprefix(f"{ctx.config.space}/")
    if not (inner.startswith(f"{ctx.layout.files_folder}/") or is_named_like_a_picture(inner)):
        return ""
    beside = (PurePosixPath(note).parent / inner).as_posix()
    paths = (inner, beside, *ctx.journal.index.ending_in(inner)[:1])
    plain = (path for path in paths if not (Path(path).anchor or ".." in Path(path).parts))
    return next((path for path in plain if _is_a_file_of_the_space(ctx, ctx.root / path)), "")


def _is_a_file_of_the_space(ctx: Context, file: Path) -> bool:
    return os.path.isfile(file) and is_inside(ctx.root.resolve(), file)
