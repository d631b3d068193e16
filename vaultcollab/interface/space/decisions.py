"""The verbs of decisions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from vaultcollab.errors import VaultcollabError, WaitTimeoutError
from vaultcollab.interface.space.base import Duration, Files, OpenSpace, seconds, verb

if TYPE_CHECKING:
    from vaultcollab.attention.answers import Outcome
    from vaultcollab.attention.ask import QuestionInfo
    from vaultcollab.attention.todo import Todo
    from vaultcollab.store.journal.decisions import DecisionRow


class DecisionVerbs(OpenSpace):
    @verb
    def ask(
        self,
        text: str,
        agent: str,
        *,
        options: Sequence[str] = (),
        task: str | None = None,
        wait: Duration | None = None,
        attach: Files = (),
    ) -> QuestionInfo:
        """Ask the person. If `wait` runs out, the `WaitTimeoutError` has the open `question`."""
        from vaultcollab.attention.ask import take_answer
        from vaultcollab.scan.authorship import waiting
        from vaultcollab.watcher.waits import wait_for_answer

        patience = None if wait is None else seconds(wait, "wait")
        ctx, asker = self._after_a_pass(), self._ctx.agent(agent, allow_user=False)
        text = self._with_attachments(asker, text, attach)
        with waiting(ctx, asker) if patience else nullcontext() as blocked:
            row = self._put_question(text, asker, [options] if isinstance(options, str) else options, task)
            if blocked and patience and row.ending is None:
                row = wait_for_answer(ctx, row, patience, blocked)
                self._write_overview()
        question = take_answer(ctx, row)
        if patience is not None and row.ending is None:
            timeout = WaitTimeoutError("timeout.answer", number=row.number)
            timeout.question = question
            raise timeout
        return question

    def _put_question(self, text: str, agent: str, options: Sequence[str], task: str | None) -> DecisionRow:
        from vaultcollab.attention.ask import ask, question_in
        from vaultcollab.engine.passes import run_pass

        with (ctx := self._ctx).writing():
            if isinstance(asked := ask(ctx, text, agent, options, task), str):
                run_pass(ctx, scan=None)
            row = question_in(ctx, asked) if isinstance(asked, str) else asked
        if row is None:
            raise VaultcollabError("unreadable", note=asked)
        self._write_overview()
        return row

    @verb
    def ask_close(self, number: int | str, agent: str) -> QuestionInfo:
        """Close a question of the agent's own that needs no answer any more."""
        from vaultcollab.attention.ask import close_question

        with self._changing() as ctx:
            return close_question(ctx, number, ctx.agent(agent, allow_user=False))

    @verb
    def todo(self) -> Todo:
        """All that waits for the person, the latest first."""
        from vaultcollab.attention.todo import todo

        ctx = self._after_a_pass(patient=True)
        self._advance_projects()
        return todo(ctx)

    @verb
    def answer(self, number: int | str, text: str) -> Outcome:
        """As the person: an option or its number, yes, no with a reason, or any words."""
        from vaultcollab.attention.answers import answer

        self._require_the_person()
        with self._changing(patient=True) as ctx:  # what was typed in the note came first
            return answer(ctx, number, str(text))
