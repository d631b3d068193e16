"""ServerChan (Server酱), a relay to WeChat."""

import re

from vaultcollab.phone.transport.connector import Limits, Rate, in_utf8
from vaultcollab.phone.transport.escaping import MARKDOWN_SIGN, WEB_TEXT, WIDE_SPACE, Escaping, as_markdown
from vaultcollab.phone.transport.push_service import KEY, Fields, RepliesInJson, by_code, dropped
from vaultcollab.store.journal.outbox import Result


def _with_entities(line: str) -> str:
    """For Markdown that becomes a web page. Unlike backslashes, these work in every dialect."""
    signs = rf"{MARKDOWN_SIGN.pattern}|[\]@]"
    return re.sub(signs, lambda match: "".join(f"&#{ord(sign)};" for sign in match[0]), line)


_ESCAPING = Escaping(
    WEB_TEXT.title, lambda text, code: as_markdown(text, code, _with_entities, "\n\n"), WIDE_SPACE
)


class ServerChan(RepliesInJson):
    schemes = ("schan",)
    webhooks = ((rf"(?:sctapi\.ftqq\.com|\w+\.push\.ft07\.com(?:/send)?)/{KEY}\.send", r"schan://\1"),)
    query = dropped("title", "text", "desp")
    limits = Limits(
        "ServerChan",
        30_000,
        in_utf8,
        (Rate(50, 60),),
        per_day=5,
        title_length=32,
        escaping=_ESCAPING,
        utc_offset=8,
    )
    plugin = "serverchan"
    text_format = "markdown"

    def from_webhook(self, url: str) -> str | None:
        is_bare_key = re.fullmatch(r"(SCT|sctp)\d+[Tt]\w+", url)
        return f"schan://{url}" if is_bare_key else super().from_webhook(url)

    def limits_for(self, url: str) -> Limits:
        goes_to_its_own_app = url.partition("://")[2].startswith("sctp")
        return self.limits._replace(per_day=0) if goes_to_its_own_app else self.limits

    def read(self, reply: Fields) -> Result:
        # Its codes do not tell a wrong key from a spent quota; its words do.
        words = f"{reply.get('message')} {reply.get('info')}".lower()
        if reply.get("code") not in (0, "0") and re.search("次数|上限|额度|quota|limit", words):
            return Result.WAIT if "分钟" in words else Result.OUT_OF_QUOTA
        return by_code(
            reply.get("code"), accepted=(0,), misconfigured=(40001, 10003), unsendable=(20001, 30001)
        )
