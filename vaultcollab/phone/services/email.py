"""Mail, through any SMTP server."""

from vaultcollab.phone.transport.connector import Limits
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.push_service import PushService


class Mail(PushService):
    schemes = ("mailto", "mailtos")
    limits = Limits("Mail", 20_000, len, escaping=UNCHANGED)
    plugin = "email"
