"""From a channel's URL, as people paste it, to its service and its limits."""

import re
from collections.abc import Mapping

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import VARIABLE, Channel
from vaultcollab.format.config.values import proxy_url
from vaultcollab.phone.services.bark import Bark
from vaultcollab.phone.services.dingtalk import DingTalk
from vaultcollab.phone.services.discord import Discord
from vaultcollab.phone.services.email import Mail
from vaultcollab.phone.services.feishu.push import Feishu
from vaultcollab.phone.services.ntfy.push import Ntfy
from vaultcollab.phone.services.pushplus import PushPlus
from vaultcollab.phone.services.serverchan import ServerChan
from vaultcollab.phone.services.telegram.push import Telegram
from vaultcollab.phone.services.wecom import WeComApp, WeComBot
from vaultcollab.phone.services.wxpusher import WxPusher
from vaultcollab.phone.transport.escaping import WECHAT
from vaultcollab.phone.transport.messages import DAY, Connector, Limits, Rate
from vaultcollab.phone.transport.service import Service

SERVICES = (
    *(WeComBot(), WeComApp(), ServerChan(), PushPlus(), WxPusher()),
    *(Telegram(), Feishu(), DingTalk(), Bark(), Ntfy(), Mail(), Discord()),
)


def service_of(url: str) -> Service:
    scheme = url.partition("://")[0].lower()
    return next((service for service in SERVICES if scheme in service.schemes), Service())


def limits_of(url: str) -> Limits:
    service = service_of(url)
    if re.search(r"[?&](channel|mode)=[^&]*clawbot", url, re.IGNORECASE):  # several relays offer this route
        return service.limits._replace(
            name="WeChat ClawBot", size=3800, measure=len, per_day=10, escaping=WECHAT, counts_refusals=False
        )
    return service.limits_for(url)


def limits_of_channel(channel: Channel) -> Limits:
    if not channel.chat:
        return limits_of(apprise_url(channel.url))
    from vaultcollab.phone.services.chats import CHATS

    return CHATS[channel.chat](channel).limits


def with_overrides(limits: Limits, channel: Channel) -> Limits:
    if channel.per_minute is not None:
        own = (Rate(channel.per_minute, 60),) if channel.per_minute else ()
        limits = limits._replace(rates=(*(rate for rate in limits.rates if rate.seconds != 60), *own))
    if channel.per_day is not None:
        # A paid plan's quota replaces the free plan's cap on requests too.
        paid = not 0 < channel.per_day <= limits.per_day
        rates = tuple(rate for rate in limits.rates if not (paid and rate.seconds == DAY))
        limits = limits._replace(per_day=channel.per_day, rates=rates)
    return limits._replace(size=channel.max_size or limits.size)


def _unquoted(given: str) -> str:
    return given.strip().strip("<>\"'“”")


def check_pasted(given: str) -> None:
    """Only for a new channel: one that is stored goes on working as it did."""
    url = _unquoted(given)
    for service in (service for service in SERVICES if service.from_webhook(url)):
        service.check_pasted(url)


def apprise_url(given: str) -> str:
    """The apprise URL for a service's own webhook URL; any other URL as it is."""
    url = _unquoted(given)
    return next(filter(None, (service.from_webhook(url) for service in SERVICES)), url)


def expanded(given: str, environment: Mapping[str, str]) -> str:
    if missing := [name for name in VARIABLE.findall(given) if not environment.get(name, "").strip()]:
        raise UsageError("channel_url.variable", name=missing[0])
    return VARIABLE.sub(lambda match: environment[match[1]].strip(), given)


def resolve(channel: Channel, environment: Mapping[str, str]) -> Channel:
    """With its variables filled in. Raises `UsageError` rather than let a message go astray."""
    url, token, person, replies, given_proxy = (
        expanded(value, environment)
        for value in (channel.url, channel.token, channel.person, channel.replies, channel.proxy)
    )
    if (proxy := given_proxy and proxy_url(given_proxy)) is None:
        raise UsageError("usage.proxy")
    if not channel.chat:
        service_of(url := apprise_url(url)).check(url)
    return channel._replace(
        url=url.rstrip("/") if channel.chat else url, token=token, person=person, replies=replies, proxy=proxy
    )


def connect(channel: Channel) -> Connector:
    """For one that is resolved."""
    if channel.chat:
        from vaultcollab.phone.services.chats import connect_chat

        return connect_chat(channel)
    return service_of(channel.url).connect(channel.url, limits_of(channel.url), channel.proxy)
