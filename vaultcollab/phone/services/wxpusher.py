"""WxPusher, a relay to WeChat."""

from vaultcollab.errors import UsageError
from vaultcollab.phone.transport.connector import Limits, Rate
from vaultcollab.phone.transport.escaping import WEB_TEXT
from vaultcollab.phone.transport.push_service import Fields, RepliesInJson, by_code
from vaultcollab.phone.transport.urls import names_a_recipient
from vaultcollab.store.journal.outbox import Result


class WxPusher(RepliesInJson):
    schemes = ("wxpusher",)
    limits = Limits("WxPusher", 40_000, len, (Rate(20, 10),), escaping=WEB_TEXT)
    text_format = "text"

    def check(self, url: str) -> None:
        if not names_a_recipient(url):
            raise UsageError("channel_url.recipient", form="wxpusher://AT_TOKEN/UID_YOURS")

    def read(self, reply: Fields) -> Result:
        result = by_code(reply.get("code"), accepted=(1000,), misconfigured=(1001, 1002, 1003, 1004))
        if result is Result.ACCEPTED and isinstance(recipients := reply.get("data"), list):
            reached = all(isinstance(each, dict) and each.get("code") == 1000 for each in recipients)
            return result if reached else Result.MISCONFIGURED
        return result
