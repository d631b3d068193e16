"""Making a file fit to leave the machine: within its service's limit, and with no secret in it."""

import codecs
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultcollab.agents.attaching import is_never_sent
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.encoding import decode
from vaultcollab.format.pictures import picture_suffix
from vaultcollab.mail.attachments import MEGABYTE, chunks_of, in_megabytes
from vaultcollab.phone.transport.messages import Upload
from vaultcollab.store.context import Context
from vaultcollab.store.journal.event_details import Attached
from vaultcollab.store.vault.credentials import Credentials
from vaultcollab.store.vault.files import is_inside

LARGEST_TEXT = 2 * MEGABYTE  # it is masked as a whole, since a secret's label may stand far above it
_OPENING = 8192
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_OVERLAP = 1024


@contextmanager
def as_an_upload(ctx: Context, attached: Attached, text: str, largest: int) -> Iterator[Upload]:
    """`text` is its content if it has no file. It raises an error that says why it cannot go."""
    credentials = ctx.credentials.reload()
    name = credentials.mask(attached.name)
    if not attached.file:
        with _temporary(
            ctx, name, codecs.BOM_UTF8 + text.encode()
        ) as upload:  # without, a phone may guess GBK
            yield upload
        return
    file = ctx.root / attached.file
    if not is_inside(ctx.root.resolve(), file) or is_never_sent(ctx, file) or credentials.sketches() is None:
        raise RefusedError("not_sendable.secret", file=name)
    with file.open("rb") as stream:
        opening, size = stream.read(_OPENING), file.stat().st_size
    if size > (limit := min(largest, LARGEST_TEXT) if _is_text(opening) else largest):
        raise UsageError("too_large", what=name, limit=in_megabytes(limit))
    if _is_text(opening):
        with _temporary(ctx, name, _masked(file.read_bytes(), credentials)) as upload:
            yield upload
    elif _holds_a_known_secret(file, credentials):
        raise RefusedError("not_sendable.secret", file=name)
    else:
        yield Upload(file, name, size, bool(picture_suffix(opening)))


def _is_text(opening: bytes) -> bool:
    is_a_document = picture_suffix(opening) or opening.startswith(b"%PDF-")
    return opening.startswith(_MARKS) or not (b"\0" in opening or is_a_document)


def _masked(data: bytes, credentials: Credentials) -> bytes:
    decoded = decode(data)
    if (masked := credentials.mask(decoded.text)) == decoded.text:
        return data
    return next(filter(data.startswith, _MARKS), b"") + decoded.encode(masked)


def _holds_a_known_secret(file: Path, credentials: Credentials) -> bool:
    """Masking would damage a file that is no text."""
    with file.open("rb") as stream:
        before = b""
        for chunk in chunks_of(stream):
            if credentials.is_in_bytes(before + chunk):
                return True
            before = chunk[-_OVERLAP:]
    return False


@contextmanager
def _temporary(ctx: Context, name: str, data: bytes) -> Iterator[Upload]:
    with tempfile.TemporaryDirectory(dir=ctx.state, ignore_cleanup_errors=True) as folder:
        (file := Path(folder, "upload")).write_bytes(data)
        yield Upload(file, name, len(data))
