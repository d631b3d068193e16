"""Which versions the receipts in a note cover. Pure."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.reading import TypedRow

MOVED = "moved/"  # begins the mark of any receipt that was carried over a move
REFORMATTED = "reformatted/"  # begins the mark of a typed receipt that was carried over a formatter's work


class Mirror(NamedTuple):
    """What the journal is to learn from a note's receipts."""

    typed: list[TypedRow]  # those that say no version of ours, and are seen for the first time
    read: list[tuple[str, str]]  # agent and version
    handled: bool  # a typed receipt covers the present version


def mirror_receipts(
    row: NoteRow,
    before: NoteRow | None,
    typed: Sequence[TypedRow],
    readers: Collection[str],
    now: float,
) -> Mirror:
    """`before` is what the last scan saw of the note, and `readers` have read its present version."""
    earlier = before.facts.receipts if before else ()
    seen, inherited = ({(r.agent, r.mark) for r in receipts} for receipts in (earlier, row.facts.inherited))
    times = {(receipt.agent, receipt.version, receipt.time) for receipt in earlier}
    signed = {(agent, version) for agent, version, _ in times}
    covers = {(known.agent, known.mark): known.version for known in typed}
    last = {receipt.agent: receipt for receipt in row.facts.receipts}
    new_typed, read = [], list[tuple[str, str]]()
    handled = any(known.mark == f"{REFORMATTED}{row.version}" for known in typed)
    for receipt in row.facts.receipts:
        agent, version = receipt.agent, receipt.version
        if (key := (agent, receipt.mark)) in inherited:
            continue
        # One of our lines whose time an agent has overwritten by hand, leaving the old fingerprint.
        retimed = (
            version != row.version
            and (agent, version) in signed
            and (agent, version, receipt.time) not in times
        )
        by_hand = receipt.closing and (not version or retimed)
        # The first release's fingerprint may say too little, so it covers the version it is first seen in.
        is_former = bool(version) and version == row.facts.former_version
        just_come = key not in seen or (before is not None and before.version == row.version)
        if first_seen := key not in covers and (by_hand or (is_former and just_come)):
            new_typed.append(TypedRow(row.path, agent, receipt.mark, row.version, now))
            covers[key] = row.version
        handled |= covers.get(key) == row.version and not is_former
        covered = covers.get(key, version)
        if not covered or not (first_seen or receipt is last[agent]):
            continue
        if covered == row.version or not (key in seen or agent in readers or (agent, row.version) in read):
            read.append((agent, covered))
    return Mirror(new_typed, list(dict.fromkeys(read)), handled)
