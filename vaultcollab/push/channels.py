"""Adding, listing, testing and removing channels."""

import os
import re
from dataclasses import dataclass
from typing import Any

from vaultcollab.config.edit import edit_config, remove_from_config, spelt_key
from vaultcollab.config.model import VARIABLE, Channel
from vaultcollab.connectors.base import Message, Outcome, Result
from vaultcollab.connectors.services import (
    apprise_url,
    connect,
    limits_of,
    resolve,
    service_of,
    with_overrides,
)
from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.outbox import Attempt
from vaultcollab.push.courier import Courier, describe
from vaultcollab.push.health import channel_statuses
from vaultcollab.push.renaming import stranded
from vaultcollab.words import did_you_mean

_LONGEST_URL = 4096


@dataclass(frozen=True)
class ChannelInfo:
    """Never the URL, which is a secret."""

    name: str
    service: str
    per_day: int | None
    unset_variables: list[str]
    pending: int = 0
    last_error: str | None = None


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


def _unset(url: str) -> list[str]:
    return [name for name in VARIABLE.findall(url) if not os.environ.get(name)]


def _info(channel: Channel, pending: int = 0, last_error: str | None = None) -> ChannelInfo:
    url = apprise_url(VARIABLE.sub(lambda match: os.environ.get(match[1], ""), channel.url))
    limits = with_overrides(limits_of(url), channel)
    return ChannelInfo(
        channel.name, limits.name, limits.per_day or None, _unset(channel.url), pending, last_error
    )


def _find(ctx: Context, name: str) -> Channel:
    channels = ctx.config.channels
    found = next(
        (channel for known, channel in channels.items() if known.lower() == name.strip().lower()), None
    )
    if found is None:
        shown = "…" if "//" in name else name
        raise UsageError("unknown_channel", name=shown, nearest=did_you_mean(name, list(channels)))
    return found


def add_channel(ctx: Context, name: str, given: str) -> ChannelInfo:
    if not re.fullmatch(r"\w[\w -]{0,39}(?<! )", name):
        raise UsageError("usage.channel_name")
    if len(given) > _LONGEST_URL:
        raise UsageError("too_large", what="URL", limit=_LONGEST_URL)
    url = apprise_url(given)
    service_of(url).check(url)
    if not _unset(url):
        connect(resolve(url, os.environ))
    for channel in ctx.config.channels.values():
        if channel.name.lower() == name.lower() and channel.url == url:
            return _info(channel)
        if channel.name.lower() == name.lower() or channel.url == url:
            raise RefusedError("channel_exists", name=channel.name)

    def add(document: dict[str, Any]) -> None:
        key = spelt_key(document, "channels")
        if not document.get(key):
            document[key] = {}
        document[key][name] = {"url": url}

    return _info(edit_config(ctx.config.file, add).channels[name])


def remove_channel(ctx: Context, name: str) -> ChannelInfo:
    """Also one that was taken out of the configuration by hand, while something waits for it."""
    outbox = ctx.journal.outbox
    if count := stranded(ctx).get(name.strip()):
        info = ChannelInfo(name.strip(), "", None, [], count)
    else:
        channel = _find(ctx, name)
        info = _info(channel, outbox.pending_count(channel.name))
        remove_from_config(ctx.config.file, "channels", channel.name)
    with ctx.journal.transaction():
        outbox.remove_channel(info.name)
    return info


def list_channels(ctx: Context) -> Channels:
    statuses = channel_statuses(ctx)
    return Channels(
        [_info(ctx.config.channels[name], s.pending, s.last_error) for name, s in statuses.items()]
    )


def try_channels(ctx: Context, name: str | None) -> ChannelTests:
    channels = [_find(ctx, name)] if name else list(ctx.config.channels.values())
    if not channels:
        raise UsageError("no_channel")
    tests = [_try(ctx, channel) for channel in channels]
    return ChannelTests(all(test.ok for test in tests), tests)


def _try(ctx: Context, channel: Channel) -> ChannelTest:
    connector = Courier().prepare(ctx, channel)
    if isinstance(connector, Outcome):
        outcome = connector
    else:
        title, _, body = ctx.say("push.test", channel=channel.name).partition("\n")
        outcome = connector.send(Message(title, body))
        counts = outcome.result in (Result.ACCEPTED, Result.UNKNOWN)
        ctx.journal.outbox.add_attempt(channel.name, Attempt(ctx.clock(), counts, False))
    if accepted := outcome.result is Result.ACCEPTED:
        ctx.journal.outbox.reset_health(channel.name)  # mended: what waits need not sit out its backoff
    return ChannelTest(channel.name, accepted, outcome.result.value, describe(ctx, outcome))
