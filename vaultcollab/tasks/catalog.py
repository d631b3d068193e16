"""The tasks and reviews of a space, as the index has them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vaultcollab.context import Context
from vaultcollab.errors import UsageError
from vaultcollab.journal.index import NoteRow
from vaultcollab.notes.entry import Entry, parse_utc
from vaultcollab.scan.examine import as_trace
from vaultcollab.scan.lookup import find_paths
from vaultcollab.tasks.state import UNFINISHED, State, fold
from vaultcollab.vault.layout import CARD_FILE, card_of, log_of, name_of
from vaultcollab.vault.listing import key_of
from vaultcollab.words import did_you_mean

NORMAL_PRIORITY = 2
_PRIORITY_WORDS = (
    ("urgent", "highest", "critical", "紧急", "最高"),
    ("high", "高"),
    ("normal", "medium", "中", "普通"),
    ("low", "lowest", "低"),
)
_CLOSING_WORDS = {
    **dict.fromkeys(("done", "completed", "complete", "完成", "已完成"), "done"),
    **dict.fromkeys(("cancelled", "canceled", "取消", "已取消"), "cancelled"),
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

    @property
    def status(self) -> str:
        return self.state.status

    @property
    def is_review(self) -> bool:
        return self.card.target == "reviews"

    @property
    def fields(self) -> Mapping[str, Any]:
        return self.card.facts.card or {}

    @property
    def trace(self) -> str:
        """The log's, if it has one: a card typed by hand has another trace on every machine."""
        logged = (as_trace(str(entry[5].get("trace"))) for log in self.logs for entry in log.facts.entries)
        return next(filter(None, logged), self.card.trace)

    @property
    def priority(self) -> int:
        given = parse_priority(self.fields.get("priority", ""))
        return NORMAL_PRIORITY if given is None else given

    @property
    def rank(self) -> tuple[int, float, str]:
        modified = int(self.card.stamp.split(":")[1]) / 1e9
        return self.priority, parse_utc(self.fields.get("created")) or modified, self.id


def task_id(ctx: Context, card: str) -> str:
    inner = card.removeprefix(f"{ctx.layout.folder_of(card)}/")
    folder, _, name = inner.rpartition("/")
    return folder if folder and name == CARD_FILE else inner.removesuffix(name) + name_of(name)


def retry_id(task: Task) -> str | None:
    """None at the third rejection."""
    match = re.fullmatch(r"(.*)-retry(\d+)", task.id) if task.fields.get("retry_of") else None
    base, number = (match[1], int(match[2]) + 1) if match else (task.id, 1)
    return f"{base}-retry{number}" if number < 3 else None


def card_path(ctx: Context, name: str) -> str:
    return f"{ctx.layout.path('queue')}/{name}/{CARD_FILE}"


def _assemble(ctx: Context, card: NoteRow, logs: Sequence[NoteRow]) -> Task:
    state = fold((Entry(*entry) for log in logs for entry in log.facts.entries), ctx.clock())
    task = Task(task_id(ctx, card.path), card, logs, state)
    if state.status not in UNFINISHED:
        return task
    closed = _CLOSING_WORDS.get(task.fields.get("status", "").lower())
    if card.facts.handled and not logs:
        closed = closed or "done"
    if state.status == "submitted" and not task.is_review and (retry := retry_id(task)):
        successor = ctx.journal.index.get(card_path(ctx, retry))
        if successor and (successor.facts.card or {}).get("retry_of") == task.id:
            closed = closed or "failed"  # a crash came between the retry's card and the log's entry
    return task._replace(state=state._replace(status=closed)) if closed else task


def load_task(ctx: Context, card: NoteRow) -> Task:
    return _assemble(ctx, card, ctx.journal.index.with_copies(log_of(card.path)))


def all_tasks(ctx: Context, *, only_logged: bool = False) -> list[Task]:
    """In the order in which they would be claimed."""
    index = ctx.journal.index
    logs: dict[str, list[NoteRow]] = {}
    for log in index.with_role("log"):
        logs.setdefault(log.original, []).append(log)
    cards = (
        filter(None, (index.get(card_of(path)) for path in logs)) if only_logged else index.with_role("card")
    )
    tasks = (_assemble(ctx, card, logs.get(log_of(card.path), [])) for card in cards if card.role == "card")
    return sorted(tasks, key=lambda task: task.rank)


def look_up(ctx: Context, name: str) -> list[NoteRow]:
    """The cards that an id, a path, a wikilink or a name can mean."""
    index, wanted = ctx.journal.index, key_of(name.strip())
    for path in (card_path(ctx, wanted), f"{ctx.layout.path('queue')}/{wanted}.md"):
        if (row := index.get(path)) and row.role == "card":
            return [row]
    rows = filter(None, map(index.get, find_paths(ctx, wanted)))
    cards = [index.get(card_of(row.path)) if row.role == "log" else row for row in rows]
    if found := [card for card in cards if card and card.role == "card"]:
        return found
    # Whoever holds a task still knows it by the name that it had when it was claimed.
    renamed = (now for before, now in ctx.journal.renames().items() if task_id(ctx, before) == wanted)
    return [row for row in map(index.get, renamed) if row and row.role == "card"][-1:]


def find_task(ctx: Context, name: str) -> Task:
    cards = look_up(ctx, name[:1000]) if name.strip() else []
    if len(cards) > 1:
        raise UsageError("ambiguous", name=name, candidates=[card.path for card in cards[:10]])
    if not cards:
        known = [task_id(ctx, card.path) for card in ctx.journal.index.with_role("card")]
        raise UsageError("not_found.task", name=name[:200], nearest=did_you_mean(name[:200], known))
    return load_task(ctx, cards[0])


def blockers(ctx: Context, task: Task) -> list[str]:
    """The tasks named in `after` that are not done, either themselves or through a retry."""
    return [name for name in task.fields.get("after", ()) if not _is_done(ctx, name)]


def _is_done(ctx: Context, name: str) -> bool:
    cards = look_up(ctx, name)
    if len(cards) != 1:
        return False
    task = load_task(ctx, cards[0])
    retry = retry_id(task) if task.status == "failed" else None
    successor = ctx.journal.index.get(card_path(ctx, retry)) if retry else None
    if retry and successor and (successor.facts.card or {}).get("retry_of"):
        return _is_done(ctx, retry)
    return task.status == "done"
