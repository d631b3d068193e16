"""Moving a typed card's log after its card."""

from vaultcollab.context import Context
from vaultcollab.journal.tasks import RETIRED, Status
from vaultcollab.scan.refresh import refresh
from vaultcollab.tasks.catalog import load_task
from vaultcollab.vault.layout import LOG_FILE, Role, log_of
from vaultcollab.vault.writing import move_without_replacing


def follow_renames(ctx: Context) -> None:
    """A log goes where its card went, and one that nobody holds makes way for a namesake."""
    if not ctx.writable:
        return
    index = ctx.journal.index
    for former, path in ctx.journal.renames.with_logs_left_behind():
        log, namesake, card = index.get(log_of(former)), index.get(former), index.get(path)
        if path == RETIRED:
            ctx.journal.renames.remove(former)
            if log and namesake and load_task(ctx, namesake).status is not Status.CLAIMED:
                folder, slash, name = log.spelling.rpartition("/")
                aside = f"{log.version} {name.replace(LOG_FILE, f'old.{LOG_FILE}')}"
                _move(ctx, log.spelling, f"{folder}{slash}{aside}")
        elif log and card and card.role is Role.CARD and not namesake:
            _move(ctx, log.spelling, log_of(card.spelling))


def _move(ctx: Context, source: str, destination: str) -> None:
    with ctx.writing():
        if ctx.file(source).is_file() and move_without_replacing(ctx.file(source), ctx.file(destination)):
            refresh(ctx, [source, destination])
