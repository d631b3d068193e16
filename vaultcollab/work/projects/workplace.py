"""Giving a task its place in its project before it is claimed, and saving what has been done there."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from vaultcollab.errors import RefusedError, VaultcollabError, explain
from vaultcollab.format.config.model import Project
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Obstacle, Placed
from vaultcollab.format.notes import markup
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.work.projects.baseline import Baseline
from vaultcollab.work.projects.commands import as_for_a_run, run_command
from vaultcollab.work.projects.places import Workplace, workplace_in
from vaultcollab.work.projects.repository import HEADS, Repository, repository_of, require_usable
from vaultcollab.work.projects.turns import BusyError, turn_in
from vaultcollab.work.projects.worktree import TaskWorktree
from vaultcollab.work.tasks import log
from vaultcollab.work.tasks.table import current_tasks, first_try, latest_try
from vaultcollab.work.tasks.task import Task, find_task, load_task

US = "vaultcollab"  # as the author of entries
_SHORTEST_WAIT, _LONGEST_WAIT, _LONGEST_WAIT_TO_PREPARE = 3, 20, 300
_NOTHING_CAN_BE_LOGGED = ("journal", "locked", "vault_missing")  # a full disk may be only the project's


def project_of(ctx: Context, task: Task) -> Project:
    if (project := ctx.config.project_named(task.project or "")) is None:
        raise RefusedError("unknown_project.removed", name=one_line(task.project or ""))
    return project


def worktree_of(ctx: Context, task: Task) -> TaskWorktree:
    return TaskWorktree(ctx, Repository.of(project_of(ctx, task)), task.state.delivery.key)


def worktree_at(ctx: Context, place: Workplace) -> TaskWorktree | None:
    return TaskWorktree(ctx, Repository.of(place.project), place.key) if place.project and place.key else None


def workplace_of(ctx: Context, task: Task) -> Workplace:
    """Of one that has begun."""
    place = workplace_in(ctx.config, project_of(ctx, task).name, task.state.delivery.key)
    assert place
    return place


def baseline_of(ctx: Context, task: Task) -> Baseline:
    """A retry shares it, since what was rejected is still in the folder."""
    return Baseline(ctx, workplace_of(ctx, task).folder, first_try(ctx, task.id))


def begin(ctx: Context, task: Task, *, in_place: bool = False) -> Task:
    """Settle where it is done, once for all its runs, retries and holders. It makes nothing yet."""
    if task.state.delivery.begun:
        return task
    require_usable(ctx, project := project_of(ctx, task))
    if repository := None if in_place else repository_of(ctx, project):
        repository.current_branch()
        repository.require_support()
    placed = Placed(project.name, os.urandom(4).hex() if repository else "")
    with log.changing(ctx, task.card.path) as task:
        return task if task.state.delivery.begun else log.append(ctx, task, EntryKind.BEGUN, US, data=placed)


def make_ready(ctx: Context, task: Task, agent: str, should_stop: Callable[[], bool] = lambda: False) -> None:
    """It may take minutes, so the caller must not be writing."""
    place = workplace_of(ctx, task)
    require_usable(ctx, project := project_of(ctx, task))
    if (worktree := worktree_at(ctx, place)) is None:
        return
    with turn_in(ctx, place.folder, "making", patience=-1):
        if worktree.was_deleted:
            say_in_log(ctx, task, "worktree_deleted", ctx.say("project.made_again"))
        worktree.make(lambda: _branch_for(ctx, task, worktree.repository))
        if worktree.record.is_prepared:
            return
        if project.prepare:
            with worktree.making_by_products(new_files_only=False):
                done = run_command(ctx, project.prepare, as_for_a_run(ctx, agent, place.folder), should_stop)
            if done.failure:
                output = "\n".join(done.output.split("\n")[-8:])[-600:]
                raise RefusedError(
                    "prepare_failed", name=project.name, failure=f"{done.failure}\n{output}".strip()
                )
        worktree.mark_prepared()


def begin_its_turn(ctx: Context, task: Task) -> None:
    """In place. A task that was released, or waits for an answer, has not ended its own."""
    for row in current_tasks(ctx).begun():
        if row.project == task.project and not row.key and row.path != task.card.path:
            other = baseline_of(ctx, find_task(ctx, row.path))
            if other.is_in_a_turn:
                other.settle()
    baseline_of(ctx, task).take()


def _branch_for(ctx: Context, task: Task, repository: Repository) -> str:
    """The one that is checked out, unless that lacks what an earlier task has landed."""
    current, git = repository.current_branch(), repository.git
    for earlier in filter(None, (latest_try(ctx, name) for name in task.fields.after)):
        if (
            earlier.landed
            and git.resolve(earlier.landed)
            and not git.is_ancestor(earlier.landed, HEADS + current)
        ):
            listed = git.line(
                "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", earlier.landed, HEADS
            )
            return next((name for name in listed.splitlines() if not name.startswith(f"{US}/")), current)
    return current


def save_work(ctx: Context, task: Task) -> str:
    """Returns the tip of its branch. Empty if that is gone too."""
    worktree = worktree_of(ctx, task)
    title = one_line(ctx.credentials.reload().mask(task.card.title))
    return (
        worktree.save(f"Work on {title}\n\nTask: {one_line(task.id)}") if worktree.exists else worktree.tip()
    )


@contextmanager
def with_its_turn(ctx: Context, task: Task) -> Iterator[None]:
    """In its folder, and only if it still stands as it was seen."""
    with turn_in(ctx, workplace_of(ctx, task).folder) as has_the_turn:
        now = load_task(ctx, task.card)
        if not has_the_turn or (now.stage, now.state.delivery) != (task.stage, task.state.delivery):
            raise BusyError
        yield


@contextmanager
def making_by_products(ctx: Context, place: Workplace, *, new_files_only: bool) -> Iterator[None]:
    """What is written meanwhile is left out of the task's work."""
    if (worktree := worktree_at(ctx, place)) is None or not worktree.exists:
        yield
        return
    with worktree.making_by_products(new_files_only=new_files_only):
        yield


@contextmanager
def telling_of_obstacles(ctx: Context, task: Task, by: str = US) -> Iterator[None]:
    """Whatever fails is written into the task's log with its remedy, and is raised again."""
    try:
        yield
    except (OSError, VaultcollabError) as error:
        failure = explain(error, ctx.config.language)
        if failure.code not in _NOTHING_CAN_BE_LOGGED:
            say_in_log(ctx, task, failure.code, f"{failure.message}\n{failure.hint}", by)
        raise failure  # noqa: B904 (`explain` keeps the cause)


def say_in_log(ctx: Context, task: Task, code: str, text: str, by: str = US) -> None:
    """Once, however often it is tried again."""
    with log.changing(ctx, task.card.path) as current:
        latest = current.state.delivery.obstacle
        if latest is None or latest.data != Obstacle(code):
            log.append(ctx, current, EntryKind.OBSTRUCTED, by, for_a_log(ctx, text), Obstacle(code))


def next_try_at(task: Task, now: float) -> float:
    """After an obstacle: soon at first, and rarely if a try costs much."""
    entry = task.state.delivery.obstacle
    longest = (
        _LONGEST_WAIT_TO_PREPARE if entry and entry.data == Obstacle("prepare_failed") else _LONGEST_WAIT
    )
    return now + min(max((now - entry.at) / 2 if entry else 0, _SHORTEST_WAIT), longest)


def for_a_log(ctx: Context, text: str) -> str:
    """What a program has printed, or a file is called, shows no secret and calls nobody."""
    return markup.without_calls(ctx.credentials.reload().mask_excerpt(text))
