"""DingTalk (钉钉): a group's bot."""

from vaultcollab.connectors.base import Limits, Rate, Result, in_json
from vaultcollab.connectors.service import KEY, Fields, RepliesInJson, by_code


class DingTalk(RepliesInJson):
    schemes = ("dingtalk",)
    webhooks = (
        (rf"oapi\.dingtalk\.com/robot/send\?access_token={KEY}&secret={KEY}", r"dingtalk://\2@\1"),
        (rf"oapi\.dingtalk\.com/robot/send\?access_token={KEY}", r"dingtalk://\1"),
    )
    limits = Limits("DingTalk", 19_000, in_json, (Rate(20, 60),))

    def read(self, reply: Fields) -> Result:
        return by_code(
            reply.get("errcode"),
            accepted=(0,),
            wait=(130101, 410100),
            misconfigured=(310000, 300001, 300005, 400013, 400101, 400102, 400106),
            unsendable=(460101, 430101, 430102, 430103, 430104),
        )
