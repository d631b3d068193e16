"""WeCom (企业微信): a group's bot, and an app of one's own."""

from vaultcollab.errors import UsageError
from vaultcollab.phone.transport.connector import Limits, Rate, in_utf8
from vaultcollab.phone.transport.escaping import GROUP_TEXT
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, by_code, dropped
from vaultcollab.phone.transport.urls import names_a_recipient
from vaultcollab.store.journal.outbox import Result


class _WeCom(RepliesInJson):
    def read(self, reply: Fields) -> Result:
        if reply.get("invaliduser"):
            return Result.MISCONFIGURED
        return by_code(
            reply.get("errcode"),
            accepted=(0,),
            wait=(45009, 45033),
            misconfigured=(
                93000,
                93004,
                93008,
                40001,
                40003,
                40013,
                40056,
                40091,
                48001,
                60020,
                81013,
                301002,
            ),
            unsendable=(40058, 44004, 45002),
        )


class WeComBot(_WeCom):
    schemes = ("wecombot",)
    webhooks = ((rf"qyapi\.weixin\.qq\.com/cgi-bin/webhook/send/?\?key={KEY}", r"wecombot://\1"),)
    query = dropped("key")
    limits = Limits("WeCom bot", 2048, in_utf8, (Rate(20, 60),), escaping=GROUP_TEXT)


class WeComApp(_WeCom):
    schemes = ("wechat",)
    limits = Limits("WeCom app", 2048, in_utf8, (Rate(30, 60),), escaping=GROUP_TEXT)
    text_format = "text"

    def check(self, url: str) -> None:
        if not names_a_recipient(url):
            raise UsageError("channel_url.recipient", form="wechat://CORPID:SECRET@AGENTID/USERID")
