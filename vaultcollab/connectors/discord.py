"""Discord: a channel's webhook."""

from vaultcollab.connectors.base import Limits
from vaultcollab.connectors.service import Service


class Discord(Service):
    schemes = ("discord",)
    limits = Limits("Discord", 1000, len)
    text_format = "markdown"
