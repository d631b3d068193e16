"""What is done in each stage between a submission and its landing."""

from collections.abc import Callable
from contextlib import suppress

from vaultcollab.errors import UsageError, explain
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Work
from vaultcollab.format.names import USER
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status
from vaultcollab.work.pins.summary import bullets
from vaultcollab.work.projects import landing, reviewers
from vaultcollab.work.projects.changes import offered_changes
from vaultcollab.work.projects.commands import as_for_a_run, require_program, run_command
from vaultcollab.work.projects.landing import Overtaken
from vaultcollab.work.projects.merging import Merged
from vaultcollab.work.projects.offers import offer, record_work
from vaultcollab.work.projects.setbacks import send_back
from vaultcollab.work.projects.turns import BusyError
from vaultcollab.work.projects.workplace import (
    US,
    baseline_of,
    make_ready,
    making_by_products,
    project_of,
    save_work,
    telling_of_obstacles,
    with_its_turn,
    workplace_of,
    worktree_of,
)
from vaultcollab.work.reviews.minutes import findings_of
from vaultcollab.work.tasks.task import Task

ShouldStop = Callable[[], bool]
_PASSED = "passed"


def check(ctx: Context, task: Task, should_stop: ShouldStop) -> None:
    with with_its_turn(ctx, task):
        if task.state.delivery.key:
            make_ready(ctx, task, task.author, should_stop)
            work = _committed(ctx, task)
            has_changes = bool(work and work.commit)
        else:
            work, has_changes = Work(task.state.ending_id), baseline_of(ctx, task).settle() != []
        if work and has_changes:
            _run_check(ctx, task, work, should_stop)
        elif work:
            record_work(ctx, task, EntryKind.CHECKED, work)


def _committed(ctx: Context, task: Task) -> Work | None:
    """On top of what the branch has gained meanwhile. None if it has gone back to its author."""
    worktree, nothing = worktree_of(ctx, task), Work(task.state.ending_id)
    try:
        tip = save_work(ctx, task)
    except UsageError as too_much:
        send_back(ctx, task, "too_large", reason=explain(too_much, ctx.config.language))
        return None
    git, earlier = worktree.repository.git, worktree.start()
    if git.tree_of(tip) == git.tree_of(earlier.base):
        return nothing
    if unsettled := worktree.unsettled_conflicts(earlier.base, tip):
        send_back(ctx, task, "markers", bullets(unsettled))
        return None
    start, _ = landing.present_start(worktree, earlier)
    if start != earlier:
        merged = worktree.merged(tip, earlier.base, start)
        tip = worktree.move_to(start, merged.tree)
        if merged.conflicts:
            send_back(ctx, task, "conflicts", _files_in(ctx, merged), branch=start.onto)
            return None
    has_changes = git.tree_of(tip) != git.tree_of(start.base)
    return nothing._replace(base=start.base, commit=tip, onto=start.onto) if has_changes else nothing


def _files_in(ctx: Context, merged: Merged) -> str:
    cleanly = [path for path in merged.shared if path not in merged.conflicts]
    lists = {"to_settle": merged.conflicts, "merged": cleanly}
    return "\n\n".join(
        f"{ctx.say(f'project.{key}')}\n{bullets(paths)}" for key, paths in lists.items() if paths
    )


def _run_check(ctx: Context, task: Task, work: Work, should_stop: ShouldStop) -> None:
    place, project = workplace_of(ctx, task), project_of(ctx, task)
    if project.check:
        require_program(project, project.check, setting := as_for_a_run(ctx, task.author, place.folder))
        with making_by_products(ctx, place, new_files_only=True):
            done = run_command(ctx, project.check, setting, should_stop)
        if done.failure:
            cause = "check_again" if task.state.delivery.is_signed else "check"
            send_back(ctx, task, cause, done.output, failure=done.failure, branch=work.onto)
            return
    record_work(ctx, task, EntryKind.CHECKED, work._replace(check=_PASSED if project.check else ""))


def review(ctx: Context, task: Task, should_stop: ShouldStop) -> None:
    if (work := task.state.delivery.checked) is None or reviewers.under_way(ctx, task):
        return
    with with_its_turn(ctx, task):
        standing = reviewers.standing_of(ctx, task, work)
        if failed := standing.objection:
            send_back(
                ctx, task, "stale" if failed.status is Status.STALE else "review", findings_of(ctx, failed)
            )
        elif standing.to_ask:
            make_ready(ctx, task, task.author, should_stop)
            reviewers.ask(ctx, task, work, standing.to_ask)
        else:
            offer(ctx, task, work._replace(reviewers=",".join(standing.approved_by)))


def land(ctx: Context, task: Task, should_stop: ShouldStop) -> None:
    signed = task.state.delivery.offered
    if signed is None or (overtaken := landing.try_to_land(ctx, task.card.path)) is None:
        return
    with with_its_turn(ctx, task):
        make_ready(ctx, task, task.author, should_stop)
        commit = catch_up(ctx, task, overtaken)
        if not overtaken.cause:
            _run_check(ctx, task, signed._replace(base=overtaken.start.base, commit=commit), should_stop)


def catch_up(ctx: Context, task: Task, overtaken: Overtaken, by: str = US) -> str:
    """Call with the turn. The worktree gets the moved branch with the signed changes, and no later ones."""
    worktree, (start, merged, cause) = worktree_of(ctx, task), overtaken
    save_work(ctx, task)
    worktree.set_aside_all_but(offered_changes(ctx, task))
    commit = worktree.move_to(start, merged.tree)
    if cause:
        send_back(ctx, task, cause, _files_in(ctx, merged), by, branch=start.onto)
    return commit


def land_at_once(ctx: Context, task: Task) -> Overtaken | None:
    """As much as needs no command, for the reply to a signature. So its entries are the person's."""
    with telling_of_obstacles(ctx, task, USER):
        overtaken = landing.try_to_land(ctx, task.card.path, USER)
        if overtaken and overtaken.cause and worktree_of(ctx, task).exists:
            with suppress(BusyError), with_its_turn(ctx, task):  # or the pipeline comes to it
                catch_up(ctx, task, overtaken, USER)
    return overtaken
