"""An agent's chat that is open at the desk. The watcher calls it, and does not start a second copy."""

import logging
import os
import threading
import time
from pathlib import Path

import psutil

from vaultcollab.agents.conversations import task_to_charge
from vaultcollab.agents.hosts import HOSTS
from vaultcollab.agents.hosts.events import CONVERSATION_ID
from vaultcollab.agents.last_words import reply_with
from vaultcollab.agents.machine import machine_for
from vaultcollab.agents.notice import answers_about, listing
from vaultcollab.agents.processes import chat_process, is_alive
from vaultcollab.format.config.model import Project
from vaultcollab.format.text import one_line
from vaultcollab.memory.usage import close_run
from vaultcollab.store.context import Context
from vaultcollab.store.journal.conversations import OpenChatRow
from vaultcollab.store.journal.event_details import AgentRun
from vaultcollab.store.journal.events import EventRow
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.usage import Spending
from vaultcollab.store.journal.waking import RunRow
from vaultcollab.store.signals import ChatSignals, ChatTurn
from vaultcollab.store.vault.files import is_inside
from vaultcollab.work.tasks.task import Task

logger = logging.getLogger(__name__)

# Seconds for which a chat may stay as it is. An interrupted turn runs no hook, and so looks like work.
PATIENCE = {ChatTurn.CALLED: 15, ChatTurn.PROMPTED: 300, ChatTurn.WORKING: 300}
_LOOK_EVERY = 0.1


class OpenChat:
    def __init__(self, ctx: Context, row: OpenChatRow) -> None:
        self._ctx, self._row = ctx, row
        self.conversation = row.conversation
        self.signals = ChatSignals(str(ctx.state), row.agent, row.conversation)

    @property
    def is_at_work(self) -> bool:
        """Then its own hooks tell it of mail."""
        silence = self._ctx.clock() - self.signals.active_at()
        return self.signals.turn() != ChatTurn.IDLE and abs(silence) < PATIENCE[ChatTurn.WORKING]

    @property
    def can_be_called(self) -> bool:
        row, active_at = self._row, self.signals.active_at()
        if not active_at or self.signals.turn() == ChatTurn.DEAF:
            return False
        machine = machine_for(self._ctx, row.agent, self._ctx.config.wake[row.agent])
        return self.is_at_work or not HOSTS[row.host].may_have_left(machine, row.conversation, active_at)

    def is_outside(self, project: Project) -> bool:
        """In another project, where it would do the work in the wrong folder."""
        try:
            folder = psutil.Process(self._row.pid).cwd()
        except psutil.Error:
            return False  # gone, or not ours to ask
        around = [each for each in self._ctx.config.projects.values() if is_inside(each.path, folder)]
        return bool(around) and project not in around

    def call(self, thread: str, task: Task | None, note: NoteRow | None, stopping: threading.Event) -> bool:
        """Returns whether it responded, once its turn is over. For the brakes, that turn is a run."""
        ctx, file = self._ctx, Path(self.signals.call_file)
        run = RunRow(os.urandom(12).hex(), self._row.agent, thread, ctx.clock(), None)
        if subject := task.card if task else note:
            run = run._replace(path=subject.path)
        if charged := task_to_charge(ctx, run.agent, task.id if task else "", [note] if note else []):
            run = run._replace(task=charged.id, project=charged.project)
        ctx.journal.waking.put_run(run)
        self._record(AgentRun(chat=True), subject, thread)
        try:
            with ctx.writing():
                self.signals.record(ChatTurn.CALLED)
                file.write_bytes(self._text(task).encode("utf-8", "replace"))
            self._ring()
            has_responded = self._follow_turn(stopping)
        finally:
            with ctx.writing():
                file.unlink(missing_ok=True)
            close_run(ctx, run, Spending())
        if not has_responded:
            self.signals.record(ChatTurn.IDLE if stopping.is_set() else ChatTurn.DEAF)
        else:
            ctx.journal.waking.remove_rest(run.agent)
            reply_with(ctx, run, "")  # its last words are on its own screen
        self._record(AgentRun("done" if has_responded else "no_response", chat=True), subject, thread)
        logger.info(
            "%s: %s", run.agent, ctx.say("note.run.chat" if has_responded else "note.run.no_response")
        )
        return has_responded

    def _record(self, what: AgentRun, subject: NoteRow | None, thread: str) -> None:
        path, title, trace = (subject.path, subject.title, subject.trace) if subject else ("", "", thread)
        self._ctx.journal.events.record(
            EventRow(self._ctx.clock(), what, path, None, title, self._row.agent, trace)
        )

    def _text(self, task: Task | None) -> str:
        """The hook that takes it adds the notes."""
        ctx = self._ctx
        parts = [ctx.say("note.wake", agent=self._row.agent, space=ctx.root)]
        if task:
            card = listing(ctx, [(task.card.title, task.card.path)])
            parts += [
                ctx.say("note.wake.claim", id=one_line(task.id), card=card),
                *answers_about(ctx, task.id),
            ]
        return "\n".join(parts)

    def _ring(self) -> None:
        """With words of our own: what notes say stays off the command line."""
        agent = self._row.agent
        if arguments := HOSTS[self._row.host].ring_arguments(
            self.conversation, self._ctx.say("note.wake.ring")
        ):
            printed = machine_for(self._ctx, agent, self._ctx.config.wake[agent]).output_of(*arguments)
            logger.info("%s: %s", agent, one_line(printed, 300))

    def _follow_turn(self, stopping: threading.Event) -> bool:
        ctx, file = self._ctx, Path(self.signals.call_file)
        rung_at, turn, is_told_to_stop = time.time(), ChatTurn.CALLED, False
        while not stopping.wait(_LOOK_EVERY):
            turn = self.signals.turn() or turn
            silence = time.time() - max(self.signals.active_at(), rung_at)
            if silence >= PATIENCE.get(turn, 0) or not is_alive(self._row.pid, self._row.started):
                break
            if (
                not (is_told_to_stop or file.exists())
                and self._row.agent in ctx.journal.waking.paused_agents()
            ):
                with ctx.writing():  # its next hook says so
                    file.write_bytes(ctx.say("note.wake.paused").encode())
                is_told_to_stop = True
        was_taken = is_told_to_stop or not file.exists()
        return was_taken and (turn in (ChatTurn.WORKING, ChatTurn.IDLE) or stopping.is_set())


def note_open_chat(ctx: Context, host: str, agent: str, conversation: str) -> None:
    """For a hook at the start of a conversation."""
    wake = ctx.config.wake.get(agent)
    is_wanted = ctx.writable and wake and wake.host == host and CONVERSATION_ID.fullmatch(conversation)
    if is_wanted and (process := chat_process(HOSTS[host])):
        ChatSignals(str(ctx.state), agent, conversation).begin()
        ctx.journal.open_chats.put(OpenChatRow(agent, process.pid, process.create_time(), host, conversation))


def latest_open_chat(ctx: Context, agent: str, project: Project | None = None) -> OpenChat | None:
    """For work in that project, if any."""
    chats = []
    for row in ctx.journal.open_chats.of(agent):
        if not is_alive(row.pid, row.started):
            ctx.journal.open_chats.remove(row)
        elif row.host == ctx.config.wake[agent].host:
            chats.append(OpenChat(ctx, row))
    hearing = (chat for chat in chats if chat.can_be_called and not (project and chat.is_outside(project)))
    return max(hearing, key=lambda chat: chat.signals.active_at(), default=None)
