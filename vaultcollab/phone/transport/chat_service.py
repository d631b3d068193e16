"""What the folder of a service that can be paired says of it. The defaults are what most have in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from vaultcollab.format.config.model import Channel

if TYPE_CHECKING:
    from vaultcollab.phone.transport.chat_connector import ChatConnector
    from vaultcollab.phone.transport.pairing import Guide, Match


class BaseChatService(ABC):
    """`status` loads it too, so only `connector` and `pair` import what uses the network."""

    server: str  # unless the person names another
    aliases: tuple[str, ...] = ()  # that `pair` takes for its name, in lower case
    token_prompt = ""  # the key of the words that ask for a token, if pairing cannot do without one
    proxy_prompt = ""  # and for a proxy, if people often need one
    token_names_a_bot = True  # whose messages only one channel can listen to

    @abstractmethod
    def connector(self, channel: Channel) -> "ChatConnector":
        """Making one sends nothing."""

    @abstractmethod
    def pair(self, channel: Channel, guide: "Guide") -> "Match":
        """The channel has the server, and any token and proxy."""

    def before_pairing(self, draft: Channel, replaced: Channel | None) -> Channel:
        """What `pair` gets. `replaced` is the channel of that name, if it is being paired again."""
        return draft

    def is_paired(self, channel: Channel) -> bool:
        return bool(channel.person and channel.token)

    def identity(self, channel: Channel) -> str:
        """What stays the same for as long as the chat does. The journal knows the chat by its hash."""
        return channel.address
