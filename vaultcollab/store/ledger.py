"""Each machine's ledger: receipts that no footer holds, where notes went, decisions, and what runs cost.

What it says outlives the journal and reaches the other machines. `scan.ledgers` reads all of them back.
"""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from vaultcollab.format import ledger
from vaultcollab.format.encoding import decode
from vaultcollab.format.ledger import Fact
from vaultcollab.format.times import utc
from vaultcollab.store.context import Context
from vaultcollab.store.journal.reading import TypedRow
from vaultcollab.store.vault.writes import create_file, is_read_only, open_note, replace_file

COMPACT_ABOVE = 1024 * 1024
_A_MOMENT = 0.002  # seconds; an entry's time has milliseconds
_OUTDATED_AFTER = 30 * 86400  # long enough for a note that is slow to sync, or is restored


class LedgerReceipt(NamedTuple):
    path: str
    agent: str
    version: str


def _own_ledger(ctx: Context) -> str:
    return f"{ctx.layout.ledger_folder}/{ctx.machine}.md"


def write_receipts(ctx: Context, receipts: Iterable[LedgerReceipt]) -> None:
    _append(ctx, (Fact(ledger.Read(path, version), ctx.clock(), agent) for path, agent, version in receipts))


def write_pauses(ctx: Context, agents: Iterable[str], *, paused: bool) -> None:
    """Here, so that a pause outlives the journal, and can come from any machine."""
    now, facts = ctx.clock(), []
    for agent in agents:
        # No clock decides: a resume lifts only the pause that it knew of, and any other comes after it.
        known = ctx.journal.waking.last_word_on(agent)
        at = max(now, known + 2 * _A_MOMENT) if paused else known + _A_MOMENT
        facts.append(Fact(ledger.Pause(agent, ledger.PAUSED if paused else ledger.RESUMED, utc(now)), at))
    _append(ctx, facts)


def record_typed(ctx: Context, typed: TypedRow) -> None:
    """In the journal now, and in the ledger with the next `write_queued`."""
    ctx.journal.reading.put_typed(typed)
    ctx.journal.ledger_queue.add(
        Fact(ledger.Typed(typed.path, typed.version, typed.mark), typed.at, typed.agent)
    )


def write_queued(ctx: Context) -> None:
    queue = ctx.journal.ledger_queue
    if queue.all():
        with ctx.writing():
            if queued := queue.all():
                _append(ctx, (fact._replace(at=fact.at or ctx.clock()) for _, fact in queued))
                queue.remove_up_to(queued[-1].seq)


def _append(ctx: Context, facts: Iterable[Fact]) -> None:
    for path, its_facts in groupby(facts, key=partial(_ledger_for, ctx)):
        opening = ctx.say(
            "note.ledger" if path == _own_ledger(ctx) else "note.ledger.runs", machine=ctx.machine
        )
        _add_lines(
            ctx, ctx.file(path), opening, "".join(ledger.line_of(fact, ctx.machine) for fact in its_facts)
        )


def _ledger_for(ctx: Context, fact: Fact) -> str:
    """No later fact replaces a run's. They have a file for each month, so that none grows without end."""
    month = f" {utc(fact.at)[:7]}" if isinstance(fact.data, ledger.Ran) else ""
    return f"{_own_ledger(ctx).removesuffix('.md')}{month}.md"


def _add_lines(ctx: Context, file: Path, opening: str, lines: str) -> None:
    with ctx.writing():
        if not create_file(file, f"{opening}\n\n{lines}"):
            with open_note(file) as opened:
                decoded = decode(opened.data)
                opened.append(decoded.encode(lines if decoded.text.endswith("\n") else f"\n{lines}"))


def compact(ctx: Context) -> None:
    """Drop this machine's lines that later ones have replaced, or whose notes are long gone."""
    file = ctx.file(_own_ledger(ctx))
    if not file.is_file() or file.stat().st_size < COMPACT_ABOVE:
        return
    with ctx.writing():
        lines = decode(file.read_bytes()).text.split("\n")
        written = ledger.parse(lines).facts
        kept = set({fact.subject: span for fact, span in written if _still_matters(ctx, fact)}.values())
        dropped = {number for _, span in written if span not in kept for number in span}
        if len(dropped) > len(lines) / 4 and not is_read_only(file):
            rest = "\n".join(line for number, line in enumerate(lines) if number not in dropped)
            replace_file(file, f"{rest.rstrip()}\n".encode(), durable=True)


def _still_matters(ctx: Context, fact: Fact) -> bool:
    if not isinstance(fact.data, ledger.Read | ledger.Typed):
        return True
    return ctx.clock() - fact.at < _OUTDATED_AFTER or ctx.journal.index.has(fact.data.path)
