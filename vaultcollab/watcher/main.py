"""`watch`: take the space's lock, open the log, and run once or for good."""

import logging
import threading
from contextlib import suppress

from vaultcollab.scan.scanner import Progress
from vaultcollab.store.context import Context
from vaultcollab.watcher.jobs import Report
from vaultcollab.watcher.logfile import logging_to
from vaultcollab.watcher.loop import Watcher
from vaultcollab.watcher.once import Watched, summary, watch_once
from vaultcollab.watcher.process import sole_watcher, stop_file
from vaultcollab.watcher.surroundings import Reloader

logger = logging.getLogger(__name__)


class _Stopped(BaseException):
    """Ends a long first scan between two batches. The next one goes on from there."""


def watch(
    ctx: Context, *, once: bool, stop: threading.Event, report: Report, progress: Progress | None
) -> Watched:
    reloader = Reloader(ctx)

    def should_stop() -> bool:
        return stop.is_set() or stop_file(ctx.state).exists()

    def advance(done: int, total: int) -> None:
        if should_stop():
            raise _Stopped
        if progress:
            progress(done, total)

    with logging_to(lambda: reloader.ctx, report):
        while True:
            with sole_watcher(ctx := reloader.ctx), suppress(_Stopped):
                _greet(ctx, report, once)
                if once:
                    return watch_once(ctx, report, progress)
                _end_leftovers(ctx)
                Watcher(reloader, report, advance).run(should_stop)
            if reloader.ctx.state == ctx.state:
                logger.info("%s", ctx.say("cli.watch.stopped"))
                return summary(reloader.ctx)


def _greet(ctx: Context, report: Report, once: bool) -> None:
    if not once:
        logger.info("%s", ctx.say("cli.watch.started", space=ctx.root))
    if not ctx.config.primary:
        report(ctx.say("cli.watch.secondary"))
    elif not ctx.config.channels:
        report(ctx.say("cli.watch.no_channel"))


def _end_leftovers(ctx: Context) -> None:
    if ctx.journal.waking.runs_since(ctx.clock()):
        from vaultcollab.agents.waker import end_leftovers

        end_leftovers(ctx)
