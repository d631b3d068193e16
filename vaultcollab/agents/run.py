"""One supervised run of an agent's command, and which earlier conversation it continues."""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from vaultcollab.agents.diagnosis import Failure, diagnose, last_words
from vaultcollab.agents.launch import HostProcess, Output
from vaultcollab.agents.notice import LONGEST_ANSWER, answers_about, listing
from vaultcollab.agents.transcript import has_envelope
from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, skipping
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.notes import markup
from vaultcollab.format.secrets import mask
from vaultcollab.format.text import one_line
from vaultcollab.mail.ack import ack_shown
from vaultcollab.processes.child import KEPT_BYTES
from vaultcollab.processes.environment import passed_secrets
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.conversations import ConversationRow
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import AgentRun
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status, TaskRow, Typed
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.vault.layout import Role, card_of
from vaultcollab.work.projects.offers import after_a_run, running_in_place
from vaultcollab.work.projects.places import Workplace
from vaultcollab.work.projects.setbacks import why_it_came_back
from vaultcollab.work.projects.workplace import baseline_of, making_by_products
from vaultcollab.work.reviews.status import is_pending, standing_reviews
from vaultcollab.work.tasks import leases, log
from vaultcollab.work.tasks.steps import control_task
from vaultcollab.work.tasks.table import current_tasks, first_try, task_named
from vaultcollab.work.tasks.task import Task, find_task

logger = logging.getLogger(__name__)

_LOOK_EVERY = 0.25


class End(StrEnum):
    """How a run ended."""

    DONE = "done"
    FAILED = "failed"
    TIMEOUT = "timeout"
    LEASE_LOST = "lease_lost"
    SHUTDOWN = "shutdown"
    PAUSED = "paused"
    NOT_STARTED = "not_started"
    TAKEN = "taken"  # another agent claimed its task, or its folder, first


class RunResult(NamedTuple):
    how: End
    summary: str = ""
    finished: bool = False  # the task needs no further run
    progressed: bool = False  # a step of it was done
    waits: bool = False  # it put a question to the person, asked for a review, or was put on hold
    failure: Failure | None = None  # if it reached none of our tools
    last_words: str = ""

    @property
    def explanation(self) -> str:
        """For the person, who does not have its output."""
        return f"{self.summary}\n{self.last_words}".strip()


class _Supervised(NamedTuple):
    how: End
    detail: object  # the exit status, or why it did not start
    said: Output


