"""One run of an agent: its claim, its notice, its conversation, and what is made of how it ended."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from vaultcollab.agents import given_rules
from vaultcollab.agents.briefing import Briefing, notice_for
from vaultcollab.agents.conversations import conversation_for, task_to_charge, work_that_is_meant
from vaultcollab.agents.diagnosis import Failure, diagnose, last_words
from vaultcollab.agents.hosts.refusals import Refusal, is_too_long, refusal_at_the_end, refusal_in
from vaultcollab.agents.last_words import after_a_broken_run, is_talking, masked_output, reply_with
from vaultcollab.agents.launch import HostProcess
from vaultcollab.agents.notice import LONGEST_ANSWER, note_as_told
from vaultcollab.agents.persons_words import give_words
from vaultcollab.agents.supervision import End, Supervisor
from vaultcollab.agents.transcript import Transcript
from vaultcollab.attention import rests
from vaultcollab.attention.kinds.question import answer_to
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import RefusedError, UsageError, VaultcollabError, skipping
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.text import one_line
from vaultcollab.mail.ack import ack_shown
from vaultcollab.memory.usage import close_run
from vaultcollab.processes.child import KEPT_BYTES
from vaultcollab.store import signals
from vaultcollab.store.context import Context
from vaultcollab.store.journal.conversations import ConversationRow
from vaultcollab.store.journal.decisions import Cause
from vaultcollab.store.journal.event_details import AgentRun
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import Rest, RestCause, RunRow
from vaultcollab.work.projects.offers import after_a_run, running_in_place
from vaultcollab.work.projects.places import Workplace
from vaultcollab.work.projects.workplace import baseline_of, making_by_products
from vaultcollab.work.reviews.status import is_pending, standing_reviews
from vaultcollab.work.tasks import leases, log
from vaultcollab.work.tasks.envelope import has_envelope
from vaultcollab.work.tasks.steps import control_task
from vaultcollab.work.tasks.table import current_tasks, task_named
from vaultcollab.work.tasks.task import Task, find_task

logger = logging.getLogger(__name__)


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


class _Attempt(NamedTuple):
    """One start of the host."""

    how: End
    detail: object  # the exit status, or why it did not start
    said: Transcript

    @property
    def output(self) -> str:
        """For the log. Errors are left out of a run that went well."""
        said = self.said
        if self.how is End.DONE and said.reply and not said.error:
            return said.reply
        return "\n".join(dict.fromkeys((said.errors, said.reply))).strip()


class Run:
    def __init__(self, ctx: Context, agent: str, thread: str, notes: list[str], place: Workplace) -> None:
        """The caller has the turn in that place."""
        self._ctx = ctx
        self._place = place
        self._agent = agent
        self._wake = ctx.config.wake[agent]
        self._notes = [row for path in notes if (row := ctx.journal.index.get(path))]
        self._row = RunRow(os.urandom(12).hex(), agent, thread, ctx.clock(), None, folder=str(place.folder))
        self._spending = Spending()
        self._briefing = Briefing(agent, place, self._notes)
        self._claim: leases.Claim | None = None
        self._last_use = signals.last_use(str(ctx.state), agent)
        self._answers = ctx.journal.decisions.unread_answers(agent)
        self._answer_notes = [ctx.journal.index.get(row.answer_path) for row in self._answers]

    def perform(self, task: Task | None, stopping: threading.Event) -> RunResult:
        ctx = self._ctx
        try:
            if task:
                self._claim = leases.claim(ctx, task.card.path, self._agent, self._wake.lease, self._row.id)
        except RefusedError as error:
            logger.info("%s: %s", self._agent, error.message)
            how = End.TAKEN if error.code in ("claimed", "blocked", "not_yet") else End.NOT_STARTED
            return RunResult(how, error.message, finished=error.code == "stale")
        self._briefing = self._briefing._replace(task=task, token=self._claim.token if self._claim else "")
        self._open()
        try:
            with self._keeping_its_work(task):
                attempt = self._converse(stopping)
            self._see_to_a_reply(attempt)
        finally:
            self._row = ctx.journal.waking.run(self._row.id) or self._row
            close_run(ctx, self._row, self._spending)
        with skipping(self._agent):  # while it still holds its task, and before we write to its log
            run_pass(ctx, patient=attempt.how is End.DONE and self._claim is not None)
        output, refusal = self._masked(attempt.output), self._refusal_in(attempt)
        ending = self._rest(refusal) if refusal else self._result_of(attempt, output)
        if task and self._claim:
            ending = self._close_claim(task, self._claim, ending, output)
        if not refusal and ending.how not in (End.SHUTDOWN, End.PAUSED):
            ctx.journal.waking.remove_rest(self._agent)
        ending = ending._replace(last_words=last_words(ctx, output))
        self._record(AgentRun(ending.how), output[-1000:])
        logger.info("%s: %s", self._agent, ending.summary)
        return ending

    def _open(self) -> None:
        claim, subject, project = self._claim, self._subject(), self._place.project
        charged = task_to_charge(self._ctx, self._agent, claim.id if claim else "", self._notes)
        self._row = self._row._replace(
            path=subject.path if subject else "",
            project=charged.project if charged else project.name if project else "",
            task=charged.id if charged else "",
            claimed=claim.id if claim else "",
            token=claim.token if claim else "",
        )
        self._ctx.journal.waking.put_run(self._row)
        self._record(AgentRun())
        spoken = give_words(self._ctx, self._agent, self._notes, self._row)
        self._briefing = self._briefing._replace(spoken=spoken)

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
            self._briefing = self._briefing._replace(earlier_texts=baseline_of(ctx, task).earlier_texts)
            with running_in_place(ctx, task, self._agent):
                yield
        else:
            yield

    def _task_of_its_notes(self) -> Task | None:
        """The one for whose sake they are read in this place."""
        rows = (work_that_is_meant(self._ctx, self._agent, note) for note in self._notes)
        return next((find_task(self._ctx, row.path) for row in rows if row), None)

    def _converse(self, stopping: threading.Event) -> _Attempt:
        """It continues its earlier conversation, or starts afresh if that comes to nothing."""
        conversation = conversation_for(self._ctx, self._row, self._notes)
        attempt = self._attempt(conversation, stopping)
        if conversation.id and self._has_come_to_nothing(attempt):
            logger.info("%s: %s", self._agent, self._ctx.say("note.run.afresh"))
            attempt = self._attempt(conversation._replace(id="", counted=Spending()), stopping)
        return attempt

    def _attempt(self, conversation: ConversationRow, stopping: threading.Event) -> _Attempt:
        ctx, table = self._ctx, self._ctx.journal.conversations
        try:
            notice = self._notice(conversation)
            process = HostProcess(ctx, self._agent, notice, self._variables(), conversation.id, self._place)
        except (OSError, VaultcollabError) as error:
            return _Attempt(End.NOT_STARTED, error, Transcript())
        said = process.transcript
        attempt = _Attempt(*Supervisor(ctx, self._row, self._masked).watch(process, stopping), said)
        spent, counted = said.spending(conversation.counted)
        self._spending = self._spending.plus(spent)
        has_begun = attempt.how is End.DONE or said.progress or self._has_used_a_tool()
        is_refused = self._refusal_in(attempt) is not None
        if said.error and is_too_long(said.error.text) and not is_refused:
            table.remove(conversation)
        elif said.conversation and (has_begun or is_refused):
            table.put(conversation._replace(id=said.conversation, used_at=ctx.clock(), counted=counted))
        if has_begun and not is_refused:
            self._confirm_its_rules(said.conversation)
        return attempt

    def _notice(self, conversation: ConversationRow) -> str:
        """Its hooks repeat nothing of it."""
        ctx, agent = self._ctx, self._agent
        given = given_rules.rules_for(ctx, agent, conversation.id or None)
        self._briefing = self._briefing._replace(rules=given, is_continued=bool(conversation.id))
        given_rules.note_as_given(ctx, agent, given_rules.LATEST_RUN, given)
        card = ctx.journal.index.get(self._claim.path) if self._claim else None
        note_as_told(ctx, agent, self._row.id, [*self._notes, *filter(None, [card]), *given.rules.rules])
        return notice_for(ctx, self._row, self._briefing, self._answers)

    def _confirm_its_rules(self, conversation: str) -> None:
        """Only now is it sure that the notice has reached the model."""
        with skipping(self._agent):
            if conversation:
                given_rules.note_as_given(self._ctx, self._agent, conversation, self._briefing.rules)
            given_rules.mark_as_read(self._ctx, self._agent, self._briefing.rules)

    def _see_to_a_reply(self, attempt: _Attempt) -> None:
        """One that has come to nothing is diagnosed instead, and what it was given stays unread."""
        has_gone_well = attempt.how is End.DONE and not (attempt.said.error or self._refusal_in(attempt))
        with skipping(self._agent):
            if has_gone_well and (attempt.said.reply or self._has_used_a_tool()):
                reply_with(self._ctx, self._row, masked_output(self._ctx, self._agent, attempt.said.reply))
            else:
                after_a_broken_run(self._ctx, self._row)

    def _has_come_to_nothing(self, attempt: _Attempt) -> bool:
        """A conversation that is gone fails, but one that has outgrown its context may just end."""
        how, _, said = attempt
        if how not in (End.DONE, End.FAILED) or self._has_used_a_tool() or self._refusal_in(attempt):
            return False
        needed_no_tool = self._answers or (said.reply and is_talking(self._ctx, self._row))
        had_only_to_talk = needed_no_tool and not self._claim and not said.error
        return how is End.FAILED or not (
            said.progress or had_only_to_talk or self._has_done_its_job(said.reply)
        )

    def _refusal_in(self, attempt: _Attempt) -> Refusal | None:
        (how, _, said), now = attempt, self._ctx.clock()
        if how is End.ASLEEP:
            return Refusal(RestCause.LIMIT, self._ctx.say("note.run.asleep"))
        if how not in (End.DONE, End.FAILED, End.TIMEOUT):
            return None
        if error := said.error:
            return refusal_in(error.text, now, error.is_a_limit, error.resets_at)
        has_gone_well = how is End.DONE and self._has_done_its_job(said.reply)
        if said.has_ended or has_gone_well or (how is End.TIMEOUT and self._has_used_a_tool()):
            return None
        return refusal_at_the_end(said.plain, "" if how is End.DONE and said.plain else said.last_errors, now)

    def _rest(self, refusal: Refusal) -> RunResult:
        ctx, words = self._ctx, one_line(self._masked(refusal.words), 240)
        refused = Rest(self._agent, refusal.cause, ctx.clock(), refusal.resets_at, words=words)
        rest = rests.after_a_refusal(refused, ctx.journal.waking.rest(self._agent))
        ctx.journal.waking.put_rest(rest)
        return RunResult(End(rest.cause), rests.in_words(ctx, rest))

    def _has_used_a_tool(self) -> bool:
        return signals.last_use(str(self._ctx.state), self._agent) != self._last_use

    def _masked(self, text: str) -> str:
        return masked_output(self._ctx, self._agent, text)[-KEPT_BYTES - 2 :]

    def _result_of(self, attempt: _Attempt, output: str) -> RunResult:
        """With the likely cause, if it reached none of our tools."""
        how, detail, _ = attempt
        variant = ".hung" if how is End.FAILED and detail is None else ""
        ending = RunResult(how, self._ctx.say(f"note.run.{how}{variant}", detail=detail))
        if how is End.DONE:
            self._ack_answers()
        has_ended_by_itself = how in (End.DONE, End.FAILED, End.NOT_STARTED)
        if not has_ended_by_itself or self._has_used_a_tool() or self._has_done_its_job(output):
            return ending
        diagnosis = diagnose(self._ctx, self._agent, self._place, None if ending.how is End.DONE else output)
        is_all_said = diagnosis.failure is not Failure.UNKNOWN
        summary = diagnosis.text if is_all_said else f"{ending.summary}\n{diagnosis.text}".strip()
        return ending._replace(summary=summary, failure=diagnosis.failure)

    def _has_done_its_job(self, output: str) -> bool:
        """By the notes, as a sandbox may keep our commands from saying that they were used."""
        ctx, claim = self._ctx, self._claim
        if self._row.reply or has_envelope(output):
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
                    leases.as_holder(
                        ctx, claim.id, claim.token, EntryKind.RELEASED, ending.summary, ending.how
                    )
                after = find_task(ctx, claim.id)
        except (UsageError, RefusedError) as error:
            logger.warning("%s: %s", claim.id, error)
            return ending
        done = [sum(step.is_done for step in task.state.steps) for task in (before, after)]
        is_anothers = self._agent in after.state.handover.formers
        finished = after.status not in (Status.OPEN, Status.CLAIMED) or is_anothers or after.timing.is_early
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
