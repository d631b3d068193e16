"""ntfy, hosted or on a server of one's own: two topics that are paired, or one that only sends."""

from typing import TYPE_CHECKING

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.transport.chat_service import BaseChatService

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector
    from vaultcollab.phone.transport.pairing import Guide, Match


class NtfyService(BaseChatService):
    server = "https://ntfy.sh"
    token_names_a_bot = False  # but an account, which may have many topics

    def connector(self, channel: Channel) -> "ChatConnector":
        from vaultcollab.phone.services.ntfy.chat import NtfyChat

        return NtfyChat(channel)

    def pair(self, channel: Channel, guide: "Guide") -> "Match":
        from vaultcollab.phone.services.ntfy.pairing import pair

        return pair(channel, guide)

    def is_paired(self, channel: Channel) -> bool:
        return bool(channel.person and channel.replies)


SERVICE = NtfyService()
