"""Telegram: a bot."""

import re
from typing import Any

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import VARIABLE
from vaultcollab.phone.transport.connector import Limits, Rate, in_utf16
from vaultcollab.phone.transport.escaping import MENTIONS, look_alikes
from vaultcollab.phone.transport.push_service import Fields, RepliesInJson, Volume, by_code, dropped
from vaultcollab.store.journal.outbox import Result

_UNKNOWN_TO_TELEGRAM = {"<br />\r\n": "\n", "<br/>": "\n", "&nbsp;": " ", "&emsp;": "\t", "&apos;": "'"}


class Telegram(RepliesInJson):
    schemes = ("tgram", "telegram")
    webhooks = (
        (r"api\.telegram\.org/bot([^/?]+)/\w+\?(?:.*&)?chat_id=(-?\d+)", r"tgram://\1/\2"),
        (r"api\.telegram\.org/bot([^/?]+)", r"tgram://\1"),
    )
    query = {"message_thread_id": "topic", "disable_notification": "silent"} | dropped(
        "chat_id", "text", "parse_mode"
    )
    limits = Limits("Telegram", 4096, in_utf16, (Rate(1, 1), Rate(20, 60)), escaping=look_alikes(MENTIONS))
    plugin = "telegram"
    volume = Volume("silent", loud=False, quiet=True)

    def check(self, url: str) -> None:
        place, _, query = url.partition("://")[2].partition("?")
        chats = [*filter(None, re.split("[/,]", place)[1:]), *re.findall(r"(?:^|&)to=([^&]+)", query)]
        if len(chats) != 1 and not VARIABLE.fullmatch(place):  # with none, it goes to whoever wrote first
            raise UsageError("channel_url.telegram_chat")

    def adjust(self, plugin: Any) -> None:
        """apprise makes HTML of the text, and would drop every indent in fitting that to Telegram."""
        convert, unknown = plugin.dialect_convert, re.compile("|".join(_UNKNOWN_TO_TELEGRAM))

        def dialect_convert(body: str, body_format: str) -> str:
            if body_format != "html":
                return str(convert(body, body_format))
            return unknown.sub(lambda match: _UNKNOWN_TO_TELEGRAM[match[0]], body)

        plugin.dialect_convert = dialect_convert

    def read(self, reply: Fields) -> Result:
        if reply.get("ok") is True:
            return Result.ACCEPTED
        if reply.get("error_code") == 400 and "chat" in str(reply.get("description")).lower():
            return Result.MISCONFIGURED
        return by_code(reply.get("error_code"), wait=(429,), misconfigured=(401, 403, 404), unsendable=(400,))
