"""An account of an adopted vault: what is there, and how it was understood."""

from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from vaultcollab.attention.unclear import not_understood
from vaultcollab.mail.ack import unread_before
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import HeldBack, Status, TaskRow
from vaultcollab.store.vault.layout import Role
from vaultcollab.work.tasks.table import current_tasks

_WEEK = 7 * 86400
_OUTCOMES = [each.value for each in (Status.OPEN, *HeldBack, *list(Status)[1:])]


@dataclass(frozen=True)
class CardGroup:
    outcome: str  # a status, or why they are held back
    status_from: str
    word: str  # the commonest among them
    count: int
    spellings: int  # how many different words they have


@dataclass(frozen=True)
class Account:
    BACKLOG_AGE: ClassVar[str] = "7d"  # for `ack --before`

    notes: int
    agents: list[str]
    cards: list[CardGroup]
    references: list[str]  # the paths of the queue's indexes, templates and the like
    not_understood: list[str]  # values, the commonest first
    backlog: dict[str, int]  # unread notes that are over a week old, for each agent that has some


def account(ctx: Context) -> Account:
    index, table = ctx.journal.index, current_tasks(ctx)
    tasks = [task for status in Status for task in table.with_status(status) if not task.is_review]
    old = {agent: len(unread_before(ctx, agent, ctx.clock() - _WEEK)) for agent in ctx.config.agents}
    return Account(
        notes=sum(index.counts().values()),
        agents=list(ctx.config.agents),
        cards=_grouped(tasks),
        references=[row.path for row in index.references() if row.role is Role.NOTE],
        not_understood=list(dict.fromkeys(each.value for each in not_understood(ctx) if each.value)),
        backlog={agent: count for agent, count in old.items() if count},
    )


def _grouped(tasks: list[TaskRow]) -> list[CardGroup]:
    words: dict[tuple[str, str], Counter[str]] = {}
    for task in tasks:
        outcome = (task.held_back or task.status).value
        words.setdefault((outcome, task.status_from), Counter())[task.status_word] += 1
    groups = (
        CardGroup(*key, each.most_common(1)[0][0], each.total(), len(each)) for key, each in words.items()
    )
    return sorted(groups, key=lambda group: (_OUTCOMES.index(group.outcome), -group.count))
