"""The parts of one round of watching, shared by the loop and by `watch --once`."""

import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from vaultcollab.agents.calls import note_calls
from vaultcollab.agents.notice import forget_old_conversations
from vaultcollab.context import Context
from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.notes.markup import one_line
from vaultcollab.push.courier import masked
from vaultcollab.push.dispatch import queue
from vaultcollab.push.message import Detail, compose
from vaultcollab.push.services import OTHER
from vaultcollab.scan import ledger
from vaultcollab.scan.refresh import Progress, Scan, refresh

log = logging.getLogger(__name__)

Report = Callable[[str], None]
_TOLD_AFTER = 3
_TERMINAL = OTHER._replace(live="")


def scan(
    ctx: Context,
    only: Collection[str] | None,
    *,
    afresh: bool,
    logged: bool,
    progress: Progress | None = None,
) -> Scan:
    result = refresh(ctx, only, afresh=afresh, progress=progress)
    if logged or result.changed:
        unread = {agent: ctx.journal.reading.unread_count(agent) for agent in ctx.config.agents}
        line = "scan: %d looked at, %d changed; unread: %s"
        log.info(line, result.notes, len(result.changed), unread, extra={"routine": True})
    return result


def hand_over(ctx: Context, report: Report) -> None:
    """Settled events go to the channels and to waking, both or neither."""
    with ctx.journal.transaction():
        events = ctx.journal.events.take_undispatched()
        if not (events and ctx.config.primary):
            return
        queue(ctx, events)
        note_calls(ctx, events)
    if not ctx.config.channels:
        message = compose(masked(ctx, events), ctx.config, _TERMINAL, Detail.EXCERPTS)
        report("\n  ".join([f"» {message.title}", *message.body.split("\n")]))


def tidy(ctx: Context) -> None:
    ctx.journal.prune(ctx.clock())
    ledger.compact(ctx)
    forget_old_conversations(ctx)


@contextmanager
def surviving(ctx: Context, failures: list[VaultcollabError]) -> Iterator[None]:
    """One part that fails stops neither the others nor the watcher."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        failures.append(explain(error, ctx.config.language))


def count_failure(ctx: Context, failure: VaultcollabError | None) -> bool:
    """Three failures in a row tell the person once, and so does the recovery. False if all is well."""
    journal = ctx.journal
    if failure is None and not journal.get("failed_scans"):
        return False
    with journal.transaction():
        count = journal.get("failed_scans", 0) + 1 if failure else 0
        journal.set("failed_scans", count)
        if failure is None and journal.get("failure_told"):
            journal.set("failure_told", None)
            ctx.alert("recovered")
        # A missing vault has its own alert.
        elif (
            failure
            and count >= _TOLD_AFTER
            and failure.code != "vault_missing"
            and not journal.get("failure_told")
        ):
            journal.set("failure_told", True)
            ctx.alert("failing", reason=one_line(str(failure), 300))
    return True