class Run:
    def __init__(self, ctx: Context, agent: str, thread: str, notes: list[str], place: Workplace) -> None:
        """The caller has the turn in that place."""
        self._ctx = ctx
        self._place = place
        self._agent = agent
        self._wake = ctx.config.wake[agent]
        self._notes = [row for path in notes if (row := ctx.journal.index.get(path))]
        self._row = RunRow(os.urandom(12).hex(), agent, thread, ctx.clock(), None, folder=str(place.folder))
        self._setback = ""
        self._earlier_texts: Path | None = None
        self._claim: leases.Claim | None = None
        self._last_use = signals.last_use(str(ctx.state), agent)
        self._answers = ctx.journal.decisions.unread_answers(agent)
        self._answer_notes = [ctx.journal.index.get(row.answer_path) for row in self._answers]

    def perform(self, task: Task | None, stopping: threading.Event) -> RunResult:
        ctx = self._ctx
        try:
            if task:
                self._claim = leases.claim(ctx, task.card.path, self._agent, self._wake.lease, self._row.id)
                self._setback = why_it_came_back(ctx, task)
        except RefusedError as refusal:
            logger.info("%s: %s", self._agent, refusal.message)
            return RunResult(
                End.TAKEN if refusal.code in ("claimed", "blocked") else End.NOT_STARTED,
                refusal.message,
                refusal.code == "stale",
            )
        ctx.journal.waking.put_run(self._row)
        self._record(AgentRun())
        try:
            with self._keeping_its_work(task):
                how, detail, said = self._converse(stopping)
        finally:
            self._row = (ctx.journal.waking.run(self._row.id) or self._row)._replace(ended=ctx.clock())
            ctx.journal.waking.put_run(self._row._replace(reply=""))
        with skipping(self._agent):  # while it still holds its task, and before we write to its log
            run_pass(ctx, patient=how is End.DONE and self._claim is not None)
        output = self._masked(
            said.reply if how is End.DONE and said.reply else f"{said.errors}\n{said.reply}".strip()
        )
        if how is End.DONE:
            self._ack_answers()
        ending = self._explained(RunResult(how, ctx.say(f"note.run.{how}", detail=detail)), output)
        if task and self._claim:
            ending = self._close_claim(task, self._claim, ending, output)
        ending = ending._replace(last_words=last_words(ctx, output))
        self._record(AgentRun(how), output[-1000:])
        logger.info("%s: %s", self._agent, ending.summary)
        return ending

    @contextmanager
    def _keeping_its_work(self, task: Task | None) -> Iterator[None]:
        """What a reviewer leaves behind in a worktree is no part of what it has reviewed."""
        ctx, key = self._ctx, self._place.key
        if task and task.fields.submission:
            with making_by_products(ctx, self._place, new_files_only=True):
                yield
        elif key:
            yield
            for row in (row for row in current_tasks(ctx).begun() if row.key == key):
                with skipping(row.id):  # the pipeline tries again, and names what is wrong
                    after_a_run(ctx, find_task(ctx, row.path), self._agent)
        elif self._place.project and (task := task or self._task_of_its_notes()) and task.begun_in:
            self._earlier_texts = baseline_of(ctx, task).earlier_texts
            with running_in_place(ctx, task, self._agent):
                yield
        else:
            yield

    def _task_of_its_notes(self) -> Task | None:
        """The one for whose sake they are read in this place."""
        rows = (work_that_is_meant(self._ctx, self._agent, note) for note in self._notes)
        return next((find_task(self._ctx, row.path) for row in rows if row), None)

    def _converse(self, stopping: threading.Event) -> _Supervised:
        """It continues its earlier conversation, or starts afresh if that comes to nothing."""
        ctx, task = self._ctx, self._claim.id if self._claim else ""
        conversation = conversation_for(ctx, self._row, task, self._notes)
        result = self._supervise(conversation.id, stopping)
        if conversation.id and result.how is End.FAILED and not self._has_used_a_tool():
            logger.info("%s: %s", self._agent, ctx.say("note.run.afresh"))
            result = self._supervise("", stopping)
        if result.said.conversation and (result.how is End.DONE or self._has_used_a_tool()):
            ctx.journal.conversations.put(
                conversation._replace(id=result.said.conversation, used_at=ctx.clock())
            )
        return result

    def _has_used_a_tool(self) -> bool:
        return signals.last_use(str(self._ctx.state), self._agent) != self._last_use

    def _masked(self, text: str) -> str:
        passed = passed_secrets(os.environ, self._wake.pass_env)
        return self._ctx.credentials.reload().mask_excerpt(mask(text, passed))[-KEPT_BYTES - 2 :]

    def _explained(self, ending: RunResult, output: str) -> RunResult:
        """With the likely cause, if it reached none of our tools."""
        has_ended_by_itself = ending.how in (End.DONE, End.FAILED, End.NOT_STARTED)
        if not has_ended_by_itself or self._has_had_an_effect(output):
            return ending
        diagnosis = diagnose(self._ctx, self._agent, self._place, None if ending.how is End.DONE else output)
        is_all_said = diagnosis.failure is not Failure.UNKNOWN
        summary = diagnosis.text if is_all_said else f"{ending.summary}\n{diagnosis.text}".strip()
        return ending._replace(summary=summary, failure=diagnosis.failure)

    def _has_had_an_effect(self, output: str) -> bool:
        """A sandbox may keep our commands from saying that they were used."""
        ctx, claim = self._ctx, self._claim
        if self._has_used_a_tool() or self._row.reply or has_envelope(output):
            return True
        if claim:
            task = task_named(ctx, claim.id)
            return task is None or task.status is not Status.CLAIMED or bool(task.questions)
        return not all(ctx.journal.reading.is_unread(note.path, self._agent) for note in self._notes)

    def _ack_answers(self) -> None:
        """The notice has shown them, so they need no further run."""
        for question, note in zip(self._answers, self._answer_notes, strict=True):
            is_all_of_it = note and (note.path != question.path or question.cause == Cause.NOTE)
            if note and is_all_of_it and len(answer_to(self._ctx, question) or "") <= LONGEST_ANSWER:
                ack_shown(self._ctx, note, self._agent)

    def _trace(self) -> str:
        subject = self._subject()
        return subject.trace if subject else self._row.thread

    def _subject(self) -> leases.Claim | NoteRow | None:
        return self._claim or next(reversed(self._notes), None)

    def _record(self, what: AgentRun, output: str = "") -> None:
        subject = self._subject()
        path, title = (subject.path, subject.title) if subject else ("", "")
        event = EventRow(
            self._ctx.clock(), what, path, None, title, self._agent, self._trace(), excerpt=output
        )
        self._ctx.journal.events.record(event)

    def _variables(self) -> dict[str, str]:
        ctx, claim = self._ctx, self._claim
        ours = {
            "CONFIG": ctx.config.file,
            "STATE_DIR": ctx.state_root,
            "AGENT": self._agent,
            "TRACE": self._trace(),
        }
        ours |= {"TASK": claim.id, "TOKEN": claim.token} if claim else {}
        ours |= (
            {"PROJECT": project.name, "FOLDER": self._place.folder}
            if (project := self._place.project)
            else {}
        )
        return {
            signals.MARKER: self._row.id,
            **{f"VAULTCOLLAB_{name}": str(value) for name, value in ours.items()},
        }

    def _notice(self) -> str:
        ctx, claim = self._ctx, self._claim
        parts = [ctx.say("note.wake", agent=self._agent, space=ctx.root)]
        if claim:
            card = listing(ctx, [(claim.title, claim.path)])
            parts.append(
                ctx.say(f"note.wake.{claim.kind}", id=one_line(claim.id), token=claim.token, card=card)
            )
        parts += self._about_its_project()
        if answers := answers_about(ctx, claim.id if claim else "", self._answers):
            parts.append("\n".join(answers))
        if self._notes:
            parts.append(
                ctx.say("note.wake.notes", notes=listing(ctx, [(n.title, n.path) for n in self._notes]))
            )
        parts.append(ctx.say("note.wake.ask"))
        return "\n\n".join(parts) + "\n"

    def _about_its_project(self) -> Iterator[str]:
        ctx, (folder, project, key) = self._ctx, self._place
        if project:
            is_reviewing = self._claim and self._claim.kind == "review"
            way = "review" if is_reviewing else "worktree" if key else "in_place"
            yield ctx.say(f"project.notice.{way}", name=project.name, folder=folder)
        if self._earlier_texts and self._earlier_texts.exists():
            yield ctx.say("project.notice.earlier_texts", folder=self._earlier_texts)
        if self._setback:
            yield ctx.say("project.notice.back", why=markup.quoted(self._setback).rstrip())

    def _supervise(self, earlier: str, stopping: threading.Event) -> _Supervised:
        try:
            command = HostProcess(
                self._ctx, self._agent, self._notice(), self._variables(), earlier, self._place
            )
        except (OSError, VaultcollabError) as error:
            return _Supervised(End.NOT_STARTED, error, Output())
        renew_every = min(60, self._wake.lease / 3)
        started, renewed = time.monotonic(), float("-inf")
        reason: End | None = None
        status = None
        try:
            while reason is None:
                if (status := command.child.wait(min(_LOOK_EVERY, renew_every))) is not None:
                    reason = End.FAILED if status else End.DONE
                elif stopping.is_set():
                    reason = End.SHUTDOWN
                elif self._agent in self._ctx.journal.waking.paused_agents():
                    reason = End.PAUSED
                elif time.monotonic() - started > self._wake.timeout:
                    reason = End.TIMEOUT
                elif not self._keep_lease(renew := time.monotonic() - renewed >= renew_every):
                    reason = End.LEASE_LOST
                elif renew:
                    renewed = time.monotonic()
        finally:
            self._keep_lease(renew=True)  # ending a stubborn process takes seconds
            said = command.end()
        return _Supervised(reason, status, said)

    def _keep_lease(self, renew: bool) -> bool:
        """False if it was taken away. An agent that submitted or released by itself may run on."""
        if (claim := self._claim) is None:
            return True
        try:
            task = find_task(self._ctx, claim.id)
            if renew and leases.holds(task, claim.token):
                leases.renew(self._ctx, claim.id, claim.token, None)
        except UsageError:
            return False  # the card is gone
        except (VaultcollabError, OSError) as error:
            logger.warning("%s: %s", claim.id, error)  # the next look tells whether the lease is lost
            return True
        lost = {lease.token_hash for lease in (*task.state.lapsed, *task.state.rivals)} | task.state.revoked
        is_stopped = task.status is Status.CANCELLED or task.typed is Typed.HOLD
        return not is_stopped and leases.token_hash(claim.token) not in lost

    def _close_claim(self, before: Task, claim: leases.Claim, ending: RunResult, output: str) -> RunResult:
        ctx = self._ctx
        try:
            with log.changing(ctx, claim.id) as task:
                held = leases.holds(task, claim.token)
                is_done = held and ending.how is End.DONE
                if held and self._row.reply and not (is_done and has_envelope(output)):
                    self._apply_control(claim, self._masked(self._row.reply))
                if output and not (is_done and self._apply_control(claim, output)):
                    kind = EntryKind.LATE if ending.how is End.LEASE_LOST else EntryKind.OUTPUT
                    log.append(ctx, task, kind, self._agent, output)
                if held:
                    run_pass(ctx, scan=None)  # its last words may be a question
                    leases.as_holder(ctx, claim.id, claim.token, EntryKind.RELEASED, ending.summary)
                after = find_task(ctx, claim.id)
        except (UsageError, RefusedError) as error:
            logger.warning("%s: %s", claim.id, error)
            return ending
        done = [sum(step.is_done for step in task.state.steps) for task in (before, after)]
        finished = after.status not in (Status.OPEN, Status.CLAIMED)
        asked = bool(after.state.questions) or after.state.answered != before.state.answered
        # A round may even have ended before the run did.
        is_reviewed = any(
            review.sender == self._agent and (is_pending(review) or review.last_at > self._row.started)
            for review in standing_reviews(ctx, after.id)
        )
        waits = asked or is_reviewed or after.fields.is_on_hold
        return ending._replace(finished=finished, progressed=not finished and done[1] > done[0], waits=waits)

    def _apply_control(self, claim: leases.Claim, output: str) -> bool:
        try:
            control_task(self._ctx, claim.id, claim.token, output)
        except (UsageError, RefusedError) as error:
            logger.warning("%s: %s", claim.id, error)
            return False
        return True


