"""Feishu (飞书) and Lark: a group's bot."""

from vaultcollab.phone.transport.connector import Limits, Rate, in_json
from vaultcollab.phone.transport.escaping import GROUP_TEXT
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, by_code
from vaultcollab.store.journal.outbox import Result


class Feishu(RepliesInJson):
    schemes = ("feishu", "lark")
    webhooks = (
        (rf"open\.feishu\.cn/open-apis/bot/v2/hook/{KEY}", r"feishu://\1"),
        (rf"open\.larksuite\.com/open-apis/bot/v2/hook/{KEY}", r"lark://\1"),
    )
    limits = Limits("Feishu", 19_000, in_json, (Rate(100, 60), Rate(5, 1)), escaping=GROUP_TEXT)
    text_format = "text"

    def read(self, reply: Fields) -> Result:
        if reply.get("code") == 9499 and "bad request" in str(reply.get("msg")).lower():
            return Result.UNSENDABLE  # else that code means "too many requests"
        return by_code(
            reply.get("code", reply.get("StatusCode")),
            accepted=(0,),
            wait=(9499, 11232),
            misconfigured=(19001, 19007, 19021, 19022, 19024),
            unsendable=(19036,),
        )
