"""From a channel in the configuration to its connector and its limits."""

from collections.abc import Mapping

from vaultcollab.errors import UsageError
from vaultcollab.format.config.model import VARIABLE, Channel
from vaultcollab.format.config.values import proxy_url
from vaultcollab.phone.services.chats import chat_service, connect_chat
from vaultcollab.phone.services.pushes import apprise_url, limits_of, service_of
from vaultcollab.phone.transport.connector import DAY, Connector, Limits, Rate


def limits_of_channel(channel: Channel) -> Limits:
    if not channel.chat:
        return limits_of(apprise_url(channel.url))
    return chat_service(channel.chat).connector(channel).limits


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


def _expanded(given: str, environment: Mapping[str, str]) -> str:
    if missing := [name for name in VARIABLE.findall(given) if not environment.get(name, "").strip()]:
        raise UsageError("channel_url.variable", name=missing[0])
    return VARIABLE.sub(lambda match: environment[match[1]].strip(), given)


def resolve(channel: Channel, environment: Mapping[str, str]) -> Channel:
    """With its variables filled in. Raises `UsageError` rather than let a message go astray."""
    url, token, person, replies, given_proxy = (
        _expanded(value, environment)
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
        return connect_chat(channel)
    from vaultcollab.phone.transport.apprise_sender import AppriseConnector  # which is slow to load

    return AppriseConnector(service_of(channel.url), channel.url, limits_of(channel.url), channel.proxy)
