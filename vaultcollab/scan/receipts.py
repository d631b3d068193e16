"""Which versions the receipts in a note cover. Pure."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultcollab.journal.index import Facts, NoteRow, SeenReceipt
from vaultcollab.journal.reading import TypedRow


class Mirror(NamedTuple):
    """What the journal is to learn from a note's receipts."""

    typed: list[TypedRow]  # those typed by hand that are seen for the first time
    read: list[tuple[str, str]]  # agent and version
    handled: bool  # a typed receipt covers the present version


def mirror_receipts(
    row: NoteRow, before: Facts, typed: Sequence[TypedRow], readers: Collection[str], now: float
) -> Mirror:
    """`before` is what the last scan saw of the note, and `readers` have read its present version."""
    covers = {(known.agent, known.mark): known.version for known in typed}
    last = {receipt.agent: receipt for receipt in row.facts.receipts}
    new_typed, read, handled = [], list[tuple[str, str]](), False
    for receipt in row.facts.receipts:
        if _is_among(receipt, row.facts.inherited):
            continue
        agent, key = receipt.agent, (receipt.agent, receipt.mark)
        by_hand = not receipt.version or _was_retimed(receipt, before, row.version)
        if first_seen := key not in covers and receipt.closing and by_hand:
            new_typed.append(TypedRow(row.path, agent, receipt.mark, row.version, now))
            covers[key] = row.version
        handled |= covers.get(key) == row.version
        covered = covers.get(key, receipt.version)
        if not covered or not (first_seen or receipt is last[agent]):
            continue
        is_up_to_date = agent in readers or (agent, row.version) in read
        if covered == row.version or not (is_up_to_date or _is_among(receipt, before.receipts)):
            read.append((agent, covered))
    return Mirror(new_typed, read, handled)


def _is_among(receipt: SeenReceipt, others: Sequence[SeenReceipt]) -> bool:
    return any(other._replace(closing=receipt.closing) == receipt for other in others)


def _was_retimed(receipt: SeenReceipt, before: Facts, current: str) -> bool:
    """One of our lines whose time an agent has overwritten by hand, leaving the old fingerprint."""
    if receipt.version == current:
        return False
    same = (other for other in before.receipts if other.agent == receipt.agent)
    times = [other.time for other in same if other.version == receipt.version]
    return bool(times) and receipt.time not in times
