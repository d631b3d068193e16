"""Bark, for iPhones."""

import re

from vaultcollab.format.patterns import regex
from vaultcollab.phone.transport.connector import Limits, in_utf8
from vaultcollab.phone.transport.escaping import UNCHANGED
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, Volume, by_code, dropped
from vaultcollab.store.journal.outbox import Result

_KEPT = ("group", "sound", "level", "icon", "badge", "volume", "call")
_NO_SUCH_DEVICE = regex("device|unregistered", re.IGNORECASE)  # Apple's refusals come as HTTP 500


class Bark(RepliesInJson):
    schemes = ("bark", "barks")
    webhooks = ((rf"api\.day\.app/{KEY}", r"barks://api.day.app/\1"),)
    query = {name: name for name in _KEPT} | {"isarchive": "archive"} | dropped("title", "body")
    # The rest of 4,096 is for the link and the envelope.
    limits = Limits("Bark", 2600, in_utf8, escaping=UNCHANGED)
    volume = Volume("level", loud="timeSensitive", quiet="passive")

    def attach_link(self, plugin: object, headers: dict[str, str], link: str) -> None:
        vars(plugin)["click"] = link or None

    def read(self, reply: Fields) -> Result:
        if reply.get("code") in (400, 410, 500) and _NO_SUCH_DEVICE.search(str(reply.get("message"))):
            return Result.MISCONFIGURED
        return by_code(reply.get("code"), accepted=(200,))
