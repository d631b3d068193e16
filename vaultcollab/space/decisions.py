"""The verbs of decisions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vaultcollab.errors import WaitTimeoutError
from vaultcollab.space.base import Duration, OpenSpace, seconds, verb

if TYPE_CHECKING:
    from vaultcollab.attention.answering import Outcome
    from vaultcollab.attention.asking import Question
    from vaultcollab.attention.views import Todo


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
    ) -> Question:
        """Ask the person. If `wait` runs out, the `WaitTimeoutError` has the open `question`."""
        from vaultcollab.attention.asking import ask, take_answer
        from vaultcollab.watch.waiting import wait_for_answer

        patience = None if wait is None else seconds(wait, "wait")
        with self._changing() as ctx:
            offered = [options] if isinstance(options, str) else options
            row = ask(ctx, text, ctx.agent(agent, allow_user=False), offered, task)
        if patience and row.ending is None:
            row = wait_for_answer(ctx, row, patience)
            self._write_overview()
        question = take_answer(ctx, row)
        if patience is not None and row.ending is None:
            timeout = WaitTimeoutError("timeout.answer", number=row.number)
            timeout.question = question
            raise timeout
        return question

    @verb
    def todo(self) -> Todo:
        """All that waits for the person, the latest first."""
        from vaultcollab.attention.upkeep import await_current
        from vaultcollab.attention.views import todo

        with self._changing() as ctx:
            await_current(ctx)
            return todo(ctx)

    @verb
    def answer(self, number: int | str, text: str) -> Outcome:
        """As the person: an option or its number, yes or no with a reason, or any words."""
        from vaultcollab.attention.answering import answer
        from vaultcollab.attention.upkeep import await_current

        self._require_the_person()
        with self._changing() as ctx:
            await_current(ctx)  # what was typed in the note came first
            return answer(ctx, number, str(text))
