"""`watch --once`: scan, wait for stillness, send what is due."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from vaultcollab.config.model import Channel
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError
from vaultcollab.push.courier import Courier
from vaultcollab.push.health import ChannelStatus, channel_statuses, load_health
from vaultcollab.push.replies import Result
from vaultcollab.scan.refresh import Progress
from vaultcollab.scan.stillness import settle
from vaultcollab.tasks.upkeep import tend
from vaultcollab.watch import generated, rounds

log = logging.getLogger(__name__)
_WORTH_WAITING = 10  # seconds, for a channel's next turn


@dataclass(frozen=True)
class Watched:
    notes: int
    channels: dict[str, ChannelStatus]


def summary(ctx: Context) -> Watched:
    return Watched(sum(ctx.journal.index.counts().values()), channel_statuses(ctx))


def watch_once(ctx: Context, report: rounds.Report, progress: Progress | None) -> Watched:
    failures: list[VaultcollabError] = []
    with rounds.surviving(ctx, failures):
        rounds.scan(ctx, None, afresh=True, logged=True, progress=progress)
        if ctx.config.primary:
            tend(ctx)
        deadline = ctx.clock() + 3 * ctx.config.still_after + 1
        while (due := settle(ctx)) is not None and due < deadline:
            time.sleep(max(due - ctx.clock(), 0.01))
        generated.write_state(ctx, even_if_same=True)
        rounds.tidy(ctx)
    for failure in failures:
        log.error("%s", failure, exc_info=failure, extra={"routine": True})
    rounds.count_failure(ctx, next(iter(failures), None))
    rounds.hand_over(ctx, report)
    channels = list(ctx.config.channels.values()) if ctx.config.primary else []
    with ThreadPoolExecutor(max(len(channels), 1)) as pool:
        sent = list(pool.map(partial(_send_due, ctx), channels))
        rounds.hand_over(ctx, report)  # a broken channel is reported through the others
        list(pool.map(partial(_send_due, ctx), [c for c, ok in zip(channels, sent, strict=True) if ok]))
    with rounds.surviving(ctx, failures):
        generated.write_state(ctx, even_if_same=False)
        generated.write_overview(ctx)
    if failures:
        raise failures[0]
    if unsent := [channel.name for channel, ok in zip(channels, sent, strict=True) if not ok]:
        raise VaultcollabError(
            "not_sent", channels=[f"{name}: {load_health(ctx, name).error}" for name in unsent]
        )
    return summary(ctx)


def _send_due(ctx: Context, channel: Channel) -> bool:
    """False if something is due and the channel fails. Each channel gets one try."""
    courier, started = Courier(), ctx.clock()
    with closing(ctx.journal.database):
        while plan := courier.deliver(ctx, channel):
            failing = plan.reason in tuple(Result)
            delay = plan.at - ctx.clock()
            tried = failing and load_health(ctx, channel.name).failed_at >= started
            if delay > _WORTH_WAITING or (tried and delay > 0) or ctx.clock() > started + 12 * _WORTH_WAITING:
                return not failing
            if tried and not load_health(ctx, channel.name).detail:
                return False
            time.sleep(max(delay, 0))
    return True
