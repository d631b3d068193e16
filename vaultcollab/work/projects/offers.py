"""Putting a submission before whoever decides on it, and taking it back if its author goes on."""

from collections.abc import Iterator
from contextlib import contextmanager

from vaultcollab.errors import skipping
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Submitted, Work
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.pins.exclusions import WORKTREES
from vaultcollab.work.projects import reviewers
from vaultcollab.work.projects.changes import changed_file_lines
from vaultcollab.work.projects.workplace import (
    US,
    baseline_of,
    begin_its_turn,
    for_a_log,
    project_of,
    save_work,
    worktree_of,
)
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task, find_task

_MOST_LISTED = 6


def offer(ctx: Context, task: Task, work: Work) -> None:
    """Its text is what the person is shown, on any machine."""
    approved = ctx.say("push.comma").join(work.reviewers.split(","))
    worktree = worktree_of(ctx, task) if task.state.delivery.key else None
    left_out = worktree.left_out() if worktree and worktree.exists else []
    lines = (
        ctx.say("project.check_passed") if work.check else ctx.say("project.no_check") if work.commit else "",
        ctx.say("project.approved_by", names=approved) if approved else "",
        *changed_file_lines(ctx, task, work, _MOST_LISTED),
        ctx.say("project.left_out", files=one_line(", ".join(left_out))) if left_out else "",
        _what_a_yes_does(ctx, task, work) if worktree else _what_a_no_leaves(ctx, task),
    )
    record_work(ctx, task, EntryKind.OFFERED, work, "\n".join(filter(None, lines)))


def _what_a_yes_does(ctx: Context, task: Task, work: Work) -> str:
    key = "project.lands_on.pushed" if project_of(ctx, task).push else "project.lands_on"
    return ctx.say(key, branch=work.onto) if work.commit else ""


def _what_a_no_leaves(ctx: Context, task: Task) -> str:
    if (baseline := baseline_of(ctx, task)).earlier_texts.exists():
        return ctx.say("project.made_already.kept", folder=f"{WORKTREES}/{baseline.earlier_texts.name}")
    return "" if baseline.changes() == [] else ctx.say("project.made_already")


def record_work(ctx: Context, seen: Task, kind: EntryKind, work: Work, text: str = "") -> None:
    """Unless the task has gone on meanwhile."""
    with log.changing(ctx, seen.card.path) as task:
        if task.stage and task.status is Status.SUBMITTED and task.state.ending_id == work.submission:
            log.append(ctx, task, kind, US, for_a_log(ctx, text), work)


def after_submitting(ctx: Context, task: Task) -> None:
    """The work is safe at once, and a task with nothing to check or to land can be accepted at once."""
    if task.state.delivery.key:
        worktree, tip = worktree_of(ctx, task), save_work(ctx, task)
        git = worktree.repository.git
        is_plain = bool(tip) and git.tree_of(tip) == git.tree_of(worktree.start().base)
    else:
        baseline_of(ctx, task).settle()
        wanted = reviewers.wanted_reviewers(ctx, task, reviewers.reviews_of_every_try(ctx, task))
        is_plain = not (project_of(ctx, task).check or wanted)
    if is_plain and not reviewers.under_way(ctx, task):
        offer(ctx, task, Work(task.state.ending_id))


def after_a_run(ctx: Context, task: Task, agent: str) -> None:
    """In its worktree. Call with the turn."""
    if task.state.delivery.is_signed:
        return
    worktree, tip, seen = worktree_of(ctx, task), save_work(ctx, task), _seen(task, agent)
    if tip and seen and worktree.repository.git.changes_between(seen.commit or worktree.start().base, tip):
        _amend(ctx, task, seen)


@contextmanager
def running_in_place(ctx: Context, task: Task, agent: str) -> Iterator[None]:
    """Call with the turn. What changes meanwhile is that task's work."""
    with skipping(task.id):
        begin_its_turn(ctx, task)
    yield
    with skipping(task.id):
        handed_in = (baseline := baseline_of(ctx, task)).changes()
        has_gone_on = baseline.settle() != handed_in
        if has_gone_on and (seen := _seen(task := find_task(ctx, task.card.path), agent)):
            _amend(ctx, task, seen)


def _seen(task: Task, agent: str) -> Work | None:
    """What that agent has handed in, if it has been looked at already."""
    is_its_submission = task.status is Status.SUBMITTED and task.author == agent
    return task.state.delivery.offered or task.state.delivery.checked if is_its_submission else None


def _amend(ctx: Context, task: Task, seen: Work) -> None:
    """Its author has gone on after handing it in, so that is what is handed in."""
    with log.changing(ctx, task.card.path) as current:
        if (earlier := current.state.ended_by) and earlier.id == seen.submission:
            data = Submitted(project=task.begun_in, amends=earlier.id)
            words = log.words_of(ctx, current, earlier)
            log.append(ctx, current, EntryKind.SUBMITTED, task.author, words, data)