def conversation_for(ctx: Context, run: RunRow, task: str, notes: Sequence[NoteRow]) -> ConversationRow:
    """Without an id if it is a new one. `task` is the id of the one that is claimed for the run, if any."""
    table, agent, thread = ctx.journal.conversations, run.agent, run.thread
    place = f"{ctx.config.wake[agent].host} {run.folder}"
    new = ConversationRow(agent, place, first_try(ctx, task), thread)
    if task:
        return table.about_task(agent, place, new.task) or new
    earlier = (table.about_task(agent, place, first_try(ctx, each)) for each in _tasks_of(ctx, agent, notes))
    return next(filter(None, earlier), None) or table.in_thread(agent, place, thread) or new


def work_that_is_meant(ctx: Context, agent: str, note: NoteRow) -> TaskRow | None:
    """The agent's unfinished task in a project that the note is about."""
    in_its_thread = (task for task in reversed(current_tasks(ctx).begun()) if task.trace == note.trace)
    return next((task for task in in_its_thread if agent in ctx.journal.entries.claimants(task.log)), None)


def _tasks_of(ctx: Context, agent: str, notes: Sequence[NoteRow]) -> Iterator[str]:
    """Those that an answer, a verdict or any other entry is about."""
    paths = {note.path for note in notes}
    answered = (row for row in ctx.journal.decisions.unread_answers(agent) if row.answer_path in paths)
    yield from (row.task for row in answered if row.task)
    for note in notes:
        if note.role is Role.LOG and (task := task_named(ctx, card_of(note.path))):
            yield from filter(None, (task.id, task.about))
