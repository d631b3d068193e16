"""The ledger: receipts that no footer can hold. Each machine writes its own and reads them all."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from vaultcollab.context import Context
from vaultcollab.journal.reading import TypedRow
from vaultcollab.journal.scans import LedgerRow
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.entry import Entry, EntryData, marker_of, new_entry, parse_entry
from vaultcollab.notes.faults import Fault
from vaultcollab.notes.kinds import EntryKind
from vaultcollab.notes.markup import literal
from vaultcollab.notes.names import match_name
from vaultcollab.notes.times import local_time
from vaultcollab.vault.listing import Snapshot
from vaultcollab.vault.writing import create_file, open_note, replace_file

COMPACT_ABOVE = 1024 * 1024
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


def write_typed(ctx: Context) -> None:
    """Record which versions the newly seen typed receipts cover."""
    if not ctx.journal.reading.typed_for_ledger():
        return
    with ctx.writing():
        rows = ctx.journal.reading.typed_for_ledger()
        entries = (
            new_entry(
                EntryKind.TYPED, agent, at, ctx.machine, EntryData(path=path, version=version, mark=mark)
            )
            for path, agent, mark, version, at in rows
        )
        _append(ctx, entries)
        with ctx.journal.transaction():
            for row in rows:
                ctx.journal.reading.put_typed(row, in_ledger=True)


def _append(ctx: Context, entries: Iterable[Entry]) -> None:
    lines = "".join(
        f"- {local_time(entry.at)} {entry.by}: {literal(entry.data.path)} {marker_of(entry)}\n"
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
            data = snapshot.file(path).read_bytes()
        except OSError:
            ctx.journal.problems.add(path, Fault.UNREADABLE, ctx.clock())
            continue
        appended_to = earlier and hashlib.sha256(data[: earlier.length]).hexdigest() == earlier.sha256
        decoded = decode(data[earlier.length :] if earlier and appended_to else data)
        entries += filter(None, map(parse_entry, decoded.text.split("\n")[:-1]))  # half a line waits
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
        kept: dict[object, str] = {}
        for number, line in enumerate(lines):
            if (entry := parse_entry(line)) is None:
                kept[number] = line
            elif ctx.clock() - entry.at < _OUTDATED_AFTER or ctx.journal.index.has(entry.data.path):
                key = (entry.data.path, entry.by, entry.data.mark)
                kept.pop(key, None)
                kept[key] = line
        if len(kept) < len(lines) * 0.75:
            replace_file(file, "\n".join(kept.values()).encode(), durable=True)
