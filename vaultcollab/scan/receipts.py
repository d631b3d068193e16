"""From the receipts in a note to the journal's mirror, and from the mirror to the inboxes."""

from collections.abc import Sequence
from typing import Any

from vaultcollab.context import Context
from vaultcollab.journal.index import Facts, NoteRow
from vaultcollab.journal.reading import TypedRow
from vaultcollab.scan.audience import audience
from vaultcollab.vault.layout import card_of, log_of


def absorb_receipts(ctx: Context, row: NoteRow, before: Facts) -> NoteRow:
    """Mirror the note's receipts. `before` is what the last scan saw of it."""
    reading, facts = ctx.journal.reading, row.facts
    last = {receipt[0]: receipt for receipt in facts.receipts}
    handled = False
    for receipt in facts.receipts:
        agent, time, version, closing, count = receipt
        if _is_among(receipt, facts.inherited):
            continue
        mark = f"{time}/{version}/{count}"
        typed = reading.typed(row.path, agent, mark)
        first_seen = not typed and closing and (not version or _was_retimed(receipt, before, row.version))
        if first_seen:
            typed = TypedRow(row.path, agent, mark, row.version, ctx.clock())
            reading.put_typed(typed, in_ledger=False)
        covered = typed.version if typed else version
        handled |= bool(typed) and covered == row.version
        if not covered or not (first_seen or receipt is last[agent]):
            continue
        if covered == row.version or not (
            _is_among(receipt, before.receipts) or agent in reading.readers(row.path, row.version)
        ):
            reading.add_receipt(row.path, agent, covered)
    return row._replace(facts=facts._replace(handled=handled))


def _is_among(receipt: Sequence[Any], others: Sequence[Sequence[Any]]) -> bool:
    return any(other[:3] == receipt[:3] and other[4] == receipt[4] for other in others)


def _was_retimed(receipt: Sequence[Any], before: Facts, current: str) -> bool:
    """One of our lines whose time an agent has overwritten by hand, leaving the old fingerprint."""
    agent, time, version = receipt[:3]
    times = [other[1] for other in before.receipts if (other[0], other[2]) == (agent, version)]
    return bool(version != current and times and time not in times)


def update_inboxes(ctx: Context, original: str) -> set[str]:
    """For a note, its conflict copies and its log. Returns the agents that have news."""
    rows = _reconcile_copies(ctx, ctx.journal.index.with_copies(original))
    if ctx.layout.role(original, rows[0].target if rows else "queue") == "card":
        rows += ctx.journal.index.with_copies(log_of(original))
    reading = ctx.journal.reading
    news: set[str] = set()
    for row in rows:
        place = ctx.layout.place(row.path)
        card = ctx.journal.index.get(card_of(row.path)) if row.role == "log" else None
        everyone = audience(
            row, place.owner if place else "", card.facts if card else None, ctx.config.agents
        )
        if readers := reading.readers(row.path, row.version):
            reading.drop_superseded(row.path, row.version)
        news.update(reading.set_unread(row.path, row.version, [a for a in everyone if a not in readers]))
    return news


def _reconcile_copies(ctx: Context, rows: list[NoteRow]) -> list[NoteRow]:
    """A copy's receipts count for the original, and a copy that says the same is no conflict."""
    original = next((row for row in rows if row.path == row.original), None)
    if original is None:
        return rows
    journal = ctx.journal
    reconciled = [original]
    for copy in (row for row in rows if row is not original):
        for agent in journal.reading.readers(copy.path, original.version):
            journal.reading.add_receipt(original.path, agent, original.version)
        if copy.version == original.version and not copy.facts.duplicate:
            copy = copy._replace(facts=copy.facts._replace(duplicate=True))
            journal.index.put(copy)
        if copy.facts.duplicate:
            journal.problems.remove(copy.path, "conflict")
        reconciled.append(copy)
    return reconciled
