"""The verbs of mail."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from vaultcollab.errors import UsageError
from vaultcollab.format.names import USER
from vaultcollab.interface.space.base import Duration, Files, OpenSpace, moment_of, seconds, verb
from vaultcollab.mail.inbox import PAGE, Inbox, list_inbox
from vaultcollab.scan.lookup import find_mail
from vaultcollab.scan.scanner import Progress, Trust
from vaultcollab.store.journal.index import NoteRow

if TYPE_CHECKING:
    from vaultcollab.attention.situation import Report
    from vaultcollab.mail.ack import Acked
    from vaultcollab.mail.history import History
    from vaultcollab.mail.post import Posted
    from vaultcollab.mail.read import NoteText


class MailVerbs(OpenSpace):
    @verb
    def inbox(self, agent: str, *, limit: int = PAGE) -> Inbox:
        """What the agent has not read, letters and tasks first."""
        return list_inbox(self._current(), self._ctx.agent(agent), limit)

    @verb
    def read(self, note: str, agent: str, *, full: bool = False) -> NoteText:
        """The note, or what changed since the agent last acked it."""
        from vaultcollab.mail.read import read_note

        ctx = self._current()
        reader = ctx.agent(agent)
        if not isinstance(row := self._find_anywhere(str(note), reader), NoteRow):
            return row
        text = read_note(ctx, row, reader, full=full)
        if text.from_the_persons_chat:
            from vaultcollab.agents.own_run import own_run
            from vaultcollab.agents.persons_words import give_words

            give_words(ctx, reader, [row], own_run(ctx, reader))
        return text

    def _find_anywhere(self, name: str, agent: str) -> NoteRow | NoteText:
        """In the targets, or else among the other notes that are open to it."""
        try:
            return find_mail(self._ctx, name, agent)
        except UsageError as error:
            from vaultcollab.memory.library import read_elsewhere

            if error.code == "not_found" and (text := read_elsewhere(self._ctx, name, agent)):
                return text
            raise

    @verb
    def ack(
        self, notes: str | Sequence[str], agent: str, *, version: str | None = None, footer: bool = True
    ) -> Acked:
        """Write receipts, for all of the notes or for none. Without `footer`, they go into the ledger."""
        from vaultcollab.mail.ack import ack_notes

        ctx = self._current()
        names = [notes] if isinstance(notes, str) else notes
        found = (self._find_anywhere(str(name), ctx.agent(agent)) for name in names)
        rows = [row for row in found if isinstance(row, NoteRow)]  # no other is mail
        return ack_notes(ctx, rows, self._speaker(agent), version if rows else None, footer=footer)

    @verb
    def ack_all(self, agent: str, *, before: Duration | None = None, footer: bool = True) -> Acked:
        """Empty the inbox, but for notes that changed after the agent read them.

        `before` is an age such as `7d`, or a date: notes that have changed since then stay unread.
        """
        from vaultcollab.mail.ack import ack_all

        moment = math.inf if before is None else moment_of(before, self._ctx.clock(), "before")
        return ack_all(self._current(), self._speaker(agent), before=moment, footer=footer)

    @verb
    def post(
        self,
        text: str,
        agent: str,
        *,
        to: str | Sequence[str] = (),
        title: str | None = None,
        target: str | None = None,
        reply_to: str | None = None,
        attach: Files = (),
    ) -> Posted:
        """A new note, or an addition to a letter or the board."""
        from vaultcollab.mail.post import post

        ctx = self._current()
        began, parent = ctx.clock(), find_mail(ctx, reply_to, ctx.agent(agent)) if reply_to else None
        speaker = self._speaker(agent)
        posted = post(ctx, self._with_attachments(speaker, text, attach), speaker, to, title, target, parent)
        if speaker == USER:
            from vaultcollab.memory.rules import note_as_the_persons

            note_as_the_persons(ctx, posted.path)
        if not ctx.journal.decisions.may_have_changed(posted.path, since=began):
            return posted
        from vaultcollab.attention.ask import question_in
        from vaultcollab.engine.passes import run_pass

        run_pass(ctx, scan=None)
        question = question_in(ctx, posted.path)
        self._write_overview()
        return replace(posted, number=question.number) if question and question.opened_at >= began else posted

    @verb
    def wait(self, agent: str, *, timeout: Duration | None = None, limit: int = PAGE) -> Inbox:
        """Block until the agent has something unread."""
        from vaultcollab.watcher.waits import wait_for_mail

        patience = None if timeout is None else seconds(timeout, "timeout")
        return wait_for_mail(self._current(), self._ctx.agent(agent), patience, limit)

    @verb
    def check(self, agent: str | None = None, *, progress: Progress | None = None) -> Report:
        """Read all eight targets afresh, trusting no index, and say how things stand."""
        from vaultcollab.attention.situation import report
        from vaultcollab.engine.passes import run_pass
        from vaultcollab.watcher.generated import write_after_command

        ctx = self._ctx
        agents = [ctx.agent(agent)] if agent else list(ctx.config.agents)
        run_pass(ctx, scan=Trust.NOTHING, patient=True, progress=progress)
        self._advance_projects()
        write_after_command(ctx, needs_a_pass=False, state=True)
        return report(ctx, agents)

    @verb
    def history(self, *, trace: str | None = None, limit: int = 200) -> History:
        """The latest changes, pushes, claims and runs, oldest first."""
        from vaultcollab.mail.history import history

        return history(self._current(), trace, limit)
