"""Fetching the files that the person has sent, one at a time and apart from all else."""

import itertools
import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.format.config.model import Channel
from vaultcollab.format.pictures import picture_suffix
from vaultcollab.format.text import one_line
from vaultcollab.mail import attachments
from vaultcollab.phone.connectors import resolve
from vaultcollab.phone.outbox.failures import PASSING, describe_outcome
from vaultcollab.phone.services.chats import chat_key, connect_chat
from vaultcollab.phone.transport.http_client import ForeignAddressError, ServiceError, TooLargeError
from vaultcollab.phone.transport.messages import Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import ChatFile, FileKind
from vaultcollab.store.journal.outbox import Result

logger = logging.getLogger(__name__)

_PAUSES = (0.5, 2)  # seconds before the second try, and the third
_LONGEST = 600  # seconds for one try
_SUFFIXES = {
    FileKind.PICTURE: ".jpg",
    FileKind.VOICE: ".ogg",
    FileKind.VIDEO: ".mp4",
}  # for one without a name
_SIGNATURE = 12  # bytes


class _StoppedError(Exception):
    """The watcher is ending. The next one fetches the file."""


def fetch_next(ctx: Context, stopping: threading.Event) -> bool:
    """Returns whether it has dealt with a file."""
    table, channels = (
        ctx.journal.chat_messages,
        {chat_key(each): each for each in ctx.config.channels.values()},
    )
    for message in () if ctx.is_vault_missing else table.waiting():
        for position, file in enumerate(message.files):
            if file.is_waiting:
                try:
                    fetched = _fetched(ctx, channels.get(message.chat), file, stopping)
                except _StoppedError:
                    return False
                table.set_file(message, position, fetched._replace(source="", key=""))
                return True
    return False


def _fetched(ctx: Context, channel: Channel | None, file: ChatFile, stopping: threading.Event) -> ChatFile:
    """With its path, or with why it has none."""
    try:
        if channel is None:
            raise ForeignAddressError  # its chat is no longer paired
        if file.size > attachments.LARGEST:
            raise TooLargeError(attachments.LARGEST)
        return _with_retries(ctx, channel, file, stopping)
    except _StoppedError:
        raise
    except Exception as error:  # whatever it is, the words beside the file must go on
        name = one_line(file.name, 60) or ctx.say(f"chat.file.{file.kind}")
        failure = ctx.say("chat.file.not_taken", name=name, reason=_reason(ctx, error))
        logger.warning("%s", failure, exc_info=None if isinstance(error, ServiceError) else error)
        return file._replace(failure=failure)


def _reason(ctx: Context, error: Exception) -> str:
    match error:
        case TooLargeError(limit=limit):
            return ctx.say("chat.file.too_large", limit=attachments.in_megabytes(limit))
        case VaultcollabError(code="too_large"):
            return _reason(ctx, TooLargeError(attachments.LARGEST))
        case ForeignAddressError():
            return ctx.say("chat.file.elsewhere")
        case ServiceError(outcome=outcome):
            return ctx.say(
                "chat.file.failed", reason=one_line(outcome.answer, 80) or describe_outcome(ctx, outcome)
            )
    return explain(error, ctx.config.language).message


def _with_retries(ctx: Context, channel: Channel, file: ChatFile, stopping: threading.Event) -> ChatFile:
    for pause in _PAUSES:
        try:
            return _stored(ctx, channel, file, stopping)
        except ServiceError as error:
            if error.outcome.result not in PASSING:
                raise
            stopping.wait(pause)
    return _stored(ctx, channel, file, stopping)


def _stored(ctx: Context, channel: Channel, file: ChatFile, stopping: threading.Event) -> ChatFile:
    ctx.journal.database.close()  # so that it can be moved aside meanwhile
    chunks = _in_time(connect_chat(resolve(channel, os.environ)).fetch(file), stopping)
    opening = b""
    while len(opening) < _SIGNATURE and (chunk := next(chunks, None)) is not None:
        opening += chunk
    suffix = picture_suffix(opening)
    name = file.name or ctx.say(f"chat.file.{file.kind}") + (suffix or _SUFFIXES.get(file.kind, ""))
    path = attachments.store(ctx, name, itertools.chain([opening], chunks))
    return file._replace(kind=FileKind.PICTURE if suffix else file.kind, path=path)


def _in_time(chunks: Iterable[bytes], stopping: threading.Event) -> Iterator[bytes]:
    deadline = time.monotonic() + _LONGEST
    for chunk in chunks:
        if stopping.is_set():
            raise _StoppedError
        if time.monotonic() > deadline:
            raise ServiceError(Outcome(Result.UNSENDABLE, f"> {_LONGEST // 60} min"))
        yield chunk
