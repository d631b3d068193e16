"""How things stand."""

from collections import Counter
from dataclasses import dataclass

from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.mail.check import Problem, describe_problem, note_problems
from vaultcollab.push.health import ChannelStatus, channel_statuses
from vaultcollab.scan.refresh import refresh
from vaultcollab.tasks.catalog import all_tasks, look_up
from vaultcollab.tasks.state import UNFINISHED
from vaultcollab.watch.process import WatcherStatus, watcher_status


@dataclass(frozen=True)
class Status:
    space: str
    config: str
    primary: bool
    watcher: WatcherStatus
    channels: dict[str, ChannelStatus]
    unread: dict[str, int]
    tasks: dict[str, int]
    problems: list[Problem]


def as_problem(ctx: Context, error: Exception, path: str = "") -> Problem:
    known = explain(error, ctx.config.language)
    return Problem(path, known.code, known.message, known.hint)


def status(ctx: Context) -> Status:
    """It answers even when the vault cannot be scanned, which is when it is needed most."""
    problems = []
    try:
        refresh(ctx)
    except (VaultcollabError, OSError) as error:
        problems.append(as_problem(ctx, error))
    tasks = all_tasks(ctx)
    contested = (task for task in tasks if task.state.rivals and task.status in UNFINISHED)
    problems += note_problems(ctx)
    problems += [describe_problem(ctx, "claimed_twice", task.card.path) for task in contested]
    problems += [
        describe_problem(ctx, "missing_dependency", task.card.path, name=name)
        for task in tasks
        for name in (task.fields.get("after", ()) if task.status == "open" else ())
        if len(look_up(ctx, name)) != 1
    ]
    problems += [describe_problem(ctx, "paused", path) for path in ctx.journal.waking.pauses().values()]
    return Status(
        space=str(ctx.root),
        config=str(ctx.config.file),
        primary=ctx.config.primary,
        watcher=watcher_status(ctx),
        channels=channel_statuses(ctx),
        unread={agent: ctx.journal.reading.unread_count(agent) for agent in ctx.config.agents},
        tasks=dict(Counter(task.status for task in tasks)),
        problems=problems,
    )
