"""A decision as the ledger has it, so that its number and its answer outlive the journal. Pure."""

from vaultcollab.format.entries.entry import Entry, EntryData
from vaultcollab.format.times import parse_utc, utc
from vaultcollab.journal.decisions import QUESTIONS, Cause, DecisionRow, Ending, Route, Verdict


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
        verdict="" if row.is_a_permission else row.verdict,  # a grant stays out of the vault
        via=row.route,
        aside=" ".join(row.aside),
    )


def merged(known: DecisionRow | None, entry: Entry) -> DecisionRow | None:
    """What the journal is to hold after that entry. The first answer stands, but a no outweighs a yes."""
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
        followed_up=Cause(data.cause) not in QUESTIONS,
    )
    verdict = Verdict(data.verdict) if data.verdict in tuple(Verdict) else Verdict.NEITHER
    is_disputed = row.is_contradicted_by(verdict)
    if data.status in tuple(Ending) and (not row.is_final or (is_disputed and verdict is Verdict.NO)):
        answered = row.ended(Ending(data.status), entry.at)
        row = answered._replace(
            answer_path=data.answer, verdict=verdict, route=Route.NONE, in_ledger=row.in_ledger
        )
    if row.in_ledger:  # else this journal knows better
        is_its_answer = data.answer and verdict == row.verdict
        row = row._replace(path=data.path, answer_path=data.answer if is_its_answer else row.answer_path)
        row = row._replace(aside=data.aside.split()) if data.aside and not row.examined else row
    return row._replace(is_disputed=True) if is_disputed else row
