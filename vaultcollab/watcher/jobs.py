"""The jobs that the watcher and `watch --once` both do. Each returns when it is next due, if ever."""

import logging
import sys
from collections.abc import Callable

from vaultcollab.agents.notice import forget_old_conversations
from vaultcollab.agents.wake_reasons import note_reasons
from vaultcollab.engine.passes import run_pass
from vaultcollab.errors import VaultcollabError, explain, skipping
from vaultcollab.format.text import one_line
from vaultcollab.memory.report import send_daily_report
from vaultcollab.memory.rules import forget_removed_rules
from vaultcollab.memory.search import indexing
from vaultcollab.phone.outbox.dispatch import gathered_at, queue, take_settled
from vaultcollab.phone.outbox.preparation import as_they_stand, masked_for_a_phone
from vaultcollab.phone.transport.connector import DEFAULT_LIMITS
from vaultcollab.phone.urgency import without_repeats
from vaultcollab.phone.wording.message import compose
from vaultcollab.scan.large_files import hashable_at
from vaultcollab.scan.scanner import Scan, refresh
from vaultcollab.scan.stillness import settle
from vaultcollab.store import ledger
from vaultcollab.store.context import Context
from vaultcollab.store.journal.outbox import Detail
from vaultcollab.store.journal.search_index import SearchIndex
from vaultcollab.store.vault.writes import remove_old_drafts
from vaultcollab.watcher.generated import write_overview, write_records
from vaultcollab.watcher.schedule import Job, Prompt
from vaultcollab.watcher.state_file import StateFile
from vaultcollab.work.gate.displacement import restore_gates

logger = logging.getLogger(__name__)

Report = Callable[[str], None]
_TOLD_AFTER = 3
_TIDY_EVERY = 3600


def catching_up() -> list[Job]:
    """After a scan, and before its events are handed over."""
    return [
        Job(restore_gates, Prompt.FULL_SCAN),
        Job(watchers_pass, Prompt.CHANGE),
        Job(settle, Prompt.CHANGE),
        Job(send_daily_report, Prompt.FULL_SCAN),
    ]


def housekeeping(state_file: StateFile) -> list[Job]:
    def update_state_file(ctx: Context) -> None:
        state_file.update(ctx)

    return [
        Job(write_overview, Prompt.CHANGE, rest=0.2),
        Job(state_file.write, Prompt.FULL_SCAN),
        Job(update_state_file, Prompt.CHANGE, rest=0.2),
        Job(write_records, Prompt.CHANGE, rest=0.2),
        Job(update_search_index, Prompt.FULL_SCAN),
        Job(tidy),
    ]


def update_search_index(ctx: Context) -> float | None:
    """A search catches up by itself, so this need not follow every change."""

    def index_some(index: SearchIndex) -> bool:
        return indexing.index_a_batch(ctx, index) or indexing.index_other_files(ctx, index, indexing.BATCH)

    if not ctx.is_vault_missing and indexing.with_the_index(ctx, index_some):
        return ctx.clock()
    return_memory(ctx)
    return None


def log_scan(ctx: Context, scan: Scan) -> None:
    unread = {agent: ctx.journal.reading.unread_count(agent) for agent in ctx.config.agents}
    line = "scan: %d looked at, %d changed; unread: %s"
    logger.info(line, scan.notes, len(scan.changed), unread, extra={"routine": True})


def hash_large_files(ctx: Context) -> float | None:
    if ctx.is_vault_missing:
        return None
    waiting, now = ctx.journal.large_files.all().values(), ctx.clock()
    due = min((hashable_at(file, now, ctx.config.still_after) for file in waiting), default=None)
    if due is not None and due <= now:
        refresh(ctx, large_too=True)
    return due


def watchers_pass(ctx: Context) -> float | None:
    """The watcher scans by file events, and has done so."""
    return run_pass(ctx, scan=None, watching=True).due


def hand_over_when_gathered(ctx: Context, report: Report) -> float | None:
    if (span := ctx.journal.events.waiting_span()) is None:
        return None
    if (due := gathered_at(*span, ctx.clock())) > ctx.clock():
        return due
    hand_over(ctx, report)
    return None


def hand_over(ctx: Context, report: Report) -> None:
    """Settled events go to the channels and to waking, both or neither."""
    with ctx.writing():
        seen_until = _latest_after_a_pass(ctx)
        with ctx.journal.transaction():
            events = take_settled(ctx, seen_until)
            if not (events and ctx.config.primary):
                return
            queue(ctx, events)
            note_reasons(ctx, events)
    if not ctx.config.channels and (news := without_repeats(events)):
        message = compose(
            masked_for_a_phone(ctx, as_they_stand(ctx, news)), ctx.config, DEFAULT_LIMITS, Detail.EXCERPTS
        )
        report("\n  ".join([f"» {message.title}", *message.body.split("\n")]))


def _latest_after_a_pass(ctx: Context) -> int:
    """So that no event leaves without the decision that it opens."""
    try:
        return run_pass(ctx, scan=None).seen_until
    except Exception as error:  # it must not hold back every push
        logger.warning("%s", explain(error, ctx.config.language), exc_info=error)
        return ctx.journal.events.latest_seq()


def tidy(ctx: Context) -> float:
    if not ctx.is_vault_missing:
        ctx.journal.prune(ctx.clock())
        ledger.compact(ctx)
        forget_old_conversations(ctx)
        if ctx.journal.scan_state.get().scanned:
            forget_removed_rules(ctx)
        with skipping(ctx.layout.files_folder):
            remove_old_drafts(ctx.file(ctx.layout.files_folder), before=ctx.clock() - _TIDY_EVERY)
    return ctx.clock() + _TIDY_EVERY


def count_failure(ctx: Context, failure: VaultcollabError | None) -> None:
    """After each full scan. Three failures in a row tell the person once, and so does the recovery."""
    table = ctx.journal.scan_state
    if failure is None and not table.get().failed_scans:
        return
    with ctx.journal.transaction():
        before = table.get()
        if failure is None:
            table.set_failures(0, told=False)
            if before.failure_told:
                ctx.alert("recovered", urgent=False)
            return
        count = before.failed_scans + 1
        worth_telling = count >= _TOLD_AFTER and failure.code != "vault_missing"  # which has its own alert
        table.set_failures(count, told=before.failure_told or worth_telling)
        if worth_telling and not before.failure_told:
            ctx.alert("failing", reason=one_line(str(failure), 300))


def return_memory(_: Context) -> None:
    """glibc keeps what a large note or a full scan has used, and the watcher runs for months."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # musl has none, and needs none
            trim(0)
