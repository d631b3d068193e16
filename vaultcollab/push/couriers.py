"""The courier that a channel needs."""

from vaultcollab.format.config.model import Channel
from vaultcollab.push.courier import Courier


def courier_for(channel: Channel) -> Courier:
    if not channel.chat:
        return Courier()
    from vaultcollab.push.chat_courier import ChatCourier  # which loads an HTTP client

    return ChatCourier()
