"""Taking a submission to the person, and what they have signed to the branch.

    submit → check → reviewers → the person's yes → land → tidy

Each stage goes by how things stand and ends in one entry, so it can be begun again after a crash.
"""

import logging
from collections.abc import Callable
from contextlib import suppress

from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, explain
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import Submitted, Work
from vaultcollab.format.text import one_line
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Stage, Status, TaskRow
from vaultcollab.work.pins.record import Change
from vaultcollab.work.pins.summary import bullets
from vaultcollab.work.projects import landing, reviewers
from vaultcollab.work.projects.baseline import Baseline
from vaultcollab.work.projects.changes import changed_file_lines, changes_in_place
from vaultcollab.work.projects.commands import (
    InterruptedCommandError,
    as_for_a_run,
    can_start,
    end_leftovers,
    run_command,
)
from vaultcollab.work.projects.landing import Overtaken
from vaultcollab.work.projects.merging import Merged
from vaultcollab.work.projects.setbacks import send_back
from vaultcollab.work.projects.turns import turn_in
from vaultcollab.work.projects.workplace import (
    US,
    for_a_log,
    make_ready,
    making_by_products,
    next_try_at,
    project_of,
    save_work,
    say_in_log,
    telling_of_obstacles,
    workplace_of,
    worktree_of,
)
from vaultcollab.work.reviews.minutes import findings_of
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task, find_task

logger = logging.getLogger(__name__)

PASSED = "passed"
_LOOK_AGAIN = 0.5
_MOST_LISTED = 6
_MOST_STAGES = 8  # in one go, unless its branch never rests


class BusyError(Exception):
    """A run or a command has the turn in its folder."""


def advance_all(
    ctx: Context, project: str | None = None, is_stopping: Callable[[], bool] = lambda: False
) -> float | None:
    """The tasks of that project, or of all, each as far as it goes. Returns when to call again, if ever."""
    rows = [row for row in current_tasks(ctx).in_a_stage() if project in (None, row.project)]
    return min(filter(None, [_advance(ctx, row, is_stopping) for row in rows]), default=None)


def _advance(ctx: Context, row: TaskRow, is_stopping: Callable[[], bool]) -> float | None:
    task = find_task(ctx, row.path)
    for _ in range(_MOST_STAGES):
        if (stage := task.stage) is None or is_stopping():
            return None
        try:
            with telling_of_obstacles(ctx, task):
                _Stages(ctx, task, is_stopping).take(stage)
        except (BusyError, InterruptedCommandError):
            break
        except VaultcollabError as error:  # which its log has, and which must not hold up the others
            logger.debug("%s: %s", row.id, error)
            return next_try_at(find_task(ctx, row.path), ctx.clock())
        before, task = task, find_task(ctx, row.path)
        if task.state.delivery == before.state.delivery:
            return None
    return ctx.clock() + _LOOK_AGAIN


def after_submitting(ctx: Context, task: Task) -> None:
    """The work is safe at once, and a task with nothing to check or to land can be accepted at once."""
    project = project_of(ctx, task)
    if task.state.delivery.key:
        worktree, tip = worktree_of(ctx, task), save_work(ctx, task)
        git = worktree.repository.git
        is_plain = bool(tip) and git.tree_of(tip) == git.tree_of(worktree.start().base)
    else:
        wanted = reviewers.wanted_reviewers(ctx, task, reviewers.reviews_of_every_try(ctx, task))
        is_plain = not (project.check or wanted)
    if is_plain and not reviewers.is_under_way(ctx, task):
        _offer(ctx, task, Work(task.state.ending_id))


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
                data = Submitted(project=task.project or "", amends=earlier.id)
                log.append(
                    ctx, current, EntryKind.SUBMITTED, agent, log.words_of(ctx, current, earlier), data
                )


def _offer(ctx: Context, task: Task, work: Work) -> None:
    """Its text is what the person is shown, on any machine."""
    approved = ctx.say("push.comma").join(work.reviewers.split(",")) if work.reviewers else ""
    worktree = worktree_of(ctx, task) if task.state.delivery.key else None
    left_out = worktree.left_out() if worktree and worktree.exists else []
    lines = (
        ctx.say("project.check_passed") if work.check else "",
        ctx.say("project.approved_by", names=approved) if approved else "",
        *changed_file_lines(ctx, task, work, _MOST_LISTED),
        ctx.say("project.left_out", files=one_line(", ".join(left_out))) if left_out else "",
        ctx.say("project.lands_on", branch=work.onto) if work.commit else "",
    )
    _append(ctx, task, EntryKind.OFFERED, work, "\n".join(filter(None, lines)))


