"""Mail, through any SMTP server."""

from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.messages import Limits
from vaultcollab.phone.transport.service import Service


class Mail(Service):
    schemes = ("mailto", "mailtos")
    limits = Limits("Mail", 20_000, len, escaping=UNCHANGED)
    plugin = "email"
