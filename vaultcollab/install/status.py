"""`status`: the watcher, the channels, the counts, and the problems that are cheap to find."""

from collections import Counter
from dataclasses import dataclass

from vaultcollab.attention.rests import current_rests
from vaultcollab.attention.unclear import not_understood
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.format.times import with_offset
from vaultcollab.mail.check import Problem, describe_problem, note_problems
from vaultcollab.phone.outbox.health import ChannelStatus, channel_statuses, stranded
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import UNFINISHED
from vaultcollab.watcher.generated import write_after_command
from vaultcollab.watcher.process import WatcherStatus, watcher_status
from vaultcollab.work.gate.problems import gate_problems
from vaultcollab.work.tasks.table import current_tasks


@dataclass(frozen=True)
class SpaceStatus:
    space: str
    config: str
    primary: bool
    watcher: WatcherStatus
    channels: dict[str, ChannelStatus]
    unread: dict[str, int]
    tasks: dict[str, int]
    resting: dict[str, str]  # when each such agent goes on
    problems: list[Problem]


def as_problem(ctx: Context, error: Exception, path: str = "") -> Problem:
    known = explain(error, ctx.config.language)
    return Problem(path, known.code, known.message, known.hint)


def status(ctx: Context) -> SpaceStatus:
    """It answers even when the vault cannot be scanned, which is when it is needed most."""
    problems = []
    try:
        if run_pass(ctx).has_acted and not ctx.is_watched:
            write_after_command(ctx, needs_a_pass=False)
    except (VaultcollabError, OSError) as error:
        problems.append(as_problem(ctx, error))
    tasks = current_tasks(ctx)
    contested = (task for task in tasks.to_check() if task.contested and task.status in UNFINISHED)
    problems += note_problems(ctx)
    problems += [describe_problem(ctx, "claimed_twice", task.path) for task in contested]
    problems += [*not_understood(ctx), *gate_problems(ctx)]
    counts = Counter(tasks.counts(reviews=False)) + Counter(tasks.counts(reviews=True))
    problems += [
        describe_problem(ctx, "stranded", name=name, count=count) for name, count in stranded(ctx).items()
    ]
    problems += [describe_problem(ctx, "paused", path) for path in ctx.journal.waking.pauses().values()]
    return SpaceStatus(
        space=str(ctx.root),
        config=str(ctx.config.file),
        primary=ctx.config.primary,
        watcher=watcher_status(ctx),
        channels=channel_statuses(ctx),
        unread={agent: ctx.journal.reading.unread_count(agent) for agent in ctx.config.agents},
        tasks={status.value: count for status, count in counts.items()},
        resting={rest.agent: with_offset(rest.until) for rest in current_rests(ctx)},
        problems=problems,
    )
