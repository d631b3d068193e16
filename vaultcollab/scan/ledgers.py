"""Reading the ledgers of all machines into the journal. Call in a transaction."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from vaultcollab.format import ledger
from vaultcollab.format.encoding import decode
from vaultcollab.format.ledger import Fact
from vaultcollab.format.names import match_name
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.times import parse_utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.departures import Departure
from vaultcollab.store.journal.reading import TypedRow
from vaultcollab.store.journal.scans import LedgerRow
from vaultcollab.store.journal.secrets import SecretFile
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.layout import is_markdown
from vaultcollab.store.vault.listing import Snapshot


def absorb_ledgers(ctx: Context, snapshot: Snapshot, *, whole: bool, trust_stamps: bool) -> set[str]:
    """Returns the paths of the notes that have new receipts."""
    ledgers = ctx.journal.ledgers
    known = ledgers.all()
    ledgers.forget(known.keys() - snapshot.ledgers.keys())
    facts: list[Fact] = []
    for path, stamp in snapshot.ledgers.items():
        earlier = None if whole else known.get(path)
        if not (earlier and earlier.stamp == stamp and trust_stamps):
            facts += _read_on(ctx, snapshot, path, earlier)
    facts.sort(key=lambda fact: fact.at)
    for fact in facts:
        _absorb(ctx, fact)
    return _absorb_receipts(ctx, facts)


def _read_on(ctx: Context, snapshot: Snapshot, path: str, earlier: LedgerRow | None) -> list[Fact]:
    """From where the last scan stopped, if nothing before that has changed."""
    try:
        data = Path(snapshot.file(path)).read_bytes()
    except OSError:
        ctx.journal.problems.add(path, Fault.UNREADABLE, ctx.clock())
        return []
    appended_to = earlier and hashlib.sha256(data[: earlier.length]).hexdigest() == earlier.sha256
    decoded = decode(data[earlier.length :] if earlier and appended_to else data)
    *lines, last = decoded.text.split("\n")
    parsed = ledger.parse([*lines, last] if last.rstrip().endswith("-->") else lines)  # half a line waits
    if parsed.is_damaged or not appended_to:
        ctx.journal.problems.replace(path, [Fault.MARKER] if parsed.is_damaged else [], ctx.clock())
    length = (
        data.rfind(b"\n") + 1 if decoded.encoding == "utf-8" else 0
    )  # others cannot be read from the middle
    sha256 = hashlib.sha256(data[:length]).hexdigest()
    ctx.journal.ledgers.put(LedgerRow(path, snapshot.ledgers[path], length, sha256))
    return [fact for fact, _ in parsed.facts]


def record(ctx: Context, data: ledger.Renamed | ledger.Departed | ledger.Secret | ledger.Occurred) -> None:
    """What this machine has found out. It counts at once, as if it had been read from a ledger."""
    _absorb(ctx, fact := Fact(data))
    ctx.journal.ledger_queue.add(fact)


def _absorb(ctx: Context, fact: Fact) -> None:
    journal = ctx.journal
    match fact.data:
        case ledger.Renamed(former, card) if card:
            journal.renames.add(former, card)
        case ledger.Departed(path, task_id, status, retry, version) if status in tuple(Status):
            journal.departures.put(Departure(path, task_id, Status(status), retry, version))
        case ledger.Occurred(card, schedule, time):
            journal.occurrences.add(schedule, parse_utc(time) or 0, card, ctx.clock())
        case ledger.Decision() as decision:
            journal.decisions.absorb(decision, fact.at)
        case ledger.Pause(agent, status):
            journal.waking.set_paused(agent, status == ledger.PAUSED, fact.at)
        case ledger.Ran() as run if run.is_sound:
            journal.usage.put(run, fact.by, fact.at)
        case ledger.Secret(path) if is_markdown(path) and "\0" not in path:
            if all(file.path != path for file in journal.secret_files.all()):
                journal.secret_files.put(SecretFile(path))


def _absorb_receipts(ctx: Context, facts: Sequence[Fact]) -> set[str]:
    reading = ctx.journal.reading
    agents = {name: match_name(name, ctx.config.agents) for name in {fact.by for fact in facts}}
    latest: dict[tuple[str, str], str] = {}
    for data, at, by in facts:
        if not (isinstance(data, ledger.Read | ledger.Typed) and (agent := agents[by])):
            continue
        if isinstance(data, ledger.Typed):
            known = reading.typed(data.path, agent, data.mark)
            if known and (known.version == data.version or known.at <= at):
                continue  # whoever saw it first knows best
            if known:
                reading.remove_receipt(data.path, agent, known.version)
            reading.put_typed(TypedRow(data.path, agent, data.mark, data.version, at))
        latest[data.path, agent] = data.version
    for (path, agent), version in latest.items():
        reading.add_receipt(path, agent, version)
    return {path for path, _ in latest}
