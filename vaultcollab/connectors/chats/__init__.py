"""The services that also listen: one module for each, behind the interface in `base`."""

from vaultcollab.connectors.chats.base import Chat
from vaultcollab.connectors.chats.feishu import FeishuChat
from vaultcollab.connectors.chats.ntfy import NtfyChat
from vaultcollab.connectors.chats.telegram import TelegramChat
from vaultcollab.connectors.chats.wechat import WeChat
from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel, ChatService

CHATS: dict[ChatService | None, type[Chat]] = {
    ChatService.WECHAT: WeChat,
    ChatService.TELEGRAM: TelegramChat,
    ChatService.FEISHU: FeishuChat,
    ChatService.NTFY: NtfyChat,
}


def connect_chat(channel: Channel) -> Chat:
    credential = channel.replies if channel.chat is ChatService.NTFY else channel.token
    if not (channel.person and credential):
        raise UsageError("not_paired", service=channel.chat)
    return CHATS[channel.chat](channel)
