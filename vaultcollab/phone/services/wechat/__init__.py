"""Personal WeChat, through the iLink protocol of Tencent's bots."""

from typing import TYPE_CHECKING

from vaultcollab.format.config.model import NO_PROXY, Channel
from vaultcollab.phone.transport.chat_service import BaseChatService

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector
    from vaultcollab.phone.transport.pairing import Guide, Match


class WeChatService(BaseChatService):
    server = "https://ilinkai.weixin.qq.com"
    aliases = ("微信", "weixin")

    def connector(self, channel: Channel) -> "ChatConnector":
        from vaultcollab.phone.services.wechat.chat import WeChat

        return WeChat(channel)

    def pair(self, channel: Channel, guide: "Guide") -> "Match":
        from vaultcollab.phone.services.wechat.pairing import pair

        return pair(channel, guide)

    def before_pairing(self, draft: Channel, replaced: Channel | None) -> Channel:
        if replaced:  # the service may say that its login is still good
            draft = draft._replace(token=replaced.token, person=replaced.person)
        # A proxy that is set in the environment for another service's sake must not carry WeChat.
        return draft._replace(proxy=draft.proxy or NO_PROXY)

    def identity(self, channel: Channel) -> str:
        """Each login gives a new token, and the chat stays the same."""
        return channel.person


SERVICE = WeChatService()
