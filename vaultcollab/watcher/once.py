"""`watch --once`: the watcher's jobs in turn, waiting where that is short. It wakes no agent."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from vaultcollab.errors import VaultcollabError
from vaultcollab.format.config.model import Channel
from vaultcollab.phone.outbox.budget import Hold
from vaultcollab.phone.outbox.couriers import courier_for
from vaultcollab.phone.outbox.health import ChannelStatus, channel_statuses, follow_channels
from vaultcollab.scan.scanner import Progress, Trust, refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.watcher import jobs
from vaultcollab.watcher.projects import advance_projects
from vaultcollab.watcher.schedule import Job, Prompt, Work, attempt
from vaultcollab.watcher.state_file import StateFile

logger = logging.getLogger(__name__)
_WORTH_WAITING = 10  # seconds, for a channel's next turn


@dataclass(frozen=True)
class Watched:
    notes: int
    channels: dict[str, ChannelStatus]


def summary(ctx: Context) -> Watched:
    return Watched(sum(ctx.journal.index.counts().values()), channel_statuses(ctx))


def watch_once(ctx: Context, report: jobs.Report, progress: Progress | None) -> Watched:
    housekeeping = jobs.housekeeping(StateFile())
    looking: list[Work] = [partial(_scan, progress), _catch_up, _hear_chats, advance_projects]
    looking += (partial(_to_the_end, job.work) for job in housekeeping)
    jobs.count_failure(ctx, failure := _first_failure(ctx, *looking))
    unsent = _first_failure(ctx, partial(_send_all, report))
    ungenerated = _first_failure(ctx, *_after_a_change(housekeeping))
    if first := failure or unsent or ungenerated:
        raise first
    return summary(ctx)


def _first_failure(ctx: Context, *works: Work) -> VaultcollabError | None:
    """Does them in turn, as far as they succeed."""
    for work in works:
        if isinstance(failure := attempt(work, ctx), VaultcollabError):
            logger.error("%s", failure, exc_info=failure, extra={"routine": True})
            return failure
    return None


def _to_the_end(work: Work, ctx: Context) -> None:
    """Some work is done in batches."""
    while (due := work(ctx)) and due <= ctx.clock():
        pass


def _scan(progress: Progress | None, ctx: Context) -> None:
    jobs.log_scan(ctx, refresh(ctx, trust=Trust.HASHES, progress=progress))


def _after_a_change(listed: list[Job]) -> list[Work]:
    return [job.work for job in listed if job.prompted_by & Prompt.CHANGE]


def _catch_up(ctx: Context) -> None:
    """Until all is still, or it is clear that it will not be soon."""
    deadline = ctx.clock() + 3 * max(ctx.config.still_after, 1) + 1
    works = [job.work for job in jobs.catching_up()]
    while moments := [
        due for work in (jobs.hash_large_files, *works) if (due := work(ctx)) and due < deadline
    ]:
        time.sleep(max(min(moments) - ctx.clock(), 0.01))
        works = _after_a_change(jobs.catching_up())


def _hear_chats(ctx: Context) -> None:
    if paired := [channel for channel in ctx.config.active_channels.values() if channel.chat]:
        from vaultcollab.watcher import chats

        with ThreadPoolExecutor(len(paired)) as pool:
            list(pool.map(partial(chats.poll_once, ctx), paired))
        chats.handle_all(ctx)


def _send_all(report: jobs.Report, ctx: Context) -> None:
    follow_channels(ctx)
    jobs.hand_over(ctx, report)
    channels = list(ctx.config.active_channels.values())
    with ThreadPoolExecutor(max(len(channels), 1)) as pool:
        sent = list(pool.map(partial(_send_due, ctx), channels))
        working = [channel for channel, ok in zip(channels, sent, strict=True) if ok]
        jobs.hand_over(ctx, report)  # a broken channel is reported through the others
        list(pool.map(partial(_send_due, ctx), working))
    if broken := [channel.name for channel in channels if channel not in working]:
        raise VaultcollabError(
            "not_sent", channels=[f"{name}: {ctx.journal.outbox.health(name).error}" for name in broken]
        )


def _send_due(ctx: Context, channel: Channel) -> bool:
    """False if something is due and the channel fails. Each channel gets one try."""
    courier, started = courier_for(channel), ctx.clock()
    with closing(ctx.journal.database):
        while due := courier.deliver(ctx, channel):
            health, delay = ctx.journal.outbox.health(channel.name), due.at - ctx.clock()
            failing = due.hold is Hold.BACKOFF
            tried = failing and health.failed_at >= started
            if delay > _WORTH_WAITING or (tried and delay > 0) or ctx.clock() > started + 12 * _WORTH_WAITING:
                return not failing
            if tried and health.detail is Detail.EXCERPTS:  # else it is to be tried with less in it
                return False
            time.sleep(max(delay, 0))
    return True
