"""Putting a submission before whoever decides on it, and taking it back if its author goes on."""

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Submitted, Work
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.projects import reviewers
from vaultcollab.work.projects.changes import changed_file_lines
from vaultcollab.work.projects.workplace import US, for_a_log, project_of, save_work, worktree_of
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task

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
        ctx.say("project.lands_on", branch=work.onto) if work.commit else "",
    )
    record_work(ctx, task, EntryKind.OFFERED, work, "\n".join(filter(None, lines)))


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
        wanted = reviewers.wanted_reviewers(ctx, task, reviewers.reviews_of_every_try(ctx, task))
        is_plain = not (project_of(ctx, task).check or wanted)
    if is_plain and not reviewers.under_way(ctx, task):
        offer(ctx, task, Work(task.state.ending_id))


def after_a_run(ctx: Context, task: Task, agent: str) -> None:
    """Call with the turn. If its author has gone on after handing it in, that is what is handed in."""
    delivery = task.state.delivery
    if not delivery.key or delivery.is_signed:
        return
    worktree, tip, seen = worktree_of(ctx, task), save_work(ctx, task), delivery.offered or delivery.checked
    if not (tip and seen) or task.status is not Status.SUBMITTED or task.author != agent:
        return
    if worktree.repository.git.changes_between(seen.commit or worktree.start().base, tip):
        with log.changing(ctx, task.card.path) as current:
            if (earlier := current.state.ended_by) and earlier.id == seen.submission:
                data = Submitted(project=task.begun_in, amends=earlier.id)
                log.append(
                    ctx, current, EntryKind.SUBMITTED, agent, log.words_of(ctx, current, earlier), data
                )
