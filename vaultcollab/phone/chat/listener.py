"""Listening to one paired chat, and saying why that fails."""

import logging
import os
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.chat.intake import store_messages
from vaultcollab.phone.connectors import resolve
from vaultcollab.phone.outbox.failures import describe_outcome
from vaultcollab.phone.services.chats import chat_key, connect_chat
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.phone.transport.messages import Incoming, Outcome
from vaultcollab.store.context import Context
from vaultcollab.store.journal.chat_messages import Content
from vaultcollab.store.journal.chats import ChatRow
from vaultcollab.store.journal.outbox import Result

logger = logging.getLogger(__name__)

_SHORTEST_POLL = 0.3  # seconds, for a server that holds no request, and for a stranger's flood
_LONGEST_BACKOFF = 30
_AFTER_EXPIRY = 3600
_TOLD_AFTER = 35  # failures in a row, which take a quarter of an hour
_NEEDS_THE_PERSON = (Result.MISCONFIGURED, Result.EXPIRED, Result.CONTESTED)


class Poll(NamedTuple):
    rest: float  # seconds before the next
    has_news: bool = False
    awaits_a_part: bool = False  # of a paste


class ChatListener:
    def __init__(self, channel: Channel, on_news: Callable[[], None] = lambda: None) -> None:
        self._channel = channel
        self._key = chat_key(channel)
        self._on_news = on_news
        self._chat: ChatConnector | None = None
        self._failures = 0

    def poll(self, ctx: Context, stopping: threading.Event, *, wait: bool = True) -> Poll:
        began = time.monotonic()
        try:
            resolved = resolve(self._channel, os.environ)
            chat = self._chat = self._chat or connect_chat(resolved)
            cursor = self._cursor(ctx, chat)
            had_a_paste = self._awaits_a_part(ctx)
            ctx.journal.database.close()  # so that it can be moved aside while the request is held
            heard = chat.listen(cursor, wait=wait and not had_a_paste)
            if stopping.is_set():
                return Poll(0)  # it was not confirmed, and comes again
            new = store_messages(ctx, self._channel, resolved, heard)
        except UsageError as error:
            error.language = ctx.config.language
            return self._failed(ctx, Outcome(Result.MISCONFIGURED, str(error)))
        except ServiceError as error:
            return Poll(0) if stopping.is_set() else self._failed(ctx, error.outcome)
        except BaseException:
            self.close()  # going on would confirm what has not been stored
            raise
        self._failures = 0
        if not new and had_a_paste == self._awaits_a_part(ctx):
            return Poll(began + _SHORTEST_POLL - time.monotonic(), awaits_a_part=had_a_paste)
        self._on_news()
        _acknowledge(ctx, chat, [message for message in new if message.content is Content.TAP])
        return Poll(0, has_news=True)

    def _awaits_a_part(self, ctx: Context) -> bool:
        """Only a poll can tell that a paste has ended, since its rest may have waited out a crash."""
        return ctx.journal.chat_messages.open_paste(self._key) is not None

    def close(self) -> None:
        chat, self._chat = self._chat, None
        if chat:
            chat.close()

    def _cursor(self, ctx: Context, chat: ChatConnector) -> str:
        journal = ctx.journal
        if not journal.chats.has(self._key):  # pairing wrote one, so the journal has been lost
            journal.chats.put(
                ChatRow(self._key, unsure_until=journal.scan_state.get().began_at * chat.replays)
            )
        return journal.chats.get(self._key).cursor

    def _failed(self, ctx: Context, outcome: Outcome) -> Poll:
        self.close()
        self._failures += 1
        journal, name, trouble = ctx.journal, self._channel.name, describe_outcome(ctx, outcome)
        is_worth_telling = outcome.result in _NEEDS_THE_PERSON or self._failures >= _TOLD_AFTER
        with journal.transaction():
            if (chat := journal.chats.get(self._key)).trouble != trouble:
                journal.chats.put(chat._replace(trouble=trouble))
                logger.warning("%s: %s", name, ctx.say("chat.not_listening", reason=trouble))
            occasion = f"deaf:{self._key}:{outcome.result}:{chat.heard_at}"
            if is_worth_telling:
                ctx.alert("chat_deaf", once=occasion, channel=name, reason=trouble)
        if outcome.result is Result.EXPIRED:
            return Poll(_AFTER_EXPIRY)
        return Poll(max(min(2 ** min(self._failures - 1, 10), _LONGEST_BACKOFF), outcome.wait))


def _acknowledge(ctx: Context, chat: ChatConnector, taps: list[Incoming]) -> None:
    try:
        for tap in taps:
            chat.acknowledge(tap)
    except ServiceError as error:  # its spinner ends by itself
        logger.info("%s", describe_outcome(ctx, error.outcome))
