"""Writing again the entries and posts that have vanished from their notes."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from vaultcollab.errors import VaultcollabError, explain
from vaultcollab.format.encoding import decode
from vaultcollab.format.entries.entry import marker_of
from vaultcollab.format.entries.kinds import RULINGS, EntryKind
from vaultcollab.format.entries.parser import Entries
from vaultcollab.format.entries.records import Planned
from vaultcollab.format.names import USER
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.faults import Fault
from vaultcollab.format.text import one_line
from vaultcollab.format.times import local_time
from vaultcollab.scan.scanner import RETURN_GRACE, refresh
from vaultcollab.scan.stillness import still_at
from vaultcollab.scan.unwatched import unwatched_notes
from vaultcollab.store.context import Context
from vaultcollab.store.journal.entries import Vanished
from vaultcollab.store.journal.index import NoteRow
from vaultcollab.store.vault.files import is_inside, read_content
from vaultcollab.store.vault.layout import LOG_FILE, Role, card_of, log_of
from vaultcollab.writer.edits import Restoration, blank_log
from vaultcollab.writer.writes import write

logger = logging.getLogger(__name__)

_ENTRY_ID = re.compile(rb'\{"id":"(\w+)"')
_DAY = 86400
_AT_ONCE = 20  # restorations of one entry; something that keeps taking it away then gets one an hour
_HOUR = 3600
_AFTER_FAILURE = 60
_EXCERPT_LENGTH = 500


def was_tidied_away(post: Vanished, now: float) -> bool:
    """As opposed to lost. Only a post can be: an entry in a log is taken back by another. Pure."""
    age = now - post.entry.at
    if post.entry.by == USER:  # to write it again would give an order in their name
        return True
    if post.restorations:  # it has been removed twice
        return post.was_read or age > _DAY
    return post.was_read and age > 7 * _DAY


def restore_vanished(ctx: Context) -> float | None:
    """In each note that is still. Returns when to call again, if any is not."""
    if not ctx.writable:
        return None
    moments = [_restore_when_still(ctx, path) for path in ctx.journal.notes_that_lost_entries()]
    return min(filter(None, moments), default=None)


def _restore_when_still(ctx: Context, path: str) -> float | None:
    if (due := _due_at(ctx, path)) is None or due > ctx.clock():
        return due
    with ctx.writing():
        row = ctx.journal.index.get(path)
        refresh(ctx, [row.spelling] if row else None)  # no event may have said that it changed again
        if (due := _due_at(ctx, path)) is None or due > ctx.clock():
            return due
        restore(ctx, path)
    return _due_at(ctx, path)


def _due_at(ctx: Context, path: str) -> float | None:
    journal, now, still_after = ctx.journal, ctx.clock(), ctx.config.still_after
    if not (vanished := journal.entries.vanished_from(path)):
        return None
    row, card = journal.index.get_even_if_gone(path), journal.index.get(card_of(path))
    if row and not row.gone_at:
        still = still_at(row.seen_at, now, still_after)
    elif card and path.endswith(LOG_FILE):  # longer, as its card may be about to go too, or it to come
        still = still_at(max(row.gone_at or 0 if row else 0, card.seen_at), now, 3 * still_after)
        still = max(still, min(journal.scan_state.get().returned_at, now) + RETURN_GRACE)
    else:
        journal.entries.mark_all(path, present=True)  # the whole task or note is deleted
        return None
    return max(still, min(min(each.not_before for each in vanished), now + _HOUR))


def restore(ctx: Context, path: str) -> None:
    """Now. Call with the write lock, just after a scan of the note."""
    journal, now = ctx.journal, ctx.clock()
    row = journal.index.get(path)
    is_log = row is None or row.role is Role.LOG
    card = journal.index.get(card_of(path)) if is_log else None
    if not (vanished := _worth_restoring(ctx, path, row, is_log=is_log)):
        return
    blocks = [_masked(ctx, each) or _spelt_out(ctx, each) for each in vanished]
    markdown = ("\n" if is_log else "\n\n").join(blocks) + "\n"
    spelling = row.spelling if row else log_of(card.spelling if card else card_of(path))
    try:
        written = write(
            ctx, Restoration(spelling, markdown, blank_log(ctx, card.title if card else ""), is_log)
        )
    except (VaultcollabError, OSError) as error:
        with journal.transaction():
            journal.entries.postpone(path, now + _AFTER_FAILURE)
            journal.problems.add(path, Fault.NOT_RESTORED, now)
            reason = one_line(str(explain(error, ctx.config.language)), 300)
            ctx.alert("not_restored", path, once=f"not restored:{vanished[-1].entry.id}", reason=reason)
        return
    if written:
        with journal.transaction():
            for each in vanished:
                journal.entries.count_restoration(
                    path, each.entry.id, now + _HOUR if each.restorations >= _AT_ONCE else 0
                )
            _tell(ctx, path, vanished)


def _worth_restoring(ctx: Context, path: str, row: NoteRow | None, *, is_log: bool) -> list[Vanished]:
    table, now = ctx.journal.entries, ctx.clock()
    vanished = table.vanished_from(path)
    if vanished and not is_log:
        archived = table.posts_elsewhere(path) | _archived_unwatched(
            ctx, min(each.entry.at for each in vanished) - _HOUR
        )
        let_go = {
            each.entry.id for each in vanished if each.entry.id in archived or was_tidied_away(each, now)
        }
        with ctx.journal.transaction():
            table.forget(path, let_go)
            _tell_of_own_posts(ctx, path, [each for each in vanished if each.entry.id in let_go - archived])
        vanished = [each for each in vanished if each.entry.id not in let_go]
    if (
        row
        and vanished
        and all(each.restorations for each in vanished)
        and Fault.MARKER in ctx.journal.problems.at(path)
    ):
        text = decode(ctx.file(row.spelling).read_bytes()).text
        if all(text.count(each.entry.id) > 1 for each in vanished):  # a formatter spoils every copy
            table.postpone(path, now + _HOUR)
            return []
    return vanished


def _archived_unwatched(ctx: Context, since: float) -> set[str]:
    """The ids of the posts that stand in a note outside the targets."""
    found: set[str] = set()
    for file in unwatched_notes(ctx, written_since=since):
        try:
            content = read_content(file).data if is_inside(ctx.config.vault, file) else None
        except OSError as error:
            logger.warning("%s", ctx.say("cli.not_searched", path=file, reason=error.strerror))
            continue
        found.update(found_id.decode() for found_id in _ENTRY_ID.findall(content or b""))
    return found


def _masked(ctx: Context, vanished: Vanished) -> str:
    """It may have been removed because it held a secret."""
    mask, entry = ctx.credentials.reload().mask_for_a_note, vanished.entry
    head, end, text = vanished.block.partition("-->")
    prose, opening, payload = head.rpartition("<!--")
    marker = f"{opening}{payload}{end}"
    if marker and isinstance(entry.data, Planned) and entry.data.steps:
        steps = tuple(replace(step, description=mask(step.description)) for step in entry.data.steps)
        marker = marker_of(entry._replace(data=entry.data._replace(steps=steps)))
    return f"{mask(prose)}{marker}{mask(text)}"


def _spelt_out(ctx: Context, vanished: Vanished) -> str:
    """For a ticked box, which had no line of its own."""
    entry = vanished.entry
    if entry.kind in (EntryKind.SIGNED, EntryKind.DECLINED):
        prose = ctx.say(f"note.entry.{entry.kind}", who=ctx.say("note.person"))
    else:
        prose = f"{markup.literal(entry.by)}: {entry.kind}"
    return f"- {local_time(entry.at)} {prose} {marker_of(entry)}"


def _tell(ctx: Context, path: str, restored: Sequence[Vanished]) -> None:
    """Once for each entry, and quietly, as nothing is lost."""
    news = [each for each in restored if not each.restorations and not each.entry.kind.traits.by_clock]
    if not news:
        return
    authors = dict.fromkeys(ctx.say("push.you") if each.entry.by == USER else each.entry.by for each in news)
    agent = one_line(", ".join(authors))
    code = "restored_decision" if any(each.entry.kind in RULINGS for each in news) else "restored"
    note = ctx.journal.index.get(card_of(path) if path.endswith(LOG_FILE) else path)
    trace = news[-1].entry.trace or (note.trace if note else "")
    ctx.alert(code, path, trace=trace, excerpt=_excerpt(ctx, news[-1]), urgent=False, agent=agent)


def _tell_of_own_posts(ctx: Context, path: str, let_go: Sequence[Vanished]) -> None:
    """An editor may have erased it. Its text is left out, as they may have removed it for a secret."""
    if unread := [each.entry for each in let_go if each.entry.by == USER and not each.was_read]:
        ctx.alert("own_post", path, urgent=False, time=local_time(unread[-1].at))


def _excerpt(ctx: Context, vanished: Vanished) -> str:
    texts = [entry.text for entry in Entries(vanished.block.split("\n")).all()]
    return one_line(ctx.credentials.reload().mask_excerpt("\n".join(texts)), _EXCERPT_LENGTH)
