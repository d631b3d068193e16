"""What the person has signed and declined, read from the latest review back, as far as is needed."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from vaultcollab.format.entries.entry import Entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.records import RoundOpened
from vaultcollab.mail.read import load_note
from vaultcollab.store.context import Context
from vaultcollab.store.journal.tasks import Status, TaskRow
from vaultcollab.work.gate.coverage import Ruling, covering
from vaultcollab.work.gate.reviewed_files import Reviewed
from vaultcollab.work.pins.git import Worktree
from vaultcollab.work.pins.record import Change, Pins, pins_in
from vaultcollab.work.reviews.cards import card_with_id, pins_if_sound
from vaultcollab.work.tasks.table import current_tasks
from vaultcollab.work.tasks.task import Task, find_task


class Ruled(NamedTuple):
    """The person's yes or no to one round of a review."""

    at: float
    is_signed: bool
    pins: Pins


class Rulings:
    """Those about one repository. With `only`, no other review's signature counts."""

    def __init__(self, ctx: Context, worktree: Worktree, only: str | None = None) -> None:
        self._ctx = ctx
        self._worktree = worktree
        self._only = only
        self._rows = ruled_reviews(ctx)
        self._read: dict[str, list[tuple[Ruled, Reviewed]]] = {}

    def covering(
        self, path: str, change: Change, granted: Sequence[Ruling] = (), *, is_past: bool = False
    ) -> list[Ruling]:
        """As `coverage.covering`. `granted` has the file's changes that need no review."""
        rulings = [*granted, *self._landed.get(path, ())]
        way = covering(rulings, change, is_past=is_past)
        for row in self._rows:
            if row.last_at < min((ruling.at for ruling in way), default=-math.inf):
                break  # nothing older can overrule it
            if found := list(self._in_review(row, path, change)):
                rulings += found
                way = covering(rulings, change, is_past=is_past)
        return way

    @cached_property
    def _landed(self) -> dict[str, list[Ruling]]:
        """By path. What a task has landed is what the person has signed."""
        tasks = {row.landed: row for row in current_tasks(self._ctx).landed() if self._only is None}
        by_path: dict[str, list[Ruling]] = {}
        for commit, path, change in self._worktree.changes_of(tasks) if tasks else ():
            by_path.setdefault(path, []).append(Ruling(tasks[commit].id, tasks[commit].last_at, True, change))
        return by_path

    def latest_first(self, path: str, change: Change) -> list[Ruling]:
        found = (ruling for row in self._rows for ruling in self._in_review(row, path, change))
        return sorted(found, key=lambda ruling: -ruling.at)

    def latest_approval(self, path: str) -> Reviewed | None:
        rounds = (each for row in self._rows for each in self._rounds_of(row))
        return next(
            (reviewed for ruled, reviewed in rounds if ruled.is_signed and reviewed.knows(path)), None
        )

    def _in_review(self, row: TaskRow, path: str, change: Change) -> Iterator[Ruling]:
        for ruled, reviewed in self._rounds_of(row):
            counts = reviewed.knows(path) if ruled.is_signed else reviewed.is_about(path)
            if counts and (found := reviewed.change_of(path, change)):
                yield Ruling(row.id, ruled.at, ruled.is_signed, found)

    def _rounds_of(self, row: TaskRow) -> list[tuple[Ruled, Reviewed]]:
        if row.path not in self._read:
            self._read[row.path] = [
                (ruled, Reviewed(self._ctx, self._worktree, row, ruled.pins))
                for ruled in ruled_rounds(self._ctx, row)
                if not ruled.is_signed or self._only in (None, row.id)
            ]
        return self._read[row.path]


def ruled_reviews(ctx: Context) -> list[TaskRow]:
    """Those that the person may have ruled on, the latest first."""
    table = current_tasks(ctx)
    rows = (row for status in Status for row in table.reviews(status))
    ruled = (row for row in rows if row.status in (Status.DONE, Status.FAILED) or row.round > 1)
    return sorted(ruled, key=lambda row: -row.last_at)


def ruled_rounds(ctx: Context, row: TaskRow) -> Iterator[Ruled]:
    """To sign a verdict against is a no as well. A no still holds once the next round has begun."""
    review = find_task(ctx, row.path)
    if (ruling := review.state.ruling) and (pins := pins_if_sound(ctx, review)):
        at = ruling.at if ruling.machine else row.last_at  # a ticked box has no time of its own
        yield Ruled(at, row.has_succeeded and review.state.signed, pins)
    if row.round > 1:
        yield from _declined_earlier(ctx, review, ctx.journal.entries.of(row.log))


def _declined_earlier(ctx: Context, review: Task, entries: Sequence[Entry]) -> Iterator[Ruled]:
    cards, refusal = [review.id], None
    for entry in sorted(entries, key=lambda entry: entry.at):
        if entry.kind is EntryKind.DECLINED:
            refusal = entry
        elif isinstance(entry.data, RoundOpened):
            if refusal and (pins := _pins_on(ctx, cards)):
                yield Ruled(refusal.at, False, pins)
            cards, refusal = entry.data.cards.split(), None


def _pins_on(ctx: Context, card_ids: Sequence[str]) -> Pins | None:
    cards = filter(None, (card_with_id(ctx, card_id) for card_id in card_ids))
    return next(filter(None, (pins_in(load_note(ctx, card.card).body, card.id) for card in cards)), None)
