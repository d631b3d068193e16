"""Showing that an agent is writing its reply, where the service can."""

import logging
import os

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.connectors import resolve
from vaultcollab.phone.services.chats import chat_key, connect_chat
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.http_client import ServiceError
from vaultcollab.store.context import Context
from vaultcollab.store.journal.talk import TalkRow

logger = logging.getLogger(__name__)

_EVERY = 4  # seconds; it shows for five
_LOOK_EVERY = 0.5  # so that it ends with the reply
_LONGEST = 180  # after which it would promise too much


def being_answered(ctx: Context, channel: Channel) -> TalkRow | None:
    runs = {run.id for run in ctx.journal.waking.runs_under_way()}
    rows = ctx.journal.talk.awaiting_a_reply() if runs else []
    return next((row for row in reversed(rows) if row.channel == channel.name and row.run in runs), None)


class TypingSign:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._chat: ChatConnector | None = None  # while it shows
        self._message, self._until, self._due = "", 0.0, 0.0

    def update(self, ctx: Context) -> float | None:
        """Returns when to call again."""
        row, now = being_answered(ctx, self._channel), ctx.clock()
        if row and row.message != self._message:
            self._message, self._until, self._due = row.message, now + _LONGEST, now
        try:
            if row is None or now > self._until:
                chat, self._chat = self._chat, None
                if chat:
                    chat.end_typing()
                return None
            if now >= self._due:
                self._due, self._chat = (
                    now + _EVERY,
                    self._chat or connect_chat(resolve(self._channel, os.environ)),
                )
                self._chat.show_typing(ctx.journal.chats.get(chat_key(self._channel)).context, row.message)
        except (ServiceError, UsageError) as error:  # a reply needs none of it
            logger.info("%s: typing: %s", self._channel.name, error)
            self._until = 0
        return now + _LOOK_EVERY
