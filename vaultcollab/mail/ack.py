"""Writing receipts."""

from dataclasses import dataclass

from vaultcollab.context import Context
from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.journal.index import NoteRow
from vaultcollab.notes.fingerprint import LENGTH
from vaultcollab.notes.footer import plan_footer
from vaultcollab.notes.note import parse_note
from vaultcollab.notes.receipt import FORMAT, receipt_line
from vaultcollab.scan import ledger
from vaultcollab.scan.refresh import refresh
from vaultcollab.scan.stillness import await_stillness, is_still, record_own_writes
from vaultcollab.vault.files import read_content
from vaultcollab.vault.writing import open_note


@dataclass(frozen=True)
class Acked:
    acked: list[str]
    skipped: list[str]  # changed since they were read


def ack_notes(ctx: Context, rows: list[NoteRow], agent: str, version: str | None) -> Acked:
    """All of them or, if one has changed, none."""
    if version and len(rows) != 1:
        raise UsageError("usage.version_of_one")
    if not version and not ctx.writable:
        raise UsageError("version_needed", folder=ctx.state_root)
    named = version.strip().lower().removeprefix(f"{FORMAT}:") if version else None
    result = _ack(ctx, rows, agent, named, all_or_none=True)
    if result.skipped:
        raise RefusedError("changed", note=", ".join(result.skipped))
    return result


def ack_all(ctx: Context, agent: str) -> Acked:
    if not ctx.writable:
        raise UsageError("version_needed", folder=ctx.state_root)
    rows = (ctx.journal.index.get(unread.path) for unread in ctx.journal.reading.unread(agent))
    return _ack(ctx, [row for row in rows if row], agent, None, all_or_none=False)


def _ack(ctx: Context, rows: list[NoteRow], agent: str, named: str | None, *, all_or_none: bool) -> Acked:
    index, reading = ctx.journal.index, ctx.journal.reading
    wanted = {row.path: named or reading.last_read(row.path, agent) or row.version for row in rows}

    def changed() -> list[str]:
        return [
            path for path, version in wanted.items() if not (row := index.get(path)) or row.version != version
        ]

    if not (all_or_none and changed()):
        unacked = (row for row in rows if agent not in reading.readers(row.path, row.version))
        await_stillness(ctx, [row for row in unacked if row.takes_footer and row.version == wanted[row.path]])
    skipped = changed()
    acked: list[str] = []
    for path in () if all_or_none and skipped else sorted(wanted.keys() - set(skipped)):
        (acked if _ack_one(ctx, path, agent, wanted[path]) else skipped).append(path)
    return Acked(acked, skipped)


def _ack_one(ctx: Context, path: str, agent: str, version: str) -> bool:
    reading = ctx.journal.reading
    with ctx.writing():
        row = ctx.journal.index.get(path)
        if row is None or row.version != version:
            return False
        if agent not in reading.readers(path, version) and not _write_receipt(ctx, row, agent):
            return False
        reading.set_last_read(path, agent, None)
    return True


def _write_receipt(ctx: Context, row: NoteRow, agent: str) -> bool:
    """A footer where that is safe, else a line in the ledger. False if the note has changed."""
    file = ctx.file(row.spelling)
    if row.takes_footer and is_still(ctx, row) and not _is_inherited(row, agent):
        with open_note(file) as opened:
            note = parse_note(opened.data)
            if note.version != row.version:
                return False
            edit = plan_footer(note, receipt_line(agent, row.version, ctx.clock(), ctx.config.language))
            written = None
            if edit and opened.stamp == row.stamp:
                if edit.overwrite and opened.overwrite(*edit.overwrite):
                    offset, line = edit.overwrite
                    written = note.data[:offset] + line + note.data[offset + len(line) :]
                else:
                    opened.append(edit.appended)
                    written = note.data + edit.appended
        if written:
            record_own_writes(ctx, {row.spelling: written})
            return True
    else:
        content = read_content(file, keep=row.role != "attachment")
        if (
            content.sha256[:LENGTH] if content.data is None else parse_note(content.data).version
        ) != row.version:
            return False
    ack_in_ledger(ctx, row.path, agent, row.version)
    return True


def _is_inherited(row: NoteRow, agent: str) -> bool:
    """A copied note already ends in this very receipt, so writing it again would say nothing."""
    return any((receipt[0], receipt[2]) == (agent, row.version) for receipt in row.facts.inherited)


def ack_in_ledger(ctx: Context, path: str, agent: str, version: str) -> None:
    ledger.write_receipt(ctx, path, agent, version)
    refresh(ctx, ())