def _append(ctx: Context, seen: Task, kind: EntryKind, work: Work, text: str = "") -> None:
    with log.changing(ctx, seen.card.path) as task:
        if task.stage and task.status is Status.SUBMITTED and task.state.ending_id == work.submission:
            log.append(ctx, task, kind, US, for_a_log(ctx, text), work)


class _Stages:
    def __init__(self, ctx: Context, task: Task, is_stopping: Callable[[], bool]) -> None:
        self._ctx = ctx
        self._task = task
        self._delivery = task.state.delivery
        self._is_stopping = is_stopping

    def take(self, stage: Stage) -> None:
        ctx, task = self._ctx, self._task
        if stage is Stage.TIDY and not ctx.config.project_named(task.project or ""):
            return self._mark_tidied()  # it is no longer ours to touch
        if stage is Stage.REVIEW and reviewers.is_under_way(ctx, task):
            return None
        if stage is not Stage.TIDY and (self._is_paused() or task.fields.is_on_hold):
            return None
        overtaken = landing.try_to_land(ctx, task.card.path) if stage is Stage.LAND else None
        if stage is Stage.LAND and overtaken is None:
            return None
        if stage is Stage.TIDY and not self._delivery.key:
            Baseline(ctx, workplace_of(ctx, task).folder, task.id).forget()
            return self._mark_tidied()
        with turn_in(ctx, workplace_of(ctx, task).folder) as has_the_turn:
            if not has_the_turn:
                raise BusyError
            if find_task(ctx, task.card.path).state.delivery != self._delivery:
                return None  # another process has done it
            if overtaken:
                return self._catch_up(overtaken)
            return {Stage.CHECK: self._check, Stage.REVIEW: self._review, Stage.TIDY: self._tidy}[stage]()

    def _is_paused(self) -> bool:
        return self._task.author in self._ctx.journal.waking.paused_agents()

    def _should_stop(self) -> bool:
        row = current_tasks(self._ctx).get(self._task.card.path)
        return self._is_stopping() or self._is_paused() or row is None or row.stage is not self._task.stage

    def _send_back(self, key: str, details: str = "", **values: object) -> None:
        send_back(
            self._ctx, self._task, f"{self._ctx.say(f'project.back.{key}', **values)}\n\n{details}".strip()
        )

    def _check(self) -> None:
        ctx, task = self._ctx, self._task
        work = Work(task.state.ending_id)
        if self._delivery.key:
            if (committed := self._committed(work)) is None:
                return
            work, has_changes = committed, bool(committed.commit)
        else:
            has_changes = changes_in_place(ctx, task) != []
        if has_changes:
            self._run_check(work, "check")
        else:
            _append(ctx, task, EntryKind.CHECKED, work)

    def _committed(self, work: Work) -> Work | None:
        """On top of what the branch has gained meanwhile. None if it has gone back to its author."""
        ctx, task = self._ctx, self._task
        make_ready(ctx, task, task.author, self._should_stop)
        worktree = worktree_of(ctx, task)
        try:
            tip = save_work(ctx, task)
        except UsageError as too_much:
            self._send_back("too_large", reason=explain(too_much, ctx.config.language))
            return None
        git, earlier = worktree.repository.git, worktree.start()
        if git.tree_of(tip) == git.tree_of(earlier.base):
            return work
        if unsettled := worktree.unsettled_conflicts(earlier.base, tip):
            self._send_back("markers", bullets(unsettled))
            return None
        start, _ = landing.present_start(worktree, earlier)
        if start != earlier:
            merged = worktree.merged(tip, earlier.base, start)
            tip = worktree.move_to(start, merged.tree)
            if merged.conflicts:
                self._send_back("conflicts", self._about(merged), branch=start.onto)
                return None
        has_changes = git.tree_of(tip) != git.tree_of(start.base)
        return work._replace(base=start.base, commit=tip, onto=start.onto) if has_changes else work

    def _about(self, merged: Merged) -> str:
        cleanly = [path for path in merged.shared if path not in merged.conflicts]
        lists = {"to_settle": merged.conflicts, "merged": cleanly}
        parts = (
            f"{self._ctx.say(f'project.{key}')}\n{bullets(paths)}" for key, paths in lists.items() if paths
        )
        return "\n\n".join(parts)

    def _run_check(self, work: Work, occasion: str) -> None:
        ctx, task = self._ctx, self._task
        place, project = workplace_of(ctx, task), project_of(ctx, task)
        if project.check:
            setting = as_for_a_run(ctx, task.author, place.folder)
            if not can_start(project.check, setting) and project.check[0].isidentifier():
                raise RefusedError("command_missing", name=project.name, program=project.check[0])
            with making_by_products(ctx, place, new_files_only=True):
                done = run_command(ctx, project.check, setting, self._should_stop)
            if done.failure:
                self._send_back(occasion, done.output, failure=done.failure, branch=work.onto)
                return
        _append(ctx, task, EntryKind.CHECKED, work._replace(check=PASSED if project.check else ""))

    def _review(self) -> None:
        ctx, task, work = self._ctx, self._task, self._delivery.checked
        assert work
        standing = (
            reviewers.standing_of(ctx, task, work)
            if work.commit or not self._delivery.key
            else reviewers.Standing()
        )
        if review := standing.objection:
            self._send_back("stale" if review.status is Status.STALE else "review", findings_of(ctx, review))
        elif standing.to_ask:
            make_ready(ctx, task, task.author, self._should_stop)
            reviewers.ask(ctx, task, work, standing.to_ask)
        else:
            _offer(ctx, task, work._replace(reviewers=",".join(standing.approved_by)))

    def _catch_up(self, overtaken: Overtaken) -> None:
        """With the signed changes, and none that came later."""
        ctx, task, checked = self._ctx, self._task, self._delivery.checked
        assert checked
        make_ready(ctx, task, task.author, self._should_stop)
        worktree, (start, merged, cause) = worktree_of(ctx, task), overtaken
        save_work(ctx, task)
        worktree.set_aside_all_but(self._offered_changes())
        commit = worktree.move_to(start, merged.tree)
        if cause:
            self._send_back(cause, self._about(merged), branch=start.onto)
        else:
            self._run_check(checked._replace(base=start.base, commit=commit), "check_again")

    def _tidy(self) -> None:
        """Only what has landed, or has changed nothing, is taken away."""
        ctx, task = self._ctx, self._task
        worktree = worktree_of(ctx, task)
        end_leftovers(workplace_of(ctx, task).folder)
        for review in current_tasks(ctx).reviews_of(task.id):
            if review.status in (Status.OPEN, Status.CLAIMED):
                cards.cancel(ctx, review.path, US, "")
        if self._delivery.is_signed and not self._delivery.landed and worktree.tip():
            with log.changing(ctx, task.card.path) as current:
                if landing.record_if_landed(ctx, current, worktree):
                    return
        if save_work(ctx, task) and task.status is Status.DONE:
            worktree.set_aside_all_but(self._offered_changes())
            self._push(worktree.start().onto)
            self._take_away()
        self._mark_tidied()

    def _offered_changes(self) -> dict[str, Change]:
        work, git = self._delivery.offered, worktree_of(self._ctx, self._task).repository.git
        return git.changes_between(work.base, work.commit) if work and work.commit else {}

    def _push(self, branch: str) -> None:
        ctx, task = self._ctx, self._task
        if self._delivery.landed and project_of(ctx, task).push:
            from vaultcollab.work.projects.pushing import push

            # Its log has the reason, and the next landing pushes this one too.
            with suppress(RefusedError), telling_of_obstacles(ctx, task):
                push(ctx, worktree_of(ctx, task).repository, branch, self._delivery.landed, self._is_stopping)

    def _take_away(self) -> None:
        ctx, task = self._ctx, self._task
        worktree = worktree_of(ctx, task)
        if later := worktree.branches_set_aside():
            say_in_log(ctx, task, "set_aside", ctx.say("project.set_aside", branches=", ".join(later)))
        kept = worktree.left_out() if worktree.exists else []
        if worktree.exists and not self._delivery.landed:
            kept += worktree.unknown_ignored()  # which may be all that it has made
        if kept:
            say_in_log(
                ctx,
                task,
                "kept",
                ctx.say("project.kept", folder=worktree.root, files=one_line(", ".join(kept))),
            )
        else:
            worktree.remove()

    def _mark_tidied(self) -> None:
        with log.changing(self._ctx, self._task.card.path) as task:
            if task.stage is Stage.TIDY and task.state.delivery.landed == self._delivery.landed:
                log.append(self._ctx, task, EntryKind.TIDIED, US)
