"""Adding, listing, testing and removing channels."""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.config.model import VARIABLE, Channel
from vaultcollab.format.config.values import may_be_a_proxy
from vaultcollab.phone.connectors import connect, limits_of_channel, resolve, with_overrides
from vaultcollab.phone.outbox.couriers import courier_for
from vaultcollab.phone.outbox.failures import describe_outcome
from vaultcollab.phone.outbox.health import ChannelStatus, channel_statuses, stranded
from vaultcollab.phone.services.chats import chat_key
from vaultcollab.phone.services.pushes import apprise_url, check_pasted, service_of
from vaultcollab.phone.transport.messages import Message
from vaultcollab.store.config_file import edit_config, remove_from_config, spelt_key
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Result
from vaultcollab.words import did_you_mean

_LONGEST_URL = 4096
_WHERE_IT_LEADS = ("chat", "url", "token", "person", "replies", "proxy")


@dataclass(frozen=True)
class ChannelInfo:
    """Never the URL, which is a secret."""

    name: str
    service: str
    per_day: int | None
    unset_variables: list[str]
    pending: int = 0
    last_error: str | None = None
    listening: bool | None = None  # None for a channel that only sends


@dataclass(frozen=True)
class Channels:
    channels: list[ChannelInfo]


@dataclass(frozen=True)
class ChannelTest:
    name: str
    ok: bool
    result: str
    answer: str


@dataclass(frozen=True)
class ChannelTests:
    ok: bool
    channels: list[ChannelTest]


def _unset(channel: Channel) -> list[str]:
    return [name for name in channel.variables if not os.environ.get(name)]


def _info(channel: Channel, status: ChannelStatus | None = None) -> ChannelInfo:
    url = VARIABLE.sub(lambda match: os.environ.get(match[1], ""), channel.url)
    limits = with_overrides(limits_of_channel(channel._replace(url=url)), channel)
    info = ChannelInfo(channel.name, limits.name, limits.per_day or None, _unset(channel))
    if status is None:
        return info
    return replace(info, pending=status.pending, last_error=status.last_error, listening=status.listening)


def _find(ctx: Context, name: str) -> Channel:
    channels = ctx.config.channels
    found = next(
        (channel for known, channel in channels.items() if known.lower() == name.strip().lower()), None
    )
    if found is None:
        shown = "…" if "//" in name else name
        raise UsageError("unknown_channel", name=shown, nearest=did_you_mean(name, list(channels)))
    return found


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w -]{0,39}(?<! )", name):
        raise UsageError("usage.channel_name")


def checked_proxy(given: str | None) -> str:
    if given and not may_be_a_proxy(given):
        raise UsageError("usage.proxy")
    return (given or "").strip()


def add_channel(ctx: Context, name: str, given: str, proxy: str | None) -> ChannelInfo:
    check_name(name)
    if len(given) > _LONGEST_URL:
        raise UsageError("too_large", what="URL", limit=_LONGEST_URL)
    wanted = Channel(name, url := apprise_url(given), proxy=checked_proxy(proxy))
    check_pasted(given)
    service_of(url).check(url)
    if not _unset(wanted):
        connect(resolve(wanted, os.environ))
    for channel in ctx.config.channels.values():
        is_namesake = channel.name.lower() == name.lower()
        if is_namesake and channel.url == url and wanted.proxy in ("", channel.proxy):
            return _info(channel)
        if is_namesake or channel.url == url:
            raise RefusedError("channel_exists", name=channel.name)
    return _info(save_channel(ctx, wanted))


def save_channel(ctx: Context, channel: Channel) -> Channel:
    """Where it leads. One that has its name keeps its other settings."""
    way = {key: str(value) for key in _WHERE_IT_LEADS if (value := getattr(channel, key))}

    def put(document: dict[str, Any]) -> None:
        key = spelt_key(document, "channels")
        if not document.get(key):
            document[key] = {}
        settings = document[key].setdefault(spelt_key(document[key], channel.name), {})
        for name, value in way.items():
            settings[spelt_key(settings, name)] = value

    return edit_config(ctx.config.file, put).channels[channel.name]


def remove_channel(ctx: Context, name: str) -> ChannelInfo:
    """Also one that was taken out of the configuration by hand, while something waits for it."""
    outbox = ctx.journal.outbox
    if count := stranded(ctx).get(name.strip()):
        info = ChannelInfo(name.strip(), "", None, [], count)
    else:
        channel = _find(ctx, name)
        info = replace(_info(channel), pending=outbox.pending_count(channel.name))
        remove_from_config(ctx.config.file, "channels", channel.name)
        ctx.journal.chats.forget(chat_key(channel))
    with ctx.journal.transaction():
        outbox.remove_channel(info.name)
    return info


def list_channels(ctx: Context) -> Channels:
    return Channels([_info(ctx.config.channels[name], each) for name, each in channel_statuses(ctx).items()])


def try_channels(ctx: Context, name: str | None) -> ChannelTests:
    channels = [_find(ctx, name)] if name else list(ctx.config.channels.values())
    if not channels:
        raise UsageError("no_channel")
    tests = [_try(ctx, channel) for channel in channels]
    return ChannelTests(all(test.ok for test in tests), tests)


def _try(ctx: Context, channel: Channel) -> ChannelTest:
    message = Message.from_text(ctx.say("push.test", channel=channel.name))
    outcome = courier_for(channel).try_out(ctx, channel, message)
    if accepted := outcome.result is Result.ACCEPTED:
        ctx.journal.outbox.reset_health(channel.name)  # mended: what waits need not sit out its backoff
    return ChannelTest(channel.name, accepted, outcome.result.value, describe_outcome(ctx, outcome))
