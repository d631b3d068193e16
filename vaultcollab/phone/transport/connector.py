"""A channel's way to its service. This much is all that a courier needs of it."""

from typing import Protocol

from vaultcollab.phone.transport.limits import Limits
from vaultcollab.phone.transport.messages import Message, Outcome


class Connector(Protocol):
    limits: Limits

    def send(self, message: Message) -> Outcome:
        """One attempt. Retrying, pacing and fitting are the courier's."""
