"""`task accept`, `task reject` and `review signoff`. From the person, each is the answer to a decision."""

from dataclasses import dataclass

from vaultcollab.attention.answering import decide
from vaultcollab.attention.kinds.acceptance import Acceptance
from vaultcollab.attention.kinds.base import Answer, TaskKind
from vaultcollab.attention.kinds.signoff import SignOff
from vaultcollab.attention.meaning import Meaning, Reading
from vaultcollab.attention.opening import open_decision
from vaultcollab.errors import RefusedError
from vaultcollab.format.names import USER
from vaultcollab.mail.compose import checked_text
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import DecisionRow, Route
from vaultcollab.work.reviews.cards import find_whole
from vaultcollab.work.reviews.signoff import sign_off
from vaultcollab.work.tasks import cards, log
from vaultcollab.work.tasks.catalog import Task, find_task
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.views import TaskInfo, summarise


@dataclass(frozen=True)
class Signature(TaskInfo):
    changed: list[str]  # since the request; `verify` fails while there are any


def accept(ctx: Context, name: str, agent: str, text: str) -> TaskInfo:
    with log.changing(ctx, name) as task:
        if agent != USER or (row := _decision_on(ctx, task, Acceptance())) is None:
            return cards.accept(ctx, name, agent, text)
        decide(ctx, row, _answer(Meaning.YES, checked_text(text, required=False)))
        return summarise(ctx, find_task(ctx, task.card.path))


def reject(ctx: Context, name: str, agent: str, reason: str) -> cards.Rejection:
    checked_text(reason, "REASON")
    with log.changing(ctx, name) as task:
        if agent != USER or (row := _decision_on(ctx, task, Acceptance())) is None:
            return cards.reject(ctx, name, agent, reason)
        decide(ctx, row, _answer(Meaning.NO, reason))
        return cards.as_rejection(ctx, find_task(ctx, task.card.path))


def sign(ctx: Context, name: str, agent: str, text: str, *, reject: bool) -> Signature:
    """A verdict against the work asks nothing of the person, who may still agree with it or not."""
    if agent != USER:
        raise RefusedError("person_only")
    checked_text(text, required=False)
    with log.changing(ctx, find_whole(ctx, name).card.path) as review:
        if row := _decision_on(ctx, review, SignOff()):
            changed = decide(ctx, row, _answer(Meaning.NO if reject else Meaning.YES, text)).changed
        else:
            changed = sign_off(ctx, review.card.path, text, reject=reject, for_its_task=False)
        return Signature(**vars(summarise(ctx, find_task(ctx, review.card.path))), changed=changed)


def _answer(meaning: Meaning, text: str) -> Answer:
    return Answer(Reading(meaning, text), Route.TASK_COMMAND)


def _decision_on(ctx: Context, task: Task, kind: TaskKind) -> DecisionRow | None:
    """The person need not wait to be asked."""
    row = current_tasks(ctx).get(task.card.path)
    if row is None or row.need is not kind.need:
        return None
    draft = kind.draft_for(row)
    with ctx.journal.transaction():
        return ctx.journal.decisions.get(draft.id) or open_decision(ctx, draft)
