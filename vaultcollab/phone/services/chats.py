"""The services that also listen: one module for each, behind the interface in `base`."""

from collections.abc import Callable
from typing import NamedTuple

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import Channel, ChatService
from vaultcollab.phone.services.feishu import pairing as feishu
from vaultcollab.phone.services.feishu.chat import FeishuChat
from vaultcollab.phone.services.ntfy import pairing as ntfy
from vaultcollab.phone.services.ntfy.chat import NtfyChat
from vaultcollab.phone.services.telegram import pairing as telegram
from vaultcollab.phone.services.telegram.chat import TelegramChat
from vaultcollab.phone.services.wechat import pairing as wechat
from vaultcollab.phone.services.wechat.chat import WeChat
from vaultcollab.phone.transport.chat_connector import ChatConnector
from vaultcollab.phone.transport.pairing import Guide, Match
from vaultcollab.store import locations

CHATS: dict[ChatService | None, type[ChatConnector]] = {
    ChatService.WECHAT: WeChat,
    ChatService.TELEGRAM: TelegramChat,
    ChatService.FEISHU: FeishuChat,
    ChatService.NTFY: NtfyChat,
}


def connect_chat(channel: Channel) -> ChatConnector:
    credential = channel.replies if channel.chat is ChatService.NTFY else channel.token
    if not (channel.person and credential):
        raise UsageError("not_paired", service=channel.chat)
    return CHATS[channel.chat](channel)


class Way(NamedTuple):
    server: str  # unless the person names another
    pair: Callable[[Channel, Guide], Match]  # the channel has the server, and any token and proxy


WAYS = {
    ChatService.WECHAT: Way("https://ilinkai.weixin.qq.com", wechat.pair),
    ChatService.TELEGRAM: Way("https://api.telegram.org", telegram.pair),
    ChatService.FEISHU: Way(feishu.FEISHU.open, feishu.pair),
    ChatService.NTFY: Way("https://ntfy.sh", ntfy.pair),
}


def chat_key(channel: Channel) -> str:
    """WeChat gives a new token with each login, and the chat stays the same."""
    return locations.short_hash(channel.person if channel.chat is ChatService.WECHAT else channel.address, 16)
