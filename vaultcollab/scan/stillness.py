"""When a note is still, and what follows from it: its change settles, and its problems are told."""

import hashlib
import time

from vaultcollab.context import Context
from vaultcollab.journal.index import NoteRow
from vaultcollab.scan.refresh import RETURN_GRACE, refresh
from vaultcollab.vault.layout import CARD_FILE, log_of
from vaultcollab.vault.listing import key_of

_LONGEST_HOLD = 60  # a note that never rests is reported all the same
_POST_WATCHED = 15 * 60
_TOLD_PROBLEMS = ("conflict", "unreadable", "encoding")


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


def record_own_writes(ctx: Context, written: dict[str, bytes]) -> None:
    """Scan what vaultcollab has just written. Unless someone wrote after it, it is still at once."""
    refresh(ctx, written)
    journal = ctx.journal
    with journal.transaction():
        for spelling, data in written.items():
            row = journal.index.get(key_of(spelling))
            if row and row.sha256 == hashlib.sha256(data).hexdigest():
                journal.index.put(row._replace(seen_at=0))
                if change := journal.events.unsettled_at(row.path):
                    journal.events.settle(change.seq, ctx.clock())


def settle(ctx: Context) -> float | None:
    """Settle what is still. Returns when to call again, if anything is not."""
    journal = ctx.journal
    if journal.get("missing"):
        return None
    now = ctx.clock()
    due = [path for _, path, moment in _unsettled(ctx, now) if moment <= now]
    due += [path for path, _, moment in _untold(ctx, now) if moment <= now]
    if due:
        refresh(ctx, due)  # no event may have said that they changed again
        with journal.transaction():
            for seq, _, moment in _unsettled(ctx, now):
                if moment <= now:
                    journal.events.settle(seq, ctx.clock())
            for path, code, moment in _untold(ctx, now):
                if moment <= now:
                    journal.problems.mark_told(path, code)
                    ctx.alert(code, path)
    _report_erased_posts(ctx)
    return min((moment for _, _, moment in (*_unsettled(ctx, now), *_untold(ctx, now))), default=None)


def _unsettled(ctx: Context, now: float) -> list[tuple[int, str, float]]:
    index, still_after = ctx.journal.index, ctx.config.still_after
    returned_at = min(ctx.journal.get("returned_at", 0), now)
    timed = []
    for seq, path, began, seen_at in ctx.journal.events.unsettled():
        latest = began + max(_LONGEST_HOLD, still_after)
        moment = min(still_at(seen_at, now, still_after), latest)
        if now < returned_at + RETURN_GRACE and not index.get(path):
            moment = returned_at + RETURN_GRACE
        elif path.endswith(f"/{CARD_FILE}") and _awaits_log(ctx, path):
            moment = latest
        timed.append((seq, path, moment))
    return timed


def _awaits_log(ctx: Context, path: str) -> bool:
    """A sync tool can bring a card that vaultcollab wrote before the log beside it."""
    row = ctx.journal.index.get(path)
    return bool(row and row.facts.card and row.facts.receipts and not ctx.journal.index.get(log_of(path)))


def _untold(ctx: Context, now: float) -> list[tuple[str, str, float]]:
    return [
        (problem.path, problem.code, still_at(problem.since, now, ctx.config.still_after))
        for problem in ctx.journal.problems.all()
        if problem.code in _TOLD_PROBLEMS and not problem.told
    ]


def _report_erased_posts(ctx: Context) -> None:
    journal = ctx.journal
    for post in journal.reading.posts():
        row = journal.index.get(post.path)
        if row and not is_still(ctx, row):
            continue
        erased = row is not None and all(
            entry[0] != post.id
            for copy in journal.index.with_copies(post.path)
            for entry in copy.facts.entries
        )
        if erased or ctx.clock() - post.at > _POST_WATCHED:
            with journal.transaction():
                journal.reading.remove_post(post)
                if erased:
                    ctx.alert("erased", post.path, trace=post.trace, excerpt=post.text, agent=post.agent)
