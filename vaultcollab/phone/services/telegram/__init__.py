"""Telegram: a bot, which is either paired or only sends."""

from typing import TYPE_CHECKING

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.chat_service import BaseChatService

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector
    from vaultcollab.phone.transport.pairing import Guide, Match


class TelegramService(BaseChatService):
    server = "https://api.telegram.org"
    token_prompt = "chat.pair.telegram.token"
    proxy_prompt = "chat.pair.telegram.proxy"

    def connector(self, channel: Channel) -> "ChatConnector":
        from vaultcollab.phone.services.telegram.chat import TelegramChat

        return TelegramChat(channel)

    def pair(self, channel: Channel, guide: "Guide") -> "Match":
        from vaultcollab.phone.services.telegram.pairing import pair

        return pair(channel, guide)


SERVICE = TelegramService()
