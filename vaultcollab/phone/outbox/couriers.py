"""The courier that a channel needs."""

from vaultcollab.format.config.model import Channel
from vaultcollab.phone.outbox.courier import Courier


def courier_for(channel: Channel) -> Courier:
    if not channel.chat:
        return Courier()
    from vaultcollab.phone.outbox.chat_courier import ChatCourier

    return ChatCourier()
