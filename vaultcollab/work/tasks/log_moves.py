"""Moving a typed card's log after its card."""

from vaultcollab.scan.scanner import refresh
from vaultcollab.store.context import Context
from vaultcollab.store.journal.departures import RETIRED
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.journal.tasks import Status
from vaultcollab.store.vault.layout import LOG_FILE, RETIRED_LOG, Role, log_of
from vaultcollab.store.vault.writes import move_without_replacing
from vaultcollab.work.tasks.task import load_task


def follow_renames(ctx: Context) -> None:
    """A log goes where its card went, and one that nobody holds makes way for a namesake."""
    if not ctx.writable:
        return
    index = ctx.journal.index
    for former, path in ctx.journal.renames.with_logs_left_behind():
        log, namesake, card = index.get(log_of(former)), index.get(former), index.get(path)
        if path == RETIRED:
            ctx.journal.renames.remove(former)
            if namesake and load_task(ctx, namesake).status is not Status.CLAIMED:
                _retire(ctx, former, log)
        elif card and card.role is Role.CARD and not namesake and log_of(former) != log_of(path):
            if log:
                _move(ctx, log.spelling, log_of(card.spelling))
            else:  # it went another way, or was changed on the way
                with ctx.journal.transaction():
                    ctx.journal.entries.owe_to(log_of(path), log_of(former))
                    ctx.journal.entries.forget_all(log_of(former))


def _retire(ctx: Context, card: str, log: NoteRow | None) -> None:
    if log:
        folder, slash, name = log.spelling.rpartition("/")
        _move(ctx, log.spelling, f"{folder}{slash}{log.version} {name.removesuffix(LOG_FILE)}{RETIRED_LOG}")
    if not ctx.journal.index.has(log_of(card)):
        ctx.journal.entries.forget_all(log_of(card))


def _move(ctx: Context, source: str, destination: str) -> None:
    with ctx.writing():
        if ctx.file(source).is_file() and move_without_replacing(ctx.file(source), ctx.file(destination)):
            refresh(ctx, [source, destination])
