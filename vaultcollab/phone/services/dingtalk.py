"""DingTalk (钉钉): a group's bot."""

from typing import Any
from urllib.parse import unquote

from vaultcollab.phone.transport.connector import Limits, Rate, in_json
from vaultcollab.phone.transport.escaping import GROUP_TEXT
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, by_code, dropped
from vaultcollab.store.journal.outbox import Result


class DingTalk(RepliesInJson):
    schemes = ("dingtalk",)
    webhooks = (
        (rf"oapi\.dingtalk\.com/robot/send\?access_token={KEY}&secret={KEY}", r"dingtalk://\2@\1"),
        (rf"oapi\.dingtalk\.com/robot/send\?access_token={KEY}", r"dingtalk://\1"),
    )
    query = dropped("access_token", "secret")
    limits = Limits("DingTalk", 19_000, in_json, (Rate(20, 60),), escaping=GROUP_TEXT)
    text_format = "text"

    def adjust(self, plugin: Any) -> None:
        """apprise encodes the signature, and then its HTTP library does so again."""
        signed = plugin.get_signature

        def get_signature() -> tuple[str, str]:
            timestamp, signature = signed()
            return timestamp, unquote(signature)

        plugin.get_signature = get_signature

    def read(self, reply: Fields) -> Result:
        return by_code(
            reply.get("errcode"),
            accepted=(0,),
            wait=(130101, 410100),
            misconfigured=(310000, 300001, 300005, 400013, 400101, 400102, 400106),
            unsendable=(460101, 430101, 430102, 430103, 430104),
        )
