"""Feishu (飞书) and Lark: an app's bot that is paired, or a group's bot that only sends."""

from typing import TYPE_CHECKING

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.services.feishu.brands import FEISHU
from vaultcollab.phone.transport.chat_service import BaseChatService

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector
    from vaultcollab.phone.transport.pairing import Guide, Match


class FeishuService(BaseChatService):
    server = FEISHU.open
    aliases = ("飞书", "lark")

    def connector(self, channel: Channel) -> "ChatConnector":
        from vaultcollab.phone.services.feishu.chat import FeishuChat

        return FeishuChat(channel)

    def pair(self, channel: Channel, guide: "Guide") -> "Match":
        from vaultcollab.phone.services.feishu.pairing import pair

        return pair(channel, guide)


SERVICE = FeishuService()
