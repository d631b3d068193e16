"""One task or review: finding its card, and putting it together with its log."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vaultcollab.config.model import Target
from vaultcollab.context import Context
from vaultcollab.errors import UsageError
from vaultcollab.journal.index import CardFields, NoteRow
from vaultcollab.journal.tasks import UNFINISHED, Status
from vaultcollab.notes.times import parse_utc
from vaultcollab.notes.traces import as_trace
from vaultcollab.scan.lookup import find_paths
from vaultcollab.tasks.plan import ready_steps
from vaultcollab.tasks.state import State, fold
from vaultcollab.vault.files import parse_stamp
from vaultcollab.vault.layout import CARD_FILE, Role, card_of, log_of, name_of
from vaultcollab.vault.listing import key_of
from vaultcollab.words import did_you_mean

NORMAL_PRIORITY = 2
_PRIORITY_WORDS = (
    ("urgent", "highest", "critical", "紧急", "最高"),
    ("high", "高"),
    ("normal", "medium", "中", "普通"),
    ("low", "lowest", "低"),
)
_UNTITLED = re.compile(r"(Untitled|未命名)( \d+)?")
_CLOSING_WORDS = {
    **dict.fromkeys(("done", "completed", "complete", "完成", "已完成"), Status.DONE),
    **dict.fromkeys(("cancelled", "canceled", "取消", "已取消"), Status.CANCELLED),
}


def parse_priority(text: str) -> int | None:
    """0 comes first."""
    word = text.strip().lower()
    if match := re.fullmatch(r"p? ?(\d)", word):
        return int(match[1])
    return next((rank for rank, words in enumerate(_PRIORITY_WORDS) if word in words), None)


class Task(NamedTuple):
    id: str
    card: NoteRow
    logs: Sequence[NoteRow]  # the log and its conflict copies
    state: State
    trace: str  # the log's, if it has one: a card typed by hand has another on every machine

    @property
    def status(self) -> Status:
        return self.state.status

    @property
    def is_review(self) -> bool:
        return self.card.target is Target.REVIEWS

    @property
    def fields(self) -> CardFields:
        return self.card.facts.card

    @property
    def priority(self) -> int:
        given = parse_priority(self.fields.priority)
        return NORMAL_PRIORITY if given is None else given

    @property
    def queued_at(self) -> float:
        return parse_utc(self.fields.created) or parse_stamp(self.card.stamp).modified_ns / 1e9

    @property
    def rank(self) -> tuple[int, float, str]:
        return self.priority, self.queued_at, self.id

    def is_for(self, agent: str) -> bool:
        """Whether `claim` without an id would give it to the agent."""
        facts = self.card.facts
        if self.is_review and facts.sender == agent:
            return False
        if _UNTITLED.fullmatch(self.id) and not parse_stamp(self.card.stamp).size:
            return False  # Obsidian has just made it, and the person is about to type
        assignees = {step.assignee for step in ready_steps(self.state.steps)}
        addressed = facts.for_everyone or agent in facts.to
        return agent in assignees or (addressed and (not assignees or None in assignees))


def task_id(ctx: Context, card: str) -> str:
    inner = card.removeprefix(f"{ctx.layout.folder_of(card)}/")
    folder, _, name = inner.rpartition("/")
    return folder if folder and name == CARD_FILE else inner.removesuffix(name) + name_of(name)


def retry_id(name: str, *, is_retry: bool) -> str | None:
    """Of the task that rejecting this one opens. None at the third rejection."""
    match = re.fullmatch(r"(.*)-retry(\d+)", name) if is_retry else None
    base, number = (match[1], int(match[2]) + 1) if match else (name, 1)
    return f"{base}-retry{number}" if number < 3 else None


def next_retry(task: Task) -> str | None:
    return retry_id(task.id, is_retry=bool(task.fields.retry_of))


def card_path(ctx: Context, name: str) -> str:
    return f"{ctx.layout.path(Target.QUEUE)}/{name}/{CARD_FILE}"


def load_task(ctx: Context, card: NoteRow) -> Task:
    log = log_of(card.path)
    logs = ctx.journal.index.with_copies(log)
    entries = ctx.journal.entries.of(log) if logs else []
    trace = next(filter(None, (as_trace(entry.data.trace) for entry in entries)), card.trace)
    task = Task(task_id(ctx, card.path), card, logs, fold(entries, ctx.clock()), trace)
    closed = _closed_outside_its_log(ctx, task) if task.status in UNFINISHED else None
    return task._replace(state=task.state._replace(status=closed)) if closed else task


def _closed_outside_its_log(ctx: Context, task: Task) -> Status | None:
    if typed := _CLOSING_WORDS.get(task.fields.status.lower()):
        return typed
    if task.card.facts.handled and not task.logs:
        return Status.DONE
    if task.status is Status.SUBMITTED and not task.is_review and (retry := next_retry(task)):
        successor = ctx.journal.index.get(card_path(ctx, retry))
        if successor and successor.facts.card.retry_of == task.id:
            return Status.FAILED  # a crash came between the retry's card and the log's entry
    return None


def look_up(ctx: Context, name: str) -> list[NoteRow]:
    """The cards that an id, a path, a wikilink or a name can mean."""
    index, wanted = ctx.journal.index, key_of(name.strip())
    for path in (card_path(ctx, wanted), f"{ctx.layout.path(Target.QUEUE)}/{wanted}.md"):
        if (row := index.get(path)) and row.role is Role.CARD:
            return [row]
    rows = filter(None, map(index.get, find_paths(ctx, wanted)))
    cards = [index.get(card_of(row.path)) if row.role is Role.LOG else row for row in rows]
    if found := [card for card in cards if card and card.role is Role.CARD]:
        return found
    # Whoever holds a task still knows it by the name that it had when it was claimed.
    endings = (f"/{CARD_FILE}", ".md", ".markdown")
    former = [f"{folder}/{wanted}{ending}" for folder in ctx.layout.folders for ending in endings]
    renamed = map(index.get, ctx.journal.renames.card_once_at(former))
    return [row for row in renamed if row and row.role is Role.CARD][:1]


def find_task(ctx: Context, name: str) -> Task:
    cards = look_up(ctx, name[:1000]) if name.strip() else []
    if len(cards) > 1:
        raise UsageError("ambiguous", name=name, candidates=[card.path for card in cards[:10]])
    if not cards:
        known = [task_id(ctx, card) for card in ctx.journal.index.cards()]
        raise UsageError("not_found.task", name=name[:200], nearest=did_you_mean(name[:200], known))
    return load_task(ctx, cards[0])
