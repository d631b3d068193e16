"""Mail, through any SMTP server."""

from vaultcollab.connectors.base import Limits
from vaultcollab.connectors.escaping import UNCHANGED
from vaultcollab.connectors.service import Service


class Mail(Service):
    schemes = ("mailto", "mailtos")
    limits = Limits("Mail", 20_000, len, escaping=UNCHANGED)
    plugin = "email"
