"""Putting exactly the signed changes on the project's branch, as one commit, once."""

from typing import NamedTuple

from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Landed, Ruled, Work
from vaultcollab.format.names import USER
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Stage
from vaultcollab.work.projects.merging import Merged
from vaultcollab.work.projects.workplace import US, project_of, worktree_of
from vaultcollab.work.projects.worktree import Start, TaskWorktree
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.task import Task

_TRAILER = "Vaultcollab-Submission"


class Overtaken(NamedTuple):
    """The branch has moved, and there is more to do in the worktree before anything can land."""

    start: Start  # where the branch now stands
    merged: Merged
    cause: str  # names the sentence for why it is to be signed anew. Empty if it needs only the check


def sign(ctx: Context, name: str, commit: str, words: str) -> Task:
    with log.changing(ctx, name) as task:
        return log.append(ctx, task, EntryKind.SIGNED, USER, words, Ruled(commit=commit))


def try_to_land(ctx: Context, name: str, by: str = US) -> Overtaken | None:
    """It is quick, and needs nothing of the worktree. It raises whatever is in the way."""
    with log.changing(ctx, name) as task:  # so that nothing is cancelled halfway
        delivery = task.state.delivery
        if task.stage is not Stage.LAND or not delivery.offered or task.typed or task.fields.is_on_hold:
            return None
        signed, worktree = delivery.offered, worktree_of(ctx, task)
        repository, git = worktree.repository, worktree.repository.git
        if record_if_landed(ctx, task, worktree, by):
            return None
        start, cause = present_start(worktree, Start(signed.onto, signed.base))
        merged = worktree.merged(signed.commit, signed.base, start)
        if cause := cause or ("same_files" if merged.shared else ""):
            return Overtaken(start, merged, cause)
        changes = git.changes_between(start.base, merged.tree)
        repository.require_room(start.onto, changes)
        was_checked = merged.tree == git.tree_of((delivery.checked or signed).commit)
        if changes and project_of(ctx, task).check and not was_checked:
            return Overtaken(start, merged, "")
        commit = repository.commit(merged.tree, [start.base], _message(ctx, task, signed))
        repository.advance(start.onto, start.base, commit)
        _record(ctx, task, Landed(commit, start.onto), by)
    return None


def present_start(worktree: TaskWorktree, earlier: Start) -> tuple[Start, str]:
    """Where the branch stands now, and what has become of it, if it has not simply gone on."""
    repository, onto = worktree.repository, worktree.start().onto
    if not (tip := repository.tip_of(onto)) or onto != earlier.onto:
        onto = onto if tip else repository.current_branch()
        return Start(onto, repository.tip_of(onto)), "branch_gone"
    return Start(onto, tip), "" if repository.git.is_ancestor(earlier.base, tip) else "rewritten"


def record_if_landed(ctx: Context, task: Task, worktree: TaskWorktree, by: str = US) -> bool:
    """Call inside `log.changing`. A crash may have come between the branch and the log."""
    signed, onto = task.state.delivery.offered, worktree.start().onto
    if signed is None or not (tip := worktree.repository.tip_of(onto)):
        return False
    search = ("--fixed-strings", f"--grep={_trailer(signed)}", tip, f"^{signed.base}", "--")
    if commit := worktree.repository.git.line("rev-list", "-1", *search):
        _record(ctx, task, Landed(commit, onto), by)
    return bool(commit)


def _record(ctx: Context, task: Task, landed: Landed, by: str) -> None:
    log.append(ctx, task, EntryKind.LANDED, by, in_words(ctx, *landed), landed)


def in_words(ctx: Context, commit: str, branch: str) -> str:
    return ctx.say("project.landed", branch=branch, commit=commit[:7])


def _trailer(signed: Work) -> str:
    return f"{_TRAILER}: {one_line(signed.submission)}"


def _message(ctx: Context, task: Task, signed: Work) -> str:
    """Each value is one line, so that none can pass for a trailer."""
    mask = ctx.credentials.reload().mask
    reviewers = (f"Reviewed-by: {one_line(name)}" for name in signed.reviewers.split(",") if name.strip())
    trailers = (
        f"Task: {one_line(mask(task.id))}",
        f"Agent: {one_line(task.author)}",
        *reviewers,
        _trailer(signed),
    )
    return "\n".join([one_line(mask(task.card.title)), "", *trailers, ""])
