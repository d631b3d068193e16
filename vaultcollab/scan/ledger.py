"""The ledger: receipts that no footer can hold. Each machine writes its own and reads them all."""

from collections.abc import Iterable

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.journal.reading import TypedRow
from vaultcollab.notes.encoding import decode
from vaultcollab.notes.entry import Entry, comment, new_entry, parse_entry
from vaultcollab.notes.markup import literal
from vaultcollab.notes.names import match_name
from vaultcollab.notes.receipt import local_time
from vaultcollab.vault.files import read_content
from vaultcollab.vault.listing import Snapshot
from vaultcollab.vault.writing import create_file, open_note, replace_file

COMPACT_ABOVE = 1024 * 1024
_OUTDATED_AFTER = 30 * 86400  # long enough for a note that is slow to sync, or is restored


def _own_ledger(ctx: Context) -> str:
    return f"{ctx.layout.ledger_folder}/{ctx.machine}.md"


def write_receipt(ctx: Context, path: str, agent: str, version: str) -> None:
    _append(ctx, [new_entry("read", agent, ctx.clock(), ctx.machine, path=path, version=version)])


def write_typed(ctx: Context) -> None:
    """Record which versions the newly seen typed receipts cover."""
    if not ctx.journal.reading.typed_for_ledger():
        return
    with ctx.writing():
        rows = ctx.journal.reading.typed_for_ledger()
        entries = (
            new_entry(
                "typed", row.agent, row.at, ctx.machine, path=row.path, version=row.version, mark=row.mark
            )
            for row in rows
        )
        _append(ctx, entries)
        with ctx.journal.transaction():
            for row in rows:
                ctx.journal.reading.put_typed(row, in_ledger=True)


def _append(ctx: Context, entries: Iterable[Entry]) -> None:
    lines = "".join(
        f"- {local_time(entry.at)} {entry.by}: {literal(entry.string('path'))} {comment(entry)}\n"
        for entry in entries
    )
    file = ctx.file(_own_ledger(ctx))
    with ctx.writing():
        if not create_file(file, f"{ctx.say('note.ledger', machine=ctx.machine)}\n\n{lines}"):
            with open_note(file) as ledger:
                decoded = decode(ledger.data)
                ledger.append(decoded.encode(lines if decoded.text.endswith("\n") else f"\n{lines}"))


def absorb_ledgers(ctx: Context, snapshot: Snapshot, *, afresh: bool) -> set[str]:
    """Mirror what is new in the ledgers. Returns the paths that it concerns. Call in a transaction."""
    journal = ctx.journal
    stamps = {} if afresh else journal.get("ledgers", {})
    read_up_to = journal.get("ledgers_read", {})
    readable = {}
    entries: list[Entry] = []
    for path, stamp in snapshot.ledgers.items():
        if stamps.get(path) != stamp and ctx.layout.is_ledger(path):
            try:
                text = decode(read_content(snapshot.file(path)).data or b"").text
            except OSError:
                journal.problems.add(path, "unreadable", ctx.clock())
                continue
            text = text[: text.rfind("\n") + 1]  # a line that is still arriving waits
            length, known = read_up_to.get(path, (0, ""))
            start = length if locations.short_hash(text[:length], 16) == known and not afresh else 0
            entries += filter(None, map(parse_entry, text[start:].split("\n")))
            read_up_to[path] = (len(text), locations.short_hash(text, 16))
        readable[path] = stamp
    if readable != stamps:
        journal.set("ledgers", readable)
        journal.set("ledgers_read", {path: mark for path, mark in read_up_to.items() if path in readable})
    return _absorb(ctx, sorted(entries, key=lambda entry: entry.at))


def _absorb(ctx: Context, entries: list[Entry]) -> set[str]:
    reading = ctx.journal.reading
    latest: dict[tuple[str, str], str] = {}
    for entry in entries:
        path, version = entry.string("path"), entry.string("version")
        if not (agent := match_name(entry.by, ctx.config.agents)):
            continue
        if entry.kind == "typed":
            known = reading.typed(path, agent, entry.string("mark"))
            if known and (known.version == version or known.at <= entry.at):
                continue  # whoever saw it first knows best
            if known:
                reading.remove_receipt(path, agent, known.version)
            reading.put_typed(TypedRow(path, agent, entry.string("mark"), version, entry.at), in_ledger=True)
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
        alive = ctx.journal.index.stamps()
        lines = decode(file.read_bytes()).text.split("\n")
        kept: dict[object, str] = {}
        for number, line in enumerate(lines):
            if (entry := parse_entry(line)) is None:
                kept[number] = line
            elif entry.string("path") in alive or ctx.clock() - entry.at < _OUTDATED_AFTER:
                key = (entry.string("path"), entry.by, entry.string("mark"))
                kept.pop(key, None)
                kept[key] = line
        if len(kept) < len(lines) * 0.75:
            replace_file(file, "\n".join(kept.values()).encode(), durable=True)
