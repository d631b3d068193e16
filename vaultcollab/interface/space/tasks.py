"""The verbs of tasks and schedules."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from vaultcollab.format.names import USER
from vaultcollab.interface.space.base import Duration, Files, OpenSpace, seconds, verb

if TYPE_CHECKING:
    from vaultcollab.agents.own_run import OwnClaim
    from vaultcollab.memory.lessons import BriefedClaim, Submission
    from vaultcollab.work.schedules.views import ScheduleInfo, Schedules
    from vaultcollab.work.tasks.cards import Rejection
    from vaultcollab.work.tasks.listing import TaskDetail, TaskList
    from vaultcollab.work.tasks.steps import Controlled, PlannedTask
    from vaultcollab.work.tasks.views import TaskInfo


class TaskVerbs(OpenSpace):
    @verb
    def task_new(
        self,
        title: str,
        agent: str,
        *,
        to: str | Sequence[str] = (),
        body: str = "",
        after: Sequence[str] = (),
        priority: str | None = None,
        project: str | None = None,
        at: str = "",
        every: str = "",
        due: str = "",
    ) -> TaskInfo:
        """With `every`, it is a schedule, which waits for the person's yes unless they make it."""
        from vaultcollab.agents.for_the_person import new_task
        from vaultcollab.work.tasks.giving import Request

        with self._changing() as ctx:
            sender, earlier = ctx.agent(agent), [after] if isinstance(after, str) else after
            request = Request(title, sender, to, body, earlier, priority, project, at, every, due)
            is_theirs = sender == USER and self._is_the_person()
            return new_task(ctx, request._replace(has_the_persons_word=is_theirs))

    @verb
    def task_defer(self, task: str, agent: str, when: str = "", *, reason: str = "") -> TaskInfo:
        """Put a task off until then, or without `when` until it is released. "now" releases it."""
        from vaultcollab.agents.for_the_person import defer

        with self._changing() as ctx:
            return defer(ctx, task, self._speaker(agent), when, reason)

    @verb
    def schedule_list(self) -> Schedules:
        from vaultcollab.work.schedules.views import list_schedules

        return list_schedules(self._after_a_pass())

    @verb
    def schedule_pause(self, schedule: str, agent: str = USER) -> ScheduleInfo:
        return self._schedule(self.task_defer(self._schedule(schedule).path, agent).path)

    @verb
    def schedule_resume(self, schedule: str, agent: str = USER) -> ScheduleInfo:
        """What was missed in the pause is not caught up."""
        return self._schedule(self.task_defer(self._schedule(schedule).path, agent, "now").path)

    @verb
    def schedule_remove(self, schedule: str, agent: str = USER) -> ScheduleInfo:
        """It is cancelled. Its note stays, and so do the tasks that it has opened."""
        return self._schedule(self.task_cancel(self._schedule(schedule).path, agent).path)

    def _schedule(self, name: str) -> ScheduleInfo:
        from vaultcollab.work.schedules.views import find_schedule

        return find_schedule(self._current(), name)

    @verb
    def task_list(self, *, status: str | None = None) -> TaskList:
        from vaultcollab.work.tasks.listing import list_tasks

        return list_tasks(self._after_a_pass(), status)

    @verb
    def task_show(self, task: str, *, agent: str | None = None) -> TaskDetail:
        """With `agent`, what it shows is marked as read."""
        from vaultcollab.work.tasks.listing import show_task
        from vaultcollab.work.tasks.task import find_task

        ctx = self._after_a_pass()
        return show_task(ctx, find_task(ctx, task), ctx.agent(agent) if agent else None)

    @verb
    def task_claim(self, task: str | None, agent: str, *, ttl: Duration | None = None) -> BriefedClaim:
        """That task or review; with None, the agent's next one."""
        from vaultcollab.memory.lessons import with_what_bears_on_it
        from vaultcollab.work.tasks.leases import DEFAULT_TTL, claim

        with self._changing() as ctx:
            held = claim(ctx, task, ctx.agent(agent), DEFAULT_TTL if ttl is None else seconds(ttl, "ttl"))
        return with_what_bears_on_it(ctx, held)

    @verb
    def task_renew(self, task: str, token: str, *, ttl: Duration | None = None) -> TaskInfo:
        from vaultcollab.work.tasks.leases import renew

        with self._changing() as ctx:
            return renew(ctx, task, token, None if ttl is None else seconds(ttl, "ttl"))

    @verb
    def task_release(self, task: str, token: str, text: str = "") -> TaskInfo:
        from vaultcollab.format.entries.kinds import EntryKind
        from vaultcollab.work.tasks.leases import as_holder

        with self._changing() as ctx:
            return as_holder(ctx, task, token, EntryKind.RELEASED, text)

    @verb
    def task_log(self, task: str, token: str, text: str) -> TaskInfo:
        from vaultcollab.format.entries.kinds import EntryKind
        from vaultcollab.work.tasks.leases import as_holder

        with self._changing() as ctx:
            return as_holder(ctx, task, token, EntryKind.LOGGED, text)

    @verb
    def task_submit(
        self, task: str, token: str, text: str, *, attach: Files = (), lesson: str = ""
    ) -> Submission:
        """A `lesson` becomes a work record, and is named to later tasks that it bears on."""
        from vaultcollab.memory.lessons import Submission, check_lesson, write_lesson
        from vaultcollab.work.projects.places import workplace_in
        from vaultcollab.work.tasks.submission import submit
        from vaultcollab.work.tasks.table import task_named

        check_lesson(lesson)
        with self._changing() as ctx:
            row = task_named(ctx, task[:1000])
            place = workplace_in(ctx.config, row.project, row.key) if row else None
            text = self._with_attachments(
                row.holder if row else "", text, attach, str(place.folder) if place else ""
            )
            submitted = submit(ctx, task, token, text)
            record = write_lesson(ctx, submitted, lesson)
        return Submission(**vars(self._as_it_stands(submitted)), lesson=record)

    def _as_it_stands(self, task: TaskInfo) -> TaskInfo:
        """Without a watcher, a task in a project has gone on by now."""
        from vaultcollab.work.tasks.task import find_task
        from vaultcollab.work.tasks.views import summarise

        return summarise(self._ctx, find_task(self._ctx, task.path)) if task.project else task

    @verb
    def task_control(self, task: str, token: str, reply: str) -> Controlled:
        """Log an agent's reply, and act on the control envelope in it."""
        from vaultcollab.work.tasks.steps import control_task

        with self._changing() as ctx:
            return control_task(ctx, task, token, reply)

    @verb
    def task_plan(self, task: str, agent: str, patch: Mapping[str, object] | str) -> PlannedTask:
        from vaultcollab.work.tasks.steps import plan_task

        with self._changing() as ctx:
            return plan_task(ctx, task, ctx.agent(agent), patch)

    @verb
    def task_amend(
        self, task: str, agent: str, text: str = "", *, title: str = "", due: str = "", every: str = ""
    ) -> TaskInfo:
        """Add to what an unfinished task asks for. An agent's `every` waits for the person's yes."""
        from vaultcollab.agents.for_the_person import amend
        from vaultcollab.work.tasks.amending import Amendment

        with self._changing() as ctx:
            return amend(ctx, task, self._speaker(agent), Amendment(text, title, due, every))

    def _judge(self, action: str, task: str, agent: str, reason: str) -> str:
        """Who does that to the task. An agent that is acting for the person has them asked instead."""
        from vaultcollab.agents.for_the_person import refer_to_the_person

        refer_to_the_person(self._ctx, action, task, speaker := self._speaker(agent), reason)
        return speaker

    @verb
    def task_accept(self, task: str, agent: str, text: str = "") -> TaskInfo:
        from vaultcollab.attention.answers import accept

        with self._changing() as ctx:
            accepted = accept(ctx, task, self._judge("accept", task, agent, text), text)
        return self._as_it_stands(accepted)

    @verb
    def task_reject(self, task: str, agent: str, reason: str) -> Rejection:
        from vaultcollab.attention.answers import reject

        with self._changing() as ctx:
            return reject(ctx, task, self._judge("reject", task, agent, reason), reason)

    @verb
    def task_cancel(self, task: str, agent: str, text: str = "") -> TaskInfo:
        from vaultcollab.work.tasks.cards import cancel

        with self._changing() as ctx:
            return cancel(ctx, task, self._judge("cancel", task, agent, text), text)

    @verb
    def task_assign(self, task: str, to: str, agent: str = "user") -> TaskInfo:
        """Hand it to another agent, with its log, its plan and its worktree."""
        from vaultcollab.agents.for_the_person import assign

        with self._changing() as ctx:
            return assign(ctx, task, to, self._speaker(agent))

    @verb
    def own_claim(self, agent: str) -> OwnClaim:
        """The id and the token of the task that is claimed for this run. Both are empty outside one."""
        from vaultcollab.agents.own_run import own_claim

        return own_claim(self._ctx, self._ctx.agent(agent))

    @verb
    def task_reopen(self, task: str, agent: str, text: str = "") -> TaskInfo:
        """Take back how a task or review ended, with a new entry in its log."""
        from vaultcollab.work.tasks.cards import reopen

        with self._changing() as ctx:
            return reopen(ctx, task, self._judge("reopen", task, agent, text), text)
