"""Each service's limits, and how text is measured and made harmless for it. Pure."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from vaultcollab.config.model import Channel
from vaultcollab.push import replies

DAY = 86400
_CHINA = 8 * 3600
_MENTIONS = r"(?<![A-Za-z0-9._])@(?=\S)|@(?=all|everyone|here)"
_MARKUP = rf"{_MENTIONS}|<(?=[@!#/?A-Za-z])|(?<=\])\("
_FULL_WIDTH = str.maketrans("@<(", "＠＜（")


def _utf8(text: str) -> int:
    return len(text.encode())


def _utf16(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _in_json(text: str) -> int:
    return len(json.dumps(text))


class Rate(NamedTuple):
    requests: int
    seconds: float


class Service(NamedTuple):
    name: str
    size: int  # of title and body together
    measure: Callable[[str], int] = _utf8
    read: replies.Reader | None = None
    rates: tuple[Rate, ...] = ()
    per_day: int = 0  # 0: no quota
    title_length: int = 100
    live: str = _MARKUP  # what the service would act on
    newline: str = "\n"
    text_format: str = ""  # apprise's `format`, where its default would let markup through
    day_offset: int = 0  # from UTC, of the midnight at which a spent quota returns

    def defuse(self, text: str) -> str:
        return re.sub(self.live, lambda match: match[0].translate(_FULL_WIDTH), text) if self.live else text

    def cost(self, text: str) -> int:
        """A line break can leave as two characters."""
        return self.measure(text.replace("\n", "\r\n"))

    def next_midnight(self, now: float) -> float:
        return now + DAY - (now + self.day_offset) % DAY


OTHER = Service("apprise", 4000, len)
_FEISHU = Service("Feishu", 19_000, _in_json, replies.read_feishu, (Rate(100, 60), Rate(5, 1)))
_TELEGRAM = Service(
    "Telegram", 4096, _utf16, replies.read_telegram, (Rate(1, 1), Rate(20, 60)), live=_MENTIONS
)
# Of Bark's 4,096 bytes, the rest is for the link and the envelope.
_BARK = Service("Bark", 2600, _utf8, replies.read_bark, live="")
# Beyond this, apprise uploads the text as a file.
_NTFY = Service("ntfy", 1200, _utf16, replies.read_ntfy, live="")
_MAIL = Service("Mail", 20_000, len, live="")
_PUSHPLUS = Service(
    *("PushPlus", 20_000, len, replies.read_pushplus),
    rates=(Rate(5, 60), Rate(390, DAY)),  # 400 requests in a day earn a ban, refused ones included
    per_day=200,
    text_format="text",
    day_offset=_CHINA,
)
_SERVERCHAN = Service(
    *("ServerChan", 15_000, _utf8, replies.read_serverchan),  # escaping can double it, within 32 KB
    rates=(Rate(50, 60),),
    per_day=5,
    title_length=32,
    newline="\n\n",
    text_format="markdown",
    day_offset=_CHINA,
)
_BY_SCHEME = {
    "wecombot": Service("WeCom bot", 2048, _utf8, replies.read_wecom, (Rate(20, 60),)),
    "wechat": Service("WeCom app", 2048, _utf8, replies.read_wecom, (Rate(30, 60),)),
    "dingtalk": Service("DingTalk", 19_000, _in_json, replies.read_dingtalk, (Rate(20, 60),)),
    "wxpusher": Service("WxPusher", 40_000, len, replies.read_wxpusher, (Rate(20, 10),)),
    "discord": OTHER._replace(name="Discord", size=1000, text_format="markdown"),
    "schan": _SERVERCHAN,
    **dict.fromkeys(("pushplus", "wecom"), _PUSHPLUS),
    **dict.fromkeys(("tgram", "telegram"), _TELEGRAM),
    **dict.fromkeys(("feishu", "lark"), _FEISHU),
    **dict.fromkeys(("bark", "barks"), _BARK),
    **dict.fromkeys(("ntfy", "ntfys"), _NTFY),
    **dict.fromkeys(("mailto", "mailtos"), _MAIL),
}


def service_of(url: str) -> Service:
    scheme, _, rest = url.partition("://")
    service = _BY_SCHEME.get(scheme.lower(), OTHER)
    if re.search(r"[?&](channel|mode)=[^&]*clawbot", rest, re.IGNORECASE):
        return service._replace(name="WeChat ClawBot", size=3800, measure=len, per_day=10)
    if service is _SERVERCHAN and rest.startswith("sctp"):
        return service._replace(per_day=0)  # these keys go to its own app
    if service is _NTFY and _is_hosted_ntfy(rest):
        return service._replace(per_day=250)
    return service


def _is_hosted_ntfy(rest: str) -> bool:
    place, _, query = rest.partition("?")
    host, _, topic = place.rpartition("@")[2].partition("/")
    return "mode=private" not in query and (host == "ntfy.sh" or "mode=cloud" in query or not topic)


def with_overrides(service: Service, channel: Channel) -> Service:
    if channel.per_minute is not None:
        own = (Rate(channel.per_minute, 60),) if channel.per_minute else ()
        service = service._replace(rates=(*(rate for rate in service.rates if rate.seconds != 60), *own))
    if channel.per_day is not None:
        # A paid plan's quota replaces the free plan's cap on requests too.
        paid = not 0 < channel.per_day <= service.per_day
        rates = tuple(rate for rate in service.rates if not (paid and rate.seconds == DAY))
        service = service._replace(per_day=channel.per_day, rates=rates)
    return service._replace(size=channel.max_size or service.size)
