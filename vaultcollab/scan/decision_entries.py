"""A decision as the ledger has it, so that its number and its answer outlive the journal. Pure."""

from vaultcollab.journal.decisions import Cause, DecisionRow, Ending
from vaultcollab.notes.entry import Entry, EntryData
from vaultcollab.notes.times import parse_utc, utc


def as_entry_data(row: DecisionRow) -> EntryData:
    return EntryData(
        decision=row.id,
        number=str(row.number),
        cause=row.cause,
        path=row.path,
        mark=row.part,
        holder=row.agent,
        task=row.task,
        sketch=row.sketch,
        since=utc(row.opened_at),
        status=row.ending if row.ending and row.is_final else "",
        answer=row.answer_path,
    )


def merged(known: DecisionRow | None, entry: Entry) -> DecisionRow | None:
    """What the journal is to hold after that entry. The first number and the first answer stand."""
    data = entry.data
    if data.cause not in tuple(Cause) or not (data.number.isdecimal() and len(data.number) < 10):
        return known
    row = known or DecisionRow(
        cause=Cause(data.cause),
        path=data.path,
        part=data.mark,
        agent=data.holder,
        opened_at=parse_utc(data.since) or entry.at,
        task=data.task,
        sketch=data.sketch,
        id=data.decision,
        number=int(data.number),
        in_ledger=True,
    )
    if data.status in tuple(Ending) and not row.is_final:
        row = row._replace(
            ending=Ending(data.status), closed_at=entry.at, answer_path=data.answer, followed_up=False
        )
    if row.in_ledger:  # else this journal knows of a later move
        row = row._replace(path=data.path, answer_path=data.answer or row.answer_path)
    return row
