"""From nothing to a channel that knows its person: one module for each chat service."""

from collections.abc import Callable
from typing import NamedTuple

from vaultcollab.connectors.pairing import feishu, ntfy, telegram, wechat
from vaultcollab.connectors.pairing.base import Guide, Match
from vaultcollab.format.config.model import Channel, ChatService


class Way(NamedTuple):
    server: str  # unless the person names another
    pair: Callable[[Channel, Guide], Match]  # the channel has the server, and any token and proxy


WAYS = {
    ChatService.WECHAT: Way("https://ilinkai.weixin.qq.com", wechat.pair),
    ChatService.TELEGRAM: Way("https://api.telegram.org", telegram.pair),
    ChatService.FEISHU: Way(feishu.FEISHU.open, feishu.pair),
    ChatService.NTFY: Way("https://ntfy.sh", ntfy.pair),
}
