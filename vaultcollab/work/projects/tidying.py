"""What follows a task's end. Only what has landed, or has changed nothing, is taken away."""

from collections.abc import Callable
from contextlib import suppress

from vaultcollab.errors import RefusedError
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Stage, Status
from vaultcollab.work.projects import landing, reviewers
from vaultcollab.work.projects.changes import offered_changes
from vaultcollab.work.projects.commands import end_leftovers
from vaultcollab.work.projects.workplace import (
    US,
    baseline_of,
    project_of,
    save_work,
    say_in_log,
    telling_of_obstacles,
    with_its_turn,
    workplace_of,
    worktree_of,
)
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.task import Task


def tidy(ctx: Context, task: Task, should_stop: Callable[[], bool]) -> None:
    for review in reviewers.under_way(ctx, task):
        cards.cancel(ctx, review.path, US, "")
    is_ours = ctx.config.project_named(task.begun_in) is not None  # or it has been removed
    if is_ours and task.state.delivery.key:
        with with_its_turn(ctx, task):
            if _has_landed_unnoticed(ctx, task):
                return
            _tidy_its_worktree(ctx, task, should_stop)
    elif is_ours and not task.state.retry:  # which goes on from the same baseline
        _tidy_in_place(ctx, task)
    with log.changing(ctx, task.card.path) as current:
        if current.stage is Stage.TIDY:
            log.append(ctx, current, EntryKind.TIDIED, US)


def _tidy_in_place(ctx: Context, task: Task) -> None:
    """Changes that nobody has accepted are still in the folder, so the way back stays too."""
    baseline, is_accepted = baseline_of(ctx, task), task.status is Status.DONE
    if not is_accepted and baseline.is_in_a_turn:
        with with_its_turn(ctx, task):  # its run may still be writing
            baseline.settle()
    if not is_accepted and baseline.earlier_texts.exists():
        say_in_log(ctx, task, "kept", ctx.say("project.kept.earlier_texts", folder=baseline.earlier_texts))
    baseline.forget(earlier_texts_too=is_accepted)


def _has_landed_unnoticed(ctx: Context, task: Task) -> bool:
    """A crash came after the branch had moved, and then a cancellation."""
    delivery, worktree = task.state.delivery, worktree_of(ctx, task)
    if not delivery.is_signed or delivery.landed or not worktree.tip():
        return False
    with log.changing(ctx, task.card.path) as current:
        return landing.record_if_landed(ctx, current, worktree)


def _tidy_its_worktree(ctx: Context, task: Task, should_stop: Callable[[], bool]) -> None:
    worktree, landed = worktree_of(ctx, task), task.state.delivery.landed
    end_leftovers(workplace_of(ctx, task).folder)
    if landed and project_of(ctx, task).push:
        _push(ctx, task, should_stop)
    if not (save_work(ctx, task) and task.status is Status.DONE):
        return
    worktree.set_aside_all_but(offered_changes(ctx, task))
    if later := worktree.branches_set_aside():
        say_in_log(ctx, task, "set_aside", ctx.say("project.set_aside", branches=", ".join(later)))
    kept = worktree.left_out() if worktree.exists else []
    if worktree.exists and not landed:
        kept += worktree.unknown_ignored()  # which may be all that it has made
    if kept:
        say_in_log(
            ctx, task, "kept", ctx.say("project.kept", folder=worktree.root, files=one_line(", ".join(kept)))
        )
    else:
        worktree.remove()


def _push(ctx: Context, task: Task, should_stop: Callable[[], bool]) -> None:
    """Once. If it is refused, its log has the reason, and the next landing pushes this one too."""
    from vaultcollab.work.projects.pushing import push  # it loads the gate

    delivery, repository = task.state.delivery, worktree_of(ctx, task).repository
    branch = delivery.offered.onto if delivery.offered else ""
    if (tip := repository.tip_of(branch)) and repository.git.is_ancestor(
        delivery.landed, tip
    ):  # or it was undone
        with suppress(RefusedError), telling_of_obstacles(ctx, task):
            push(ctx, repository, branch, delivery.landed, should_stop)
