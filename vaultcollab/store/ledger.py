"""The ledger: receipts that no footer holds, where notes went, and decisions. One for each machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format.encoding import decode
from vaultcollab.format.entries.entry import Entry, EntryData, marker_of, new_entry
from vaultcollab.format.entries.kinds import EntryKind
from vaultcollab.format.entries.parser import Entries
from vaultcollab.format.names import match_name
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.notes.markup import literal
from vaultcollab.format.times import local_time, parse_utc, utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.decisions import QUESTIONS, DecisionRow, Ending, Route, Verdict
from vaultcollab.store.journal.departures import Departure
from vaultcollab.store.journal.reading import TypedRow
from vaultcollab.store.journal.scans import LedgerRow
from vaultcollab.store.journal.secrets import SecretFile
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.layout import is_markdown
from vaultcollab.store.vault.listing import Snapshot
from vaultcollab.store.vault.writes import create_file, is_read_only, open_note, replace_file

COMPACT_ABOVE = 1024 * 1024
_PAUSED = "paused"
_A_MOMENT = 0.002  # seconds; an entry's time has milliseconds
_OUTDATED_AFTER = 30 * 86400  # long enough for a note that is slow to sync, or is restored


class LedgerReceipt(NamedTuple):
    path: str
    agent: str
    version: str


def _own_ledger(ctx: Context) -> str:
    return f"{ctx.layout.ledger_folder}/{ctx.machine}.md"


def write_receipts(ctx: Context, receipts: Iterable[LedgerReceipt]) -> None:
    entries = (
        new_entry(EntryKind.READ, agent, ctx.clock(), ctx.machine, EntryData(path=path, version=version))
        for path, agent, version in receipts
    )
    _append(ctx, entries)


def write_pauses(ctx: Context, agents: Iterable[str], *, paused: bool) -> None:
    """Here, so that a pause outlives the journal, and can come from any machine."""
    now, entries = ctx.clock(), []
    for agent in agents:
        # No clock decides: a resume lifts only the pause that it knew of, and any other comes after it.
        known = ctx.journal.waking.last_word_on(agent)
        at = max(now, known + 2 * _A_MOMENT) if paused else known + _A_MOMENT
        data = EntryData(holder=agent, status=_PAUSED if paused else "resumed", clock=utc(now))
        entries.append(new_entry(EntryKind.PAUSE, "vaultcollab", at, ctx.machine, data))
    _append(ctx, entries)


def write_pending(ctx: Context) -> None:
    """Record what only this journal knows so far, so that it outlives it and reaches other machines."""
    if _pending(ctx):
        with ctx.writing():
            if pending := _pending(ctx):
                _append(ctx, pending)
            with ctx.journal.transaction():
                for entry in pending:
                    _mark_written(ctx, entry)


def _pending(ctx: Context) -> list[Entry]:
    journal = ctx.journal

    def ours(kind: EntryKind, data: EntryData) -> Entry:
        return new_entry(kind, "vaultcollab", ctx.clock(), ctx.machine, data)

    return [
        *(
            new_entry(
                EntryKind.TYPED, agent, at, ctx.machine, EntryData(path=path, version=version, mark=mark)
            )
            for path, agent, mark, version, at in journal.reading.typed_for_ledger()
        ),
        *(
            ours(EntryKind.RENAMED, EntryData(path=former, task=card))
            for former, card in journal.renames.for_ledger()
        ),
        *(
            ours(
                EntryKind.DEPARTED,
                EntryData(path=path, task=task_id, status=status, retry=retry or None, version=version),
            )
            for path, task_id, status, retry, version in journal.departures.for_ledger()
        ),
        *(
            ours(EntryKind.SECRET, EntryData(path=file.path))
            for file in journal.secret_files.all()
            if not file.in_ledger
        ),
        *(ours(EntryKind.DECISION, as_entry_data(row)) for row in journal.decisions.for_ledger()),
    ]


def _mark_written(ctx: Context, entry: Entry) -> None:
    journal, data = ctx.journal, entry.data
    if entry.kind is EntryKind.TYPED:
        journal.reading.put_typed(
            TypedRow(data.path, entry.by, data.mark, data.version, entry.at), in_ledger=True
        )
    elif entry.kind is EntryKind.RENAMED:
        journal.renames.mark_in_ledger(data.path)
    elif entry.kind is EntryKind.DECISION:
        if (row := journal.decisions.get(data.decision)) and as_entry_data(row) == data:
            journal.decisions.put(row._replace(in_ledger=True))
    else:
        _absorb_fact(ctx, entry)


def _absorb_fact(ctx: Context, entry: Entry) -> None:
    """Any entry that is no receipt."""
    journal, data = ctx.journal, entry.data
    if entry.kind is EntryKind.RENAMED and data.task:
        journal.renames.add(data.path, data.task, in_ledger=True)
    elif entry.kind is EntryKind.DEPARTED and data.status in tuple(Status):
        journal.departures.put(
            Departure(data.path, data.task, Status(data.status), data.retry or "", data.version),
            in_ledger=True,
        )
    elif entry.kind is EntryKind.DECISION:
        known_before = journal.decisions.get(data.decision)
        if (row := merged(known_before, entry)) and row != known_before:
            journal.decisions.put(row)
    elif entry.kind is EntryKind.PAUSE:
        journal.waking.set_paused(data.holder, data.status == _PAUSED, entry.at)
    elif entry.kind is EntryKind.SECRET and is_markdown(data.path) and "\0" not in data.path:
        known = next(
            (file for file in journal.secret_files.all() if file.path == data.path), SecretFile(data.path)
        )
        journal.secret_files.put(known._replace(in_ledger=True))


def _append(ctx: Context, entries: Iterable[Entry]) -> None:
    lines = "".join(
        f"- {local_time(entry.written_at)} {entry.by}: "
        f"{literal(entry.data.path or entry.data.holder)} {marker_of(entry)}\n"
        for entry in entries
    )
    file = ctx.file(_own_ledger(ctx))
    with ctx.writing():
        if not create_file(file, f"{ctx.say('note.ledger', machine=ctx.machine)}\n\n{lines}"):
            with open_note(file) as ledger:
                decoded = decode(ledger.data)
                ledger.append(decoded.encode(lines if decoded.text.endswith("\n") else f"\n{lines}"))


def absorb_ledgers(ctx: Context, snapshot: Snapshot, *, whole: bool, trust_stamps: bool) -> set[str]:
    """Mirror what is new in the ledgers. Returns the paths that it concerns. Call in a transaction."""
    ledgers = ctx.journal.ledgers
    known = ledgers.all()
    ledgers.forget(known.keys() - snapshot.ledgers.keys())
    entries: list[Entry] = []
    for path, stamp in snapshot.ledgers.items():
        earlier = None if whole else known.get(path)
        if earlier and earlier.stamp == stamp and trust_stamps:
            continue
        try:
            data = Path(snapshot.file(path)).read_bytes()
        except OSError:
            ctx.journal.problems.add(path, Fault.UNREADABLE, ctx.clock())
            continue
        appended_to = earlier and hashlib.sha256(data[: earlier.length]).hexdigest() == earlier.sha256
        decoded = decode(data[earlier.length :] if earlier and appended_to else data)
        lines = decoded.text.split("\n")[:-1]  # half a line waits
        written = Entries(lines)
        found = written.apart_from(())
        entries += (each.entry for each in found.values())
        faults = [Fault.MARKER] if len(found) < len(written.digests) else []
        if faults or not appended_to:
            ctx.journal.problems.replace(path, faults, ctx.clock())
        # Only UTF-8 can be read on from the middle.
        length = data.rfind(b"\n") + 1 if decoded.encoding == "utf-8" else 0
        ledgers.put(LedgerRow(path, stamp, length, hashlib.sha256(data[:length]).hexdigest()))
    return _absorb(ctx, sorted(entries, key=lambda entry: entry.at))


def _absorb(ctx: Context, entries: list[Entry]) -> set[str]:
    reading = ctx.journal.reading
    agents = {name: match_name(name, ctx.config.agents) for name in {entry.by for entry in entries}}
    latest: dict[tuple[str, str], str] = {}
    for entry in entries:
        path, version, mark = entry.data.path, entry.data.version, entry.data.mark
        if not (agent := agents[entry.by]):
            _absorb_fact(ctx, entry)
            continue
        if entry.kind is EntryKind.TYPED:
            known = reading.typed(path, agent, mark)
            if known and (known.version == version or known.at <= entry.at):
                continue  # whoever saw it first knows best
            if known:
                reading.remove_receipt(path, agent, known.version)
            reading.put_typed(TypedRow(path, agent, mark, version, entry.at), in_ledger=True)
        latest[path, agent] = version
    for (path, agent), version in latest.items():
        reading.add_receipt(path, agent, version)
    return {path for path, _ in latest}


def compact(ctx: Context) -> None:
    """Drop this machine's lines that later ones have replaced, or whose notes are long gone."""
    file = ctx.file(_own_ledger(ctx))
    if not file.is_file() or file.stat().st_size < COMPACT_ABOVE:
        return
    with ctx.writing():
        lines = decode(file.read_bytes()).text.split("\n")
        written = list(Entries(lines).each_written())
        kept = {_subject(found.entry): found for found in written if _still_matters(ctx, found.entry)}
        spans = {found.span for found in kept.values()}
        dropped = {number for found in written if found.span not in spans for number in found.span}
        if len(dropped) > len(lines) / 4 and not is_read_only(file):
            rest = "\n".join(line for number, line in enumerate(lines) if number not in dropped)
            replace_file(file, f"{rest.rstrip()}\n".encode(), durable=True)


def _subject(entry: Entry) -> tuple[str, ...]:
    """A later entry on the same subject replaces an earlier one."""
    data = entry.data
    return entry.kind, data.decision or data.path, entry.by, data.mark, data.holder


def _still_matters(ctx: Context, entry: Entry) -> bool:
    is_receipt = entry.kind in (EntryKind.READ, EntryKind.TYPED)
    return (
        not is_receipt or ctx.clock() - entry.at < _OUTDATED_AFTER or ctx.journal.index.has(entry.data.path)
    )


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
    if not (data.cause and data.number.isdecimal() and len(data.number) < 10):
        return known
    row = known or DecisionRow(
        cause=data.cause,
        path=data.path,
        part=data.mark,
        agent=data.holder,
        opened_at=parse_utc(data.since) or entry.at,
        task=data.task,
        sketch=data.sketch,
        id=data.decision,
        number=int(data.number),
        in_ledger=True,
        followed_up=data.cause not in QUESTIONS,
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
