"""When a note is still, and what follows from it: its change settles."""

import time

from vaultcollab.scan.scanner import RETURN_GRACE, refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.events import Unsettled
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import parse_stamp
from vaultcollab.store.vault.layout import CARD_FILE, LOG_FILE, Role, card_of, log_of

_LONGEST_HOLD = 60  # a note that never rests is reported all the same


def still_at(seen_at: float, now: float, still_after: float) -> float:
    """By the stamps that were observed: an mtime can be anything."""
    return now if seen_at > now + still_after else seen_at + still_after  # else the clock was set back


def is_still(ctx: Context, row: NoteRow) -> bool:
    now = ctx.clock()
    return still_at(row.seen_at, now, ctx.config.still_after) <= now


def await_stillness(ctx: Context, rows: list[NoteRow]) -> None:
    """One wait for all of them, and then a fresh look. They may have changed meanwhile."""
    now, still_after = ctx.clock(), ctx.config.still_after
    due = max((still_at(row.seen_at, now, still_after) for row in rows), default=now)
    if due > now:
        time.sleep(min(due - now, still_after) + 0.02)
        refresh(ctx, [row.spelling for row in rows])


def settle(ctx: Context) -> float | None:
    """Settle what is still. Returns when to call again, if anything is not."""
    journal, now = ctx.journal, ctx.clock()
    if ctx.is_vault_missing:
        return None
    due = [change.path for change, moment in _unsettled(ctx, now) if moment <= now]
    if due:
        refresh(ctx, due)  # no event may have said that they changed again
        with journal.transaction():
            for change, moment in _unsettled(ctx, now):
                if moment <= now:
                    _settle_change(ctx, change)
    return min((moment for _, moment in _unsettled(ctx, now)), default=None)


def _settle_change(ctx: Context, change: Unsettled) -> None:
    events, index = ctx.journal.events, ctx.journal.index
    row = index.get_even_if_gone(change.path) if change.path.endswith(LOG_FILE) else None
    went_with_its_card = row and row.gone_at and row.role is Role.LOG and not index.has(card_of(row.path))
    if went_with_its_card and (deletion := events.unsettled_at(change.path)):
        events.remove(deletion)
    else:
        events.settle(change.seq, ctx.clock())


def _unsettled(ctx: Context, now: float) -> list[tuple[Unsettled, float]]:
    """Each with the moment at which it settles."""
    journal, still_after = ctx.journal, ctx.config.still_after
    grace_ends = min(journal.scan_state.get().returned_at, now) + RETURN_GRACE
    incomplete = {*journal.large_files.all(), *journal.notes_that_lost_entries()}
    arriving = {parse_stamp(file.stamp).size for file in journal.large_files.all().values()}
    timed = []
    for change in journal.events.unsettled():
        latest = change.began + max(_LONGEST_HOLD, still_after)
        if now < grace_ends and not journal.index.has(change.path):
            timed.append((change, grace_ends))
        elif (
            change.path in incomplete
            or _may_be_arriving(ctx, change.path, arriving)
            or _awaits_log(ctx, change.path)
        ):
            timed.append((change, latest))
        else:
            timed.append((change, min(still_at(change.seen_at, now, still_after), latest)))
    return timed


def _may_be_arriving(ctx: Context, path: str, sizes: set[int]) -> bool:
    """A file that is gone may be one of the large ones that are not hashed yet."""
    row = ctx.journal.index.get_even_if_gone(path) if sizes else None
    return bool(row and row.gone_at and parse_stamp(row.stamp).size in sizes)


def _awaits_log(ctx: Context, path: str) -> bool:
    """A sync tool can bring a card that vaultcollab wrote before the log beside it."""
    row = ctx.journal.index.get(path) if path.endswith(f"/{CARD_FILE}") else None
    if row is None or row.role is not Role.CARD:
        return False
    return bool(row.facts.receipts) and not ctx.journal.index.has(log_of(path))
