"""What a submission has changed, for the person and for its reviewers."""

from collections.abc import Sequence

from vaultcollab.format.entries.records import Work
from vaultcollab.store.context import Context
from vaultcollab.work.pins import difference
from vaultcollab.work.pins.exclusions import is_secret_file
from vaultcollab.work.pins.files import hash_files, label_of, seal
from vaultcollab.work.pins.record import Change, Checkout, Pins, Rules
from vaultcollab.work.pins.summary import ChangedFile, file_lines, lines_for
from vaultcollab.work.projects.baseline import FolderChange
from vaultcollab.work.projects.workplace import baseline_of, workplace_of, worktree_of
from vaultcollab.work.projects.worktree import TaskWorktree
from vaultcollab.work.tasks.task import Task

_A_PLAIN_FILE = "100644"


def checkout_for(ctx: Context, worktree: TaskWorktree, work: Work) -> Checkout:
    """From its commit, whatever has become of the worktree's files."""
    git = worktree.repository.git
    lines, changes = git.lines_between(work.base, work.commit), {}
    for path, change in git.changes_between(work.base, work.commit).items():
        if is_secret_file(ctx, worktree.root / path):
            changes[path] = Change(change.mode, seal(ctx, change.was), seal(ctx, change.now))
        else:
            changes[path] = Change(change.mode, change.was, change.now, *lines.get(path, ()))
    root, repository = label_of(ctx, worktree.root), label_of(ctx, git.repository)
    return Checkout(root, repository, git.tree_of(work.base), True, changes)


def offered_changes(ctx: Context, task: Task) -> dict[str, Change]:
    work, git = task.state.delivery.offered, worktree_of(ctx, task).repository.git
    return git.changes_between(work.base, work.commit) if work and work.commit else {}


def pins_for(ctx: Context, task: Task, work: Work, checks: Sequence[str]) -> Pins:
    if work.commit:
        pins = Pins(checks, (), {}, Rules.CURRENT, (), [checkout_for(ctx, worktree_of(ctx, task), work)])
    else:
        folder, changes = workplace_of(ctx, task).folder, baseline_of(ctx, task).changes()
        files = [folder] if changes is None else [folder / change.path for change in changes]
        pins = Pins(checks, [label_of(ctx, file) for file in files], {}, Rules.CURRENT)
    return pins._replace(files=hash_files(ctx, pins))


def changed_file_lines(ctx: Context, task: Task, work: Work, most: int) -> list[str]:
    if work.commit:
        checkout = checkout_for(ctx, worktree_of(ctx, task), work)
        return file_lines(ctx, Pins((), (), {}, Rules.CURRENT, (), [checkout]), most)
    if (changes := [] if task.state.delivery.key else baseline_of(ctx, task).changes()) is None:
        return [ctx.say("project.changes_unknown")]
    listed = [
        ChangedFile(each.path, Change(_A_PLAIN_FILE, "", "" if each.is_deleted else each.path, *each.lines))
        for each in changes
    ]
    return lines_for(ctx, listed, most) or [ctx.say("project.no_changes")]


def diff_of(ctx: Context, task: Task, work: Work, room: difference.Room) -> str:
    """Masked."""
    if work.commit:
        worktree = worktree_of(ctx, task)
        checkout = checkout_for(ctx, worktree, work)
        # In the project's own checkout, which is there even if the worktree is not.
        return difference.of_checkout(
            ctx, checkout._replace(root=label_of(ctx, worktree.repository.git.root)), room
        )
    changes = [] if task.state.delivery.key else baseline_of(ctx, task).changes() or []
    texts = [difference.FileText(each.path, _state_of(each), each.hunks) for each in changes]
    return difference.of_texts(ctx, texts, room)


def _state_of(change: FolderChange) -> str:
    return "deleted" if change.is_deleted else "new" if change.is_new else "changed"
