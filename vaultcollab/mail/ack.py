"""Writing receipts."""

import logging
import math
from dataclasses import dataclass

from vaultcollab.errors import RefusedError, UsageError
from vaultcollab.format.notes.fingerprint import LENGTH
from vaultcollab.format.notes.note import parse_note
from vaultcollab.format.notes.receipt import FORMAT
from vaultcollab.scan.large_files import is_large
from vaultcollab.scan.stillness import await_stillness, is_still
from vaultcollab.store.context import Context
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.ledger import LedgerReceipt
from vaultcollab.store.vault.files import read_content, stamp_of
from vaultcollab.store.vault.layout import Role
from vaultcollab.writer.edits import Footer
from vaultcollab.writer.writes import write, write_in_ledger

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Acked:
    acked: list[str]
    skipped: list[str]  # changed since they were read


def ack_notes(
    ctx: Context, rows: list[NoteRow], agent: str, version: str | None, *, footer: bool = True
) -> Acked:
    """All of them or, if one has changed, none."""
    if version and len(rows) != 1:
        raise UsageError("usage.version_of_one")
    if not version and not ctx.writable:
        raise UsageError("version_needed", folder=ctx.state_root)
    named = version.strip().lower().removeprefix(f"{FORMAT}:") if version else None
    result = _ack(ctx, rows, agent, named, all_or_none=True, footer=footer)
    if result.skipped:
        raise RefusedError("changed", note=", ".join(result.skipped))
    return result


def ack_all(ctx: Context, agent: str, *, before: float = math.inf, footer: bool = True) -> Acked:
    if not ctx.writable:
        raise UsageError("version_needed", folder=ctx.state_root)
    return _ack(ctx, unread_before(ctx, agent, before), agent, None, all_or_none=False, footer=footer)


def unread_before(ctx: Context, agent: str, moment: float) -> list[NoteRow]:
    rows = (ctx.journal.index.get(unread.path) for unread in ctx.journal.reading.unread(agent))
    return [row for row in rows if row and row.facts.written_at < moment]


def ack_shown(ctx: Context, row: NoteRow, agent: str) -> None:
    """For a version that a command has just shown, or that the agent has acted on. It never waits."""
    if not (ctx.writable and ctx.journal.reading.is_unread(row.path, agent)):
        return
    receipt = LedgerReceipt(row.path, agent, row.version)
    for_ledger = [receipt] if row.role is Role.CARD else []  # no task command changes a card
    try:
        if for_ledger or _ack_one(ctx, receipt, for_ledger, among_many=True):
            write_in_ledger(ctx, for_ledger)
            ctx.journal.reading.set_last_read(row.path, agent, None)
    except (OSError, RefusedError) as error:  # the command's own work must not fail for it
        logger.warning("%s", ctx.say("cli.no_receipt", path=row.path, agent=agent, reason=error))


def _ack(
    ctx: Context, rows: list[NoteRow], agent: str, named: str | None, *, all_or_none: bool, footer: bool
) -> Acked:
    index, reading = ctx.journal.index, ctx.journal.reading
    wanted = {row.path: named or reading.last_read(row.path, agent) or row.version for row in rows}

    def changed() -> list[str]:
        return [
            path for path, version in wanted.items() if not (row := index.get(path)) or row.version != version
        ]

    if footer and not (all_or_none and changed()):
        unacked = (row for row in rows if agent not in reading.readers(row.path, row.version))
        await_stillness(ctx, [row for row in unacked if row.takes_footer and row.version == wanted[row.path]])
    skipped = changed()
    if all_or_none and skipped:
        return Acked([], skipped)
    acked: list[str] = []
    for_ledger: list[LedgerReceipt] = []
    try:
        for path in sorted(wanted.keys() - set(skipped)):
            receipt = LedgerReceipt(path, agent, wanted[path])
            is_acked = _ack_one(ctx, receipt, for_ledger, among_many=not all_or_none, footer=footer)
            (acked if is_acked else skipped).append(path)
    finally:  # a note that cannot be written must not cost the others their receipts
        write_in_ledger(ctx, for_ledger)
        with ctx.journal.transaction():
            for path in acked:
                reading.set_last_read(path, agent, None)
    return Acked(acked, skipped)


def _ack_one(
    ctx: Context,
    receipt: LedgerReceipt,
    for_ledger: list[LedgerReceipt],
    *,
    among_many: bool,
    footer: bool = True,
) -> bool:
    """A footer where that is safe, else a line for the ledger. False if the note has changed."""
    path, agent, version = receipt
    row = ctx.journal.index.get(path)
    if row is None or row.version != version:
        return False
    if agent in ctx.journal.reading.readers(path, version):
        return True
    takes_footer = footer and row.takes_footer and is_still(ctx, row) and not _is_inherited(row, agent)
    try:
        if takes_footer and write(ctx, Footer(row.spelling, agent, version)):
            return True
    except PermissionError:
        if not among_many:  # else one note that a program holds would stop all the others
            raise
    except FileNotFoundError:
        return False
    if _version_on_disk(ctx, row) != version:
        return False
    if agent not in ctx.journal.reading.readers(path, version):  # else another process was quicker
        for_ledger.append(receipt)
    return True


def _version_on_disk(ctx: Context, row: NoteRow) -> str | None:
    """None if it cannot be read or is still being written, so that it stays unread."""
    file = ctx.file(row.spelling)
    if (stamp := stamp_of(file)) is None:
        return None
    if is_large(stamp) or (stamp == row.stamp and not row.doubtful):
        return row.version if stamp == row.stamp else None
    try:
        content = read_content(file, keep=row.role is not Role.ATTACHMENT)
    except (FileNotFoundError, PermissionError):
        return None
    return content.sha256[:LENGTH] if content.data is None else parse_note(content.data).version


def _is_inherited(row: NoteRow, agent: str) -> bool:
    """A copied note already ends in this very receipt, so writing it again would say nothing."""
    return any((receipt.agent, receipt.version) == (agent, row.version) for receipt in row.facts.inherited)
