"""PushPlus (推送加), a relay to WeChat."""

from vaultcollab.errors import UsageError
from vaultcollab.phone.transport.connector import DAY, Limits, Rate
from vaultcollab.phone.transport.escaping import WEB_TEXT
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, by_code, dropped
from vaultcollab.store.journal.outbox import Result


class PushPlus(RepliesInJson):
    schemes = ("pushplus", "wecom")
    webhooks = ((rf"(?:www\.)?pushplus\.plus/send/?\?token={KEY}", r"pushplus://\1"),)
    query = {name: name for name in ("topic", "channel", "webhook")} | dropped(
        "token", "title", "content", "template"
    )
    limits = Limits(
        "PushPlus",
        19_950,  # the rest of 20,000 is for the time
        len,
        (Rate(5, 60), Rate(390, DAY)),  # 400 requests in a day earn a ban
        per_day=200,
        escaping=WEB_TEXT,
        utc_offset=8,
        counts_refusals=True,
        refuses_repeats=True,
    )
    text_format = "text"

    def check(self, url: str) -> None:
        if url.lower().startswith("wecom://"):  # a bot's key and every message would go to another company
            raise UsageError("channel_url.wecom")

    def read(self, reply: Fields) -> Result:
        return by_code(
            reply.get("code"),
            accepted=(200,),
            out_of_quota=(900, 888),
            misconfigured=(302, 401, 403, 903, 905),
            unsendable=(600,),
        )
